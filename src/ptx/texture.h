#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

namespace nancast::ptx {

/// A texture or surface object. Its texels lie in one of the launch's buffers: row after row, then
/// slice after slice, `height` rows apart. The instruction says whether the slices are depth,
/// layers or a cube's faces. A surface uses only the sizes and the format.
struct Texture {
    /// These two have the values of cudaChannelFormatKind and cudaTextureAddressMode.
    enum class Format : uint8_t { signed_integer, unsigned_integer, floating };
    enum class AddressMode : uint8_t { wrap, clamp, mirror, border };

    uint32_t texel_size() const { return uint32_t{channels} * channel_bits / 8; }

    uint64_t handle = 0;   ///< The cudaTextureObject_t or cudaSurfaceObject_t.
    uint64_t address = 0;  ///< Of the first texel, as the kernel sees it.
    uint64_t pitch = 0;    ///< Bytes from one row to the next.
    uint32_t width = 1;    ///< In texels.
    uint32_t height = 1;   ///< 1 for one dimension, where CUDA says 0.
    uint32_t depth = 1;    ///< The slices: six for each cube. 1 where CUDA says 0.

    Format format = Format::floating;
    uint8_t channels = 1;       ///< 1, 2 or 4.
    uint8_t channel_bits = 32;  ///< 8, 16 or 32.

    bool is_linear_memory = false;  ///< cudaResourceTypeLinear: no mode applies past its end.
    std::array<AddressMode, 3> address_modes{};
    bool linear_filter = false;
    bool normalised_coordinates = false;
    bool normalised_reads = false;  ///< cudaReadModeNormalizedFloat
    bool srgb = false;
    std::array<float, 4> border_colour{};
};

static_assert(std::is_trivially_copyable_v<Texture>);

}  // namespace nancast::ptx
