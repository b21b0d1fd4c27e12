// From texels and their weights to a texture instruction's result.
#include <algorithm>
#include <cstring>

#include "ptx/semantics/numbers.h"
#include "ptx/semantics/srgb_table.h"
#include "ptx/semantics/texels.h"

namespace nancast::ptx {
namespace {

using Format = Texture::Format;

/// Keeps a NaN's payload.
uint32_t widened_half(uint32_t bits) {
    if ((bits & 0x7C00) == 0x7C00) return (bits & 0x8000) << 16 | 0x7F800000 | (bits & 0x3FF) << 13;
    static const Opcode plain;
    return bits_of(static_cast<float>(real_value(plain, Type::f16, bits)));
}

/// One channel of a texture.
class Channel {
public:
    Channel(const Texture& texture, size_t index) : texture_(texture), index_(index) {}

    uint32_t unfiltered(const Tap& tap) const {
        const uint32_t bits = stored(tap);
        if (is_srgb()) return widened_half(srgb_halves[bits]);
        if (is_float()) return width() == 16 ? widened_half(bits) : bits;
        if (!is_normalised()) return static_cast<uint32_t>(integer(bits));
        return bits_of(
            std::max(static_cast<float>(integer(bits)) / static_cast<float>(greatest()), -1.0F));
    }

    uint32_t filtered(const Footprint& footprint) const {
        if (is_float() || is_srgb()) return blend_floats(footprint);
        return is_normalised() ? blend_fractions(footprint.used()) : unfiltered(footprint.taps[0]);
    }

private:
    uint32_t width() const { return texture_.channel_bits; }
    bool is_float() const { return texture_.format == Format::floating; }
    bool has_sign() const { return texture_.format == Format::signed_integer; }
    bool is_normalised() const { return texture_.normalised_reads && !is_float() && width() < 32; }
    int64_t greatest() const { return (int64_t{1} << (width() - has_sign())) - 1; }

    /// The last of several channels is alpha, which is linear.
    bool is_srgb() const {
        return texture_.srgb && is_normalised() && !has_sign() && width() == 8 &&
               (index_ == 0 || index_ + 1 < texture_.channels);
    }

    int64_t integer(uint32_t bits) const {
        const bool is_negative = has_sign() && bits > greatest();
        return bits - (is_negative ? int64_t{1} << width() : 0);
    }

    uint32_t stored(const Tap& tap) const {
        if (!tap.bytes) return texture_.is_linear_memory ? 0 : border();
        uint32_t bits = 0;
        std::memcpy(&bits, tap.bytes + index_ * width() / 8, width() / 8);
        return bits;
    }

    /// The border's colour is first made a texel.
    uint32_t border() const {
        static const Opcode to_half("cvt.rz.f16.f32");
        const float colour = texture_.border_colour[index_];
        uint64_t bits = bits_of(colour);
        if (is_float() && width() == 16) bits = narrow_bits(to_half, colour);
        if (is_normalised()) {
            double x = has_sign() && colour < 0 ? -saturated(-colour) : saturated(colour);
            if (is_srgb()) x = x <= 0.0031308 ? 12.92 * x : 1.055 * std::pow(x, 1 / 2.4) - 0.055;
            const double sixteenths = std::trunc(x * static_cast<double>(greatest()) * 16);
            bits = bits_of(static_cast<int64_t>(std::ceil(sixteenths / 16 - 0.5)));
        }
        return static_cast<uint32_t>(low_bits(bits, width()));
    }

    /// The result has 16 bits, even for a texture of 8.
    uint32_t blend_fractions(std::span<const Tap> taps) const {
        int64_t sum = 0;
        for (const Tap& tap : taps) sum += integer(stored(tap)) * tap.weight;
        int64_t result = (sum + 128) >> 8;
        if (width() == 8)
            result = has_sign() ? sum + ((sum + (sum >> 12) * 16 + 64) >> 7) : sum + result;
        return bits_of(
            std::max(static_cast<float>(result) / (has_sign() ? 32767.0F : 65535.0F), -1.0F));
    }

