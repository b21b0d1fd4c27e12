// From texels and their weights to a texture instruction's result.
#include <algorithm>
#include <cstring>

#include "ptx/semantics/numbers.h"
#include "ptx/semantics/texels.h"

namespace nancast::ptx {
namespace {

using Format = Texture::Format;

/// A channel as a 32-bit integer or a float.
uint32_t widened(const Texture& texture, const std::byte* texel, size_t channel) {
    const size_t size = texture.channel_bits / 8;
    uint32_t bits = 0;
    std::memcpy(&bits, texel + channel * size, size);
    if (size == 4 || texture.format == Format::unsigned_integer) return bits;
    if (texture.format == Format::floating)
        return bits_of(static_cast<float>(real_value({}, Type::f16, bits)));
    return static_cast<uint32_t>(extend(bits, size == 1 ? Type::s8 : Type::s16));
}

bool is_normalised(const Texture& texture) {
    return texture.normalised_reads && texture.format != Format::floating &&
           texture.channel_bits < 32;
}

double from_srgb(double x) {
    return x <= 0.04045 ? x / 12.92 : std::pow((x + 0.055) / 1.055, 2.4);
}

uint32_t channel_of(const Texture& texture, const Tap& tap, size_t channel) {
    if (channel >= texture.channels) return 0;
    if (!tap.bytes) return texture.is_linear_memory ? 0 : bits_of(texture.border_colour[channel]);
    const uint32_t bits = widened(texture, tap.bytes, channel);
    if (!is_normalised(texture)) return bits;
    const bool has_sign = texture.format == Format::signed_integer;
    const auto greatest = static_cast<double>(low_bits(~0U, texture.channel_bits - has_sign));
    const double x = std::max(from_bits<int32_t>(bits) / greatest, -1.0);
    const bool is_srgb = texture.srgb && channel < 3 && !has_sign && texture.channel_bits == 8;
    return bits_of(static_cast<float>(is_srgb ? from_srgb(x) : x));
}

}  // namespace

Quad sample(const Texture& texture, TextureForm form, const Footprint& footprint) {
    Quad result{};
    for (size_t i = 0; i < result.size(); ++i) {
        if (form.gathers) {
            result[i] = channel_of(texture, footprint.taps[i], form.component);
        } else if (footprint.count == 1) {
            result[i] = channel_of(texture, footprint.taps[0], i);
        } else {
            double sum = 0;
            for (const Tap& tap : footprint.used())
                sum += double{from_bits<float>(channel_of(texture, tap, i))} * tap.weight;
            result[i] = bits_of(canonical(static_cast<float>(sum / 256)));
        }
    }
    return result;
}

bool has_nan_or_inf(const Texture& texture, const std::byte* texel) {
    for (size_t i = 0; texture.format == Format::floating && i < texture.channels; ++i) {
        if (!std::isfinite(from_bits<float>(widened(texture, texel, i)))) return true;
    }
    return false;
}

}  // namespace nancast::ptx
