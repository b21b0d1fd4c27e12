#include "program/monitor/memory.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>

#include <algorithm>

#include "base/error.h"
#include "program/capture/stamps.h"

namespace nancast::program {
namespace {

HostFrame frame_at(void* address) {
    Dl_info symbol{};
    link_map* object = nullptr;
    if (dladdr1(address, &symbol, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0)
        return {};
    std::error_code error;
    return {*object->l_name != 0 ? object->l_name
                                 : std::filesystem::read_symlink("/proc/self/exe", error).string(),
            reinterpret_cast<uintptr_t>(address) - object->l_addr};
}

void erase_overlapping(std::map<Address, size_t>& pieces, Address address, size_t size) {
    auto first = pieces.lower_bound(address);
    if (first != pieces.begin() && address - std::prev(first)->first < std::prev(first)->second)
        --first;
    pieces.erase(first, pieces.lower_bound(address + size));
}

}  // namespace

bool OwnMemory::reserve(size_t size) {
    if (address_ != 0 && size <= size_) return false;
    release();
    address_ = backend_.allocate(size_ = std::max<size_t>(size, 1));
    if (address_ == 0) fail("there was no device memory for its watch");
    return true;
}

void OwnMemory::release() {
    if (address_ != 0) backend_.release(std::exchange(address_, 0));
}

uint32_t ProgramMemory::calling_site() {
    // Enough to get past the monitor, the runtime and Thrust.
    std::vector<void*> addresses(64);
    addresses.resize(static_cast<size_t>(backtrace(addresses.data(), int(addresses.size()))));
    if (const auto known = sites_.find(addresses); known != sites_.end()) return known->second;
    std::vector<HostFrame> frames(addresses.size());
    std::ranges::transform(addresses, frames.begin(), frame_at);
    const uint32_t site = journal_.add_site(frames);
    if (site != stamp::unknown) sites_[addresses] = site;
    return site;
}

void ProgramMemory::add(Address address, size_t size, MemoryKind kind) {
    if (size == 0) return;
    const uint32_t first = kind == MemoryKind::device ? stamp::unwritten : stamp::unknown;
    const uint32_t site = kind == MemoryKind::heap ? 0 : calling_site();
    if (kind == MemoryKind::host_visible) journal_.note_seen_by_host(site);
    allocations_.insert_or_assign(
        address, TrackedBuffer{size, kind, "", site, first, std::make_unique<OwnMemory>(backend_)});
    has_changed_ = true;
}

void ProgramMemory::add_variable(Address address, size_t size, MemoryKind kind,
                                 const std::string& name) {
    const uint32_t first =
        kind == MemoryKind::device ? stamp_of_variable(address, size) : stamp::unknown;
    allocations_.insert_or_assign(
        address, TrackedBuffer{size, kind, name, 0, first, std::make_unique<OwnMemory>(backend_)});
    has_changed_ = true;
}

void ProgramMemory::hand_out(Address address, size_t size) {
    const auto* entry = find(address);
    if (entry == nullptr || entry->second.kind != MemoryKind::device ||
        size > entry->second.size - (address - entry->first))
        return;
    // The line that made the pool is not the one that asked for this piece.
    TrackedBuffer& pool = allocations_.at(entry->first);
    pool.site = stamp::unknown;
    pool.is_pool = true;
    erase_overlapping(pieces_, address, size);
    pieces_[address] = handed_out_[address] = size;
}

std::optional<TrackedArray> ProgramMemory::array_at(Address address) const {
    const auto* entry = find(address);
    if (entry == nullptr) return std::nullopt;
    const auto& [begin, buffer] = *entry;
    if (!buffer.is_pool) return TrackedArray{begin, buffer.size, buffer, buffer.stamps()};
    const auto after = pieces_.upper_bound(address);
    if (after == pieces_.begin()) return std::nullopt;
    const auto [start, size] = *std::prev(after);
    if (start < begin || address - start > size) return std::nullopt;
    return TrackedArray{start, size, buffer, buffer.stamps() + (start - begin)};
}

void ProgramMemory::stamp_handed_out() {
    for (const auto& [address, size] : std::exchange(handed_out_, {})) {
        if (const auto* entry = shadowed(address, size))
            backend_.fill(entry->second.stamps() + (address - entry->first), stamp::unwritten,
                          size / 4, 1, 0);
    }
}

void ProgramMemory::remove(Address address) {
    const auto removed = allocations_.extract(address);
    if (!removed) return;
    has_changed_ = true;
    erase_overlapping(pieces_, address, removed.mapped().size);
    erase_overlapping(handed_out_, address, removed.mapped().size);
    constexpr size_t most_remembered = 64;
    if (freed_.size() == most_remembered) freed_.pop_back();
    freed_.push_front({address, removed.mapped().size, calling_site()});
}

void ProgramMemory::clear() {
    release_shadows();
    allocations_.clear();
    pieces_.clear();
    variable_writes_.clear();
}

void ProgramMemory::release_shadows() {
    handed_out_.clear();
    for (auto& [address, allocation] : allocations_) {
        allocation.shadow->release();
        allocation.first_stamp = stamp::unknown;
    }
    table_.release();
    heap_.release();
    has_changed_ = true;
}

const ProgramMemory::TrackedBuffers::value_type* ProgramMemory::find(Address address) const {
    auto found = allocations_.upper_bound(address);
    if (found == allocations_.begin()) return nullptr;
    --found;
    return address - found->first <= found->second.size ? &*found : nullptr;
}

void ProgramMemory::make_shadow(TrackedBuffer& allocation) {
    const uint32_t first = allocation.first_stamp;
    // If there is no room now, writes will go unstamped until there is.
    allocation.first_stamp = stamp::unknown;
    const bool is_new = allocation.shadow->reserve(8 * allocation.word_count() + 16);
    if (is_new || allocation.is_stale) {
        backend_.fill(allocation.stamps(), first, allocation.word_count(), 1, 0);
    }
    allocation.is_stale = false;
}

ProgramMemory::TrackedBuffers::value_type* ProgramMemory::shadowed(Address address, size_t size) {
    const auto* found = find(address);
    if (found == nullptr || size > found->second.size - (address - found->first)) return nullptr;
    auto& entry = *allocations_.find(found->first);
    make_shadow(entry.second);
    return &entry;
}

void ProgramMemory::host_wrote(Address address, size_t width, size_t rows, size_t pitch) {
    if (width > 0 && rows > 0) set_stamps(address, width, rows, pitch, calling_site());
}

void ProgramMemory::set_stamps(Address address, size_t width, size_t rows, size_t pitch,
                               uint32_t stamp) {
    stamp_handed_out();
    const size_t extent = (rows - 1) * pitch + width;
    const auto* entry = shadowed(address, extent);
    if (entry == nullptr || !entry->second.variable.empty()) {
        constexpr size_t most_kept = 4096;
        if (variable_writes_.size() < most_kept) variable_writes_[address] = stamp;
        ++variables_version_;
    }
    if (entry == nullptr) return;
    if (pitch % 4 != 0) std::tie(width, rows) = std::pair(extent, 1);
    const uint64_t offset = address - entry->first;
    backend_.fill(entry->second.stamps() + offset / 4 * 4, stamp, (offset % 4 + width + 3) / 4,
                  rows, pitch);
}

void ProgramMemory::copied(Address to, Address from, size_t size) {
    if (size == 0) return;
    stamp_handed_out();
    const auto *source = shadowed(from, size), *target = shadowed(to, size);
    // A copy is not followed, so it may be on its way to the host.
    host_read(from);
    if (!source || !target || (from - source->first) % 4 != 0 || (to - target->first) % 4 != 0 ||
        !target->second.variable.empty() || target->second.kind != MemoryKind::device ||
        source->second.kind != MemoryKind::device)
        return host_wrote(to, size, 1, 0);
    backend_.copy(target->second.stamps() + (to - target->first),
                  source->second.stamps() + (from - source->first), (size + 3) / 4 * 4);
}

void ProgramMemory::host_read(Address address) {
    if (const auto* entry = find(address)) journal_.note_seen_by_host(entry->second.site);
}

void ProgramMemory::forget_writers() {
    handed_out_.clear();
    for (auto& [address, allocation] : allocations_) {
        allocation.first_stamp = stamp::unknown;
        allocation.is_stale = true;
    }
    has_changed_ = true;
    ++variables_version_;
}

uint32_t ProgramMemory::stamp_of_variable(Address address, size_t size) const {
    const auto write = variable_writes_.lower_bound(address);
    return write != variable_writes_.end() && write->first - address < size ? write->second
                                                                            : stamp::initial;
}

const WritableMemory& ProgramMemory::prepare(ptx::WatchMemory& watch, bool with_heap) {
    stamp_handed_out();
    size_t heap_size = 0;
    if (with_heap || heap_.address() != 0) {
        for (const auto& [address, allocation] : allocations_) {
            if (allocation.kind == MemoryKind::heap) heap_size += allocation.size / 16 * 16;
        }
        has_changed_ = heap_.reserve(2 * heap_size) || has_changed_;
    }
    watch.heap_next = heap_.address();
    watch.heap_end = watch.heap_next + heap_size;
    if (has_changed_) {
        // The first range keeps the table from being empty. The heap needs no backup.
        writable_.ranges = {{0, 0, 0, 0}};
        if (heap_size > 0)
            writable_.ranges.push_back({watch.heap_next, heap_size, watch.heap_end, 0});
        for (auto& [address, allocation] : allocations_) {
            make_shadow(allocation);
            writable_.ranges.push_back({address, allocation.size, allocation.stamps(),
                                        allocation.backup(),
                                        allocation.kind == MemoryKind::host_visible});
        }
        std::ranges::sort(writable_.ranges, {}, &ptx::WritableRange::begin);
        const std::span bytes = std::as_bytes(std::span(writable_.ranges));
        table_.reserve(std::bit_ceil(bytes.size()));
        backend_.write(writable_.table = table_.address(), bytes);
        has_changed_ = false;
    }
    watch.ranges = writable_.table;
    watch.range_count = static_cast<uint32_t>(writable_.ranges.size());
    return writable_;
}

}  // namespace nancast::program
