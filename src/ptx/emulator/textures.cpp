// Textures and surfaces. An operation's sources are the handle, the coordinates, then any values.
#include <algorithm>

#include "base/error.h"
#include "ptx/emulator/handlers.h"

namespace nancast::ptx {
namespace {

const Texture& texture_for(const Warp& warp, const Operation& operation, uint32_t lane) {
    const uint64_t handle = warp.read(operation.sources[0], lane);
    const Texture* texture = warp.block().grid.find_texture(handle);
    if (!texture) {
        warp.stop(Stop::Kind::out_of_bounds, operation, lane,
                  fmt::format("{:#x} is no texture or surface object", handle));
    }
    return *texture;
}

Quad coordinates_of(const Warp& warp, const Operation& operation, uint32_t lane) {
    Quad coordinates{};
    for (uint32_t i = 0; i < operation.texture.coordinate_count(); ++i)
        coordinates[i] = static_cast<uint32_t>(warp.read(operation.sources[i + 1], lane));
    return coordinates;
}

Footprint fetch(Warp& warp, const Operation& operation, uint32_t lane, const Texture& texture) {
    Footprint footprint =
        footprint_of(texture, operation.texture, coordinates_of(warp, operation, lane));
    const uint32_t size = texture.texel_size();
    Region region;
    for (Tap& tap : footprint.used()) {
        if (tap.address == 0) continue;
        if (!region.holds(tap.address, size))
            region = warp.region(operation, lane, tap.address, size, false);
        tap.bytes = region.data + (tap.address - region.begin);
    }
    return footprint;
}

const Operation* run_fetch(Warp& warp, const Operation& operation) {
    for_lanes(warp.active(), [&](uint32_t lane) {
        const Texture& texture = texture_for(warp, operation, lane);
        const Quad result =
            sample(texture, operation.texture, fetch(warp, operation, lane, texture));
        for (size_t i = 0; i < result.size(); ++i)
            warp.write(operation.results[i], lane, result[i]);
    });
    return &operation + 1;
}

const Operation* run_size_query(Warp& warp, const Operation& operation) {
    for_lanes(warp.active(), [&](uint32_t lane) {
        const Texture& texture = texture_for(warp, operation, lane);
        const uint32_t sizes[] = {texture.width, texture.height, texture.depth};
        warp.write(operation.results[0], lane, sizes[operation.texture.component]);
    });
    return &operation + 1;
}

/// The address is 0 where the access lies outside the surface and does nothing.
Extent surface_extent(const Warp& warp, const Operation& operation, uint32_t lane) {
    const Texture& surface = texture_for(warp, operation, lane);
    const uint32_t size = size_of(operation.instruction->type) * operation.instruction->elements;
    const Quad at = coordinates_of(warp, operation, lane);
    const uint64_t address = surface_address(surface, operation.texture, at, size);
    if (address == 0 && operation.texture.boundary == TextureForm::Boundary::trap) {
        const size_t x = operation.texture.is_layered;
        warp.stop(Stop::Kind::out_of_bounds, operation, lane,
                  fmt::format("a {}-byte {} is out of bounds, at byte {} of row {} of a surface "
                              "({} rows of {} bytes)",
                              size, operation.instruction->op == Op::sust ? "write" : "read",
                              from_bits<int32_t>(at[x]), from_bits<int32_t>(at[x + 1]),
                              surface.height, uint64_t{surface.width} * surface.texel_size()));
    }
    return {Space::global, address, size};
}

const Operation* run_surface_access(Warp& warp, const Operation& operation) {
    const Instruction& instruction = *operation.instruction;
    const bool stores = instruction.op == Op::sust;
    const uint32_t size = size_of(instruction.type);
    const std::span values = std::span(operation.sources)
                                 .first(operation.source_count)
                                 .last(stores ? instruction.elements : 0);
    for_lanes(warp.active(), [&](uint32_t lane) {
        const uint64_t address = surface_extent(warp, operation, lane).address;
        std::optional<Place> place;
        if (address != 0)
            place.emplace(
                warp.region(operation, lane, address, size * instruction.elements, stores), address,
                lane);
        for (size_t i = 0; i < operation.result_count; ++i)
            warp.write(operation.results[i], lane, place ? place->load(i * size, size) : 0);
        for (size_t i = 0; place && i < values.size(); ++i)
            place->store(i * size, size, warp.read(values[i], lane));
    });
    return &operation + 1;
}

}  // namespace

Handler texture_handler(const Operation& operation) {
    const Instruction& instruction = *operation.instruction;
    const Op op = instruction.op;
    if (op == Op::txq || op == Op::suq)
        return operation.source_count == 1 && operation.texture.component < 3 ? run_size_query
                                                                              : nullptr;
    const uint32_t stored = op == Op::sust ? instruction.elements : 0;
    if (operation.texture.dimensions == 0 || instruction.type == Type::none ||
        operation.source_count < 1 + operation.texture.coordinate_count() + stored ||
        operation.result_count != instruction.elements - stored) {
        return nullptr;
    }
    if (op == Op::suld || op == Op::sust) return run_surface_access;
    return instruction.elements == 4 && size_of(instruction.type) == 4 ? run_fetch : nullptr;
}

std::vector<Extent> texels_touched(Warp& warp, const Operation& operation, uint32_t lane) {
    std::vector<Extent> texels;
    if (operation.unguarded == run_surface_access) {
        const Extent extent = surface_extent(warp, operation, lane);
        if (extent.address != 0) texels.push_back(extent);
    } else if (operation.unguarded == run_fetch) {
        const Texture& texture = texture_for(warp, operation, lane);
        const Footprint footprint = fetch(warp, operation, lane, texture);
        for (const Tap& tap : footprint.used()) {
            if (!tap.bytes) continue;
            texels.insert(has_nan_or_inf(texture, tap.bytes) ? texels.begin() : texels.end(),
                          {Space::global, tap.address, texture.texel_size()});
        }
    }
    return texels;
}

}  // namespace nancast::ptx
