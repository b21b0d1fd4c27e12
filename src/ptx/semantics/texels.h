// Which texels a texture or surface instruction touches, and what it makes of them. The rules are
// those of "Texture Fetching" in the CUDA C++ Programming Guide, and each rounding is an H100's.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>

#include "ptx/opcode.h"
#include "ptx/texture.h"

namespace nancast::ptx {

/// What the modifiers of a texture or surface instruction say.
struct TextureForm {
    enum class Boundary : uint8_t { trap, clamp, zero };

    /// How many coordinates it reads.
    uint32_t coordinate_count() const { return is_layered + (is_cube ? 3U : dimensions); }

    uint8_t dimensions = 0;
    bool is_layered = false;  ///< The first coordinate is then the layer.
    bool is_cube = false;
    bool has_integer_coordinates = false;
    bool gathers = false;
    uint8_t component = 0;  ///< The channel that tld4 gathers, or the axis that a query asks about.
    Boundary boundary = Boundary::trap;
};

/// Nothing for a form that isn't modelled.
std::optional<TextureForm> texture_form(const Opcode& opcode);

/// Coordinates or channels, as their registers' bits.
using Quad = std::array<uint32_t, 4>;

struct Tap {
    uint64_t address = 0;              ///< 0 for the border.
    uint32_t weight = 0;               ///< In 256ths.
    const std::byte* bytes = nullptr;  ///< Left for the caller to find.
};

struct Footprint {
    std::span<Tap> used() { return {taps.data(), count}; }
    std::span<const Tap> used() const { return {taps.data(), count}; }

    std::array<Tap, 8> taps;
    uint32_t count = 0;
    uint32_t in_first_slice = 0;
};

Footprint footprint_of(const Texture& texture, TextureForm form, const Quad& coordinates);

/// The result of a tex or a tld4.
Quad sample(const Texture& texture, TextureForm form, const Footprint& footprint);

/// Whether the texel has a NaN or an Inf in any channel.
bool has_nan_or_inf(const Texture& texture, const std::byte* texel);

/// Where `size` bytes of a surface lie; 0 if outside it, unless the form clamps.
uint64_t surface_address(const Texture& surface, TextureForm form, const Quad& coordinates,
                         uint32_t size);

}  // namespace nancast::ptx
