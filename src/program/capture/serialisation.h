// Captures as JSON. These names are in the files that users keep, so none may change or go.
#pragma once

#include <bit>
#include <nlohmann/json.hpp>

#include "program/capture/capture.h"
#include "program/capture/journal.h"

/// A texture's border goes by its bits, since JSON has no NaN.
template <>
struct nlohmann::adl_serializer<std::array<float, 4>> {
    using Bits = std::array<uint32_t, 4>;

    static void to_json(json& value, const std::array<float, 4>& colour) {
        value = std::bit_cast<Bits>(colour);
    }
    static void from_json(const json& value, std::array<float, 4>& colour) {
        colour = std::bit_cast<std::array<float, 4>>(value.get<Bits>());
    }
};

namespace nancast::ptx {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dim3, x, y, z)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Record, reached, noted)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Bindings, variables, functions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Texture, handle, address, pitch, width, height, depth, format,
                                   channels, channel_bits, is_linear_memory, address_modes,
                                   linear_filter, normalised_coordinates, normalised_reads, srgb,
                                   border_colour)

}  // namespace nancast::ptx

namespace nancast::program {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Blob, offset, size)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CapturedMemory, address, variable, site, is_heap,
                                   is_host_visible, before, stamps_before, after, stamps_after,
                                   is_freed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CapturedConstant, name, bytes, stamp)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Capture, launch, kernel, key, grid, block, dynamic_shared_bytes,
                                   arguments, unit_files, bindings, constants, memory, textures,
                                   stamp_series, first_stamp, flagged, stopped_blocks, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SuspectPlace, file, line, operation)

}  // namespace nancast::program
