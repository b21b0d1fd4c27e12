#include "ptx/semantics/interpolation.h"

#include <algorithm>

#include "ptx/semantics/numbers.h"

namespace nancast::ptx {
namespace {

constexpr int mantissa_bits = 23;
constexpr uint32_t mantissa_mask = (1U << mantissa_bits) - 1;

int exponent_of(float x) {
    return static_cast<int>((bits_of(x) >> mantissa_bits) & 255) - 127;
}

/// x * x / 2^19 as the hardware computes it, without the partial products that are less than 1.
int64_t short_square(uint32_t x) {
    uint32_t twice = 0;
    for (uint32_t bits = x; bits != 0; bits &= bits - 1)
        twice += x >> (18 - std::countr_zero(bits));
    return twice / 2;
}

/// A table's value times 2^exponent, cut off to a float.
float cut_to_float(int64_t value, int exponent) {
    const auto magnitude = static_cast<uint64_t>(value);
    const int excess = std::max(static_cast<int>(std::bit_width(magnitude)) - mantissa_bits - 1, 0);
    const double exact = std::ldexp(static_cast<double>(magnitude >> excess),
                                    exponent + excess - Interpolation::fraction_bits);
    return exact < 0x1p-126 ? 0 : static_cast<float>(exact);
}

/// For roots: where a positive x, scaled by a power of 4, lies in [1, 4).
uint32_t root_position(float x) {
    return (bits_of(x) & mantissa_mask) | static_cast<uint32_t>(exponent_of(x) & 1)
                                              << mantissa_bits;
}

}  // namespace

int64_t Interpolation::at(uint32_t position) const {
    const Segment& segment = segments[position >> segment_bits];
    const auto x = static_cast<uint32_t>(low_bits(position, segment_bits));
    return bias + (int64_t{segment.constant} << constant_shift) +
           (int64_t{segment.linear} * x << linear_shift) +
           (segment.quadratic * short_square(x) << quadratic_shift);
}

float unit_reciprocal(float x) {
    const uint32_t mantissa = bits_of(x) & mantissa_mask;
    if (!std::isnormal(x) || mantissa == 0) return flushed(1 / flushed(x));
    return std::copysign(cut_to_float(reciprocal_table.at(2 * mantissa), -exponent_of(x)), x);
}

float unit_reciprocal_root(float x) {
    if (!std::isnormal(x) || x < 0 || root_position(x) == 0) return 1 / std::sqrt(flushed(x));
    return cut_to_float(reciprocal_root_table.at(root_position(x)), -(exponent_of(x) >> 1));
}

float unit_root(float x) {
    if (!std::isnormal(x) || x < 0 || root_position(x) == 0) return std::sqrt(flushed(x));
    return cut_to_float(root_table.at(root_position(x)), exponent_of(x) >> 1);
}

float unit_exp2(float x) {
    if (!(std::abs(x) < 128)) return x < 0 ? 0 : x * INFINITY;
    auto fixed = static_cast<int32_t>(std::abs(x) * 0x1p23F);
    if (x < 0) fixed = (bits_of(fixed) & mantissa_mask) == 0 ? -fixed : ~fixed;
    return cut_to_float(exponential_table.at(bits_of(fixed) & mantissa_mask),
                        fixed >> mantissa_bits);
}

float unit_log2(float x) {
    if (!std::isnormal(x) || x < 0 || x == 1) return std::log2(flushed(x));
    constexpr int64_t lost_bits = 15;
    const int64_t fixed = logarithm_table.at(bits_of(x) & mantissa_mask) +
                          (int64_t{exponent_of(x)} << Interpolation::fraction_bits);
    const float magnitude = cut_to_float((fixed < 0 ? ~fixed : fixed) & ~lost_bits, 0);
    return fixed < 0 ? -magnitude : magnitude;
}

float unit_sine(float turns, bool is_cosine) {
    if (!std::isfinite(turns)) return NAN;
    float whole = 0;
    const auto fixed = static_cast<uint32_t>(std::modf(std::abs(turns), &whole) * 0x1p25F);
    const uint32_t quadrant = (fixed >> mantissa_bits) + (is_cosine ? 1 : 0);
    const float magnitude =
        cut_to_float(sine_table.at(((quadrant & 1) != 0 ? ~fixed : fixed) & mantissa_mask), 0);
    return ((quadrant & 2) != 0) != (std::signbit(turns) && !is_cosine) ? -magnitude : magnitude;
}

}  // namespace nancast::ptx