    /// Eight neighbouring sRGB values share the exponent of the greatest.
    double scale_of(const Tap& tap, double value) const {
        return is_srgb() ? from_bits<float>(widened_half(srgb_halves[stored(tap) | 7]))
                         : std::abs(value);
    }

    int digits() const { return width() < 32 ? 11 : 24; }

    /// The value of the last digit of a number of this size, in the precision of the result.
    double last_place(double size) const {
        const double least = width() < 32 ? 0x1p-14 : 0x1p-126;
        return std::ldexp(1.0, std::ilogb(std::max(size, least)) + 1 - digits());
    }

    /// A weighted sum, and the size of the largest texel in it.
    struct Sum {
        double value = -0.0, largest = 0;
    };

    /// Texels are cut off four bits below the last place of the largest. An sRGB value has only
    /// eight digits, and no more are kept.
    double kept_place(double largest) const {
        return last_place(largest) * (is_srgb() ? 8 : 1.0 / 16);
    }

    Sum blend_slice(std::span<const Tap> taps) const {
        std::array<double, 4> values{};
        double largest = 0;
        for (size_t i = 0; i < taps.size(); ++i) {
            values[i] = flushed(from_bits<float>(unfiltered(taps[i])));
            if (std::isfinite(values[i]) && taps[i].weight != 0)
                largest = std::max(largest, scale_of(taps[i], values[i]));
        }
        const double unit = kept_place(largest);
        Sum sum{.largest = largest};
        for (size_t i = 0; i < taps.size(); ++i) {
            sum.value += std::isfinite(values[i])
                             ? std::trunc(values[i] / unit) * unit * taps[i].weight / 256
                             : values[i];
        }
        return sum;
    }

    /// The result has the texture's own precision, and a tie rounds away from zero.
    uint32_t blend_floats(const Footprint& footprint) const {
        const Sum front = blend_slice(footprint.used().first(footprint.in_first_slice));
        double sum = front.value;
        if (footprint.count > footprint.in_first_slice) {
            const Sum back = blend_slice(footprint.used().subspan(footprint.in_first_slice));
            // The two are added in a fixed point that moves four bits at a time.
            const double largest = std::max(front.largest, back.largest);
            const int shift = (std::ilogb(last_place(largest)) + digits() - 2) & 3;
            const double unit = std::ldexp(kept_place(largest), -8 - shift);
            sum = (std::floor(front.value / unit) + std::floor(back.value / unit)) * unit;
        }
        if (std::isnan(sum)) return width() < 32 ? widened_half(0x7FFF) : computed_nan;
        if (std::isfinite(sum)) {
            const double place = last_place(std::abs(sum));
            sum = std::round(sum / place) * place;
        }
        return bits_of(flushed(static_cast<float>(sum)));
    }

    const Texture& texture_;
    size_t index_;
};

}  // namespace

Quad sample(const Texture& texture, TextureForm form, const Footprint& footprint) {
    Quad result{};
    if (form.gathers) {
        for (size_t i = 0; i < result.size() && form.component < texture.channels; ++i) {
            const Footprint alone{{Tap{0, 256, footprint.taps[i].bytes}}, 1, 1};
            result[i] = Channel(texture, form.component).filtered(alone);
        }
        return result;
    }
    const bool blends = texture.linear_filter && !form.has_integer_coordinates;
    for (size_t i = 0; i < texture.channels; ++i) {
        const Channel channel(texture, i);
        result[i] = blends ? channel.filtered(footprint) : channel.unfiltered(footprint.taps[0]);
    }
    return result;
}

bool has_nan_or_inf(const Texture& texture, const std::byte* texel) {
    for (size_t i = 0; texture.format == Format::floating && i < texture.channels; ++i) {
        if (!std::isfinite(from_bits<float>(Channel(texture, i).unfiltered({0, 0, texel}))))
            return true;
    }
    return false;
}

}  // namespace nancast::ptx
