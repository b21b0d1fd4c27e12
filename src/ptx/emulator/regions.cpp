#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "ptx/emulator/warp.h"

namespace nancast::ptx {
namespace {

/// How far an address lies outside a region.
uint64_t distance_from(const Region& region, uint64_t address) {
    if (address < region.begin) return region.begin - address;
    return address - region.begin < region.size ? 0 : address - region.begin - region.size;
}

/// Regions lie by rising address, so only one can hold an address, unless buffers overlap.
ptrdiff_t likely_region(std::span<const Region> regions, uint64_t address) {
    if (regions.empty()) return 0;
    return std::ranges::upper_bound(regions.subspan(1), address, {}, &Region::begin) -
           regions.begin() - 1;
}

/// Null if none is near.
const Region* nearest_region(std::span<const Region> regions, uint64_t address) {
    const auto distance = [&](const Region& region) { return distance_from(region, address); };
    const auto nearest = std::ranges::min_element(regions, {}, distance);
    return nearest == regions.end() || distance(*nearest) >= segment_size / 2 ? nullptr : &*nearest;
}

std::string describe_miss(const Region* nearest, uint64_t address) {
    if (address < 4096) return "goes through a null pointer";
    if (nearest == nullptr) return "is out of bounds, far from any memory of the kernel";
    return fmt::format("is out of bounds, at byte {} of {} ({} bytes)",
                       from_bits<int64_t>(address - nearest->begin), nearest->name, nearest->size);
}

}  // namespace

BlockState::BlockState(const LaunchState& grid) : grid(grid), shared(executable.shared) {
    shared[0].size = std::min<uint64_t>(launch.dynamic_shared_bytes, segment_size);
    size_t total = 0;
    for (const Region& region : shared) total += aligned_up(region.size, 16);
    shared_bytes.resize(total);
    total = 0;
    for (Region& region : shared) {
        region.data = shared_bytes.data() + total;
        total += aligned_up(region.size, 16);
    }
}

std::span<const Region> Warp::regions_near(uint64_t address) const {
    switch (space_of(address)) {
        case Space::local:
            return {address - window_of(Space::local) < parameter_stack ? &depots_.region
                                                                        : &parameters_.region,
                    1};
        case Space::shared:
            return block_.shared;
        case Space::constant:
            return block_.executable.layout.constants;
        case Space::param:
            return block_.grid.parameters;
        default:
            return block_.grid.globals;
    }
}

const Region& Warp::region(const Operation& operation, uint32_t lane, uint64_t address,
                           uint32_t size, bool writes) {
    const bool is_right_space =
        operation.space == Space::generic || operation.space == space_of(address);
    const std::span<const Region> regions =
        is_right_space ? regions_near(address) : std::span<const Region>();
    const auto holds = [&](const Region& region) { return region.holds(address, size); };
    auto found = regions.begin() + likely_region(regions, address);
    if (found == regions.end() || !holds(*found)) found = std::ranges::find_if(regions, holds);
    const bool is_aligned = (address & (size - 1)) == 0;
    if (found != regions.end() && is_aligned && (found->writable || !writes)) return *found;

    const std::string access =
        fmt::format("{} {}-byte {}", size == 8 ? "an" : "a", size, writes ? "write" : "read");
    if (found == regions.end()) {
        const Region* nearest = nearest_region(regions, address);
        Stop miss = stop_at(Stop::Kind::out_of_bounds, operation, lane,
                            access + " " + describe_miss(nearest, address));
        miss.is_wild = nearest == nullptr;
        throw Stop(std::move(miss));
    }
    if (!is_aligned) {
        stop(Stop::Kind::misaligned, operation, lane,
             fmt::format("{} is misaligned, at byte {} of {}", access, address - found->begin,
                         found->name));
    }
    stop(Stop::Kind::out_of_bounds, operation, lane,
         fmt::format("{} goes to {}, which is read-only", access, found->name));
}

uint64_t Place::load(size_t offset, uint32_t size) const {
    uint32_t words[2] = {};
    std::memcpy(&words[0], at(offset), std::min(size, 4U));
    if (size == 8) std::memcpy(&words[1], at(offset + 4), 4);
    return std::bit_cast<uint64_t>(words);
}

void Place::store(size_t offset, uint32_t size, uint64_t bits) const {
    const auto words = std::bit_cast<std::array<uint32_t, 2>>(bits);
    std::memcpy(at(offset), &words[0], std::min(size, 4U));
    if (size == 8) std::memcpy(at(offset + 4), &words[1], 4);
}

}  // namespace nancast::ptx
