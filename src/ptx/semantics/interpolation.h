// The GPU's special function unit, which evaluates a quadratic on each segment of a function.
// See Oberman and Siu, "A high-performance area-efficient multifunction interpolator", 2005.
// The cut-off squarer and the handling of signs are as the envytools project found them.
#pragma once

#include <cstdint>
#include <span>

namespace nancast::ptx {

struct Segment {
    int32_t constant, linear, quadratic;
};

struct Interpolation {
    static constexpr int segment_bits = 17;
    static constexpr int fraction_bits = 40;

    /// A position's low `segment_bits` lie within a segment, and the rest choose it.
    /// The value has `fraction_bits`.
    int64_t at(uint32_t position) const;

    std::span<const Segment> segments;
    int constant_shift, linear_shift, quadratic_shift;
    int64_t bias;
};

extern const Interpolation reciprocal_table;       ///< 1 / x on [1, 2).
extern const Interpolation reciprocal_root_table;  ///< 1 / sqrt(x) on [1, 2), then on [2, 4).
extern const Interpolation root_table;             ///< sqrt(x), likewise.
extern const Interpolation exponential_table;      ///< 2^x on [0, 1).
extern const Interpolation logarithm_table;        ///< log2(x) on [1, 2).
extern const Interpolation sine_table;             ///< The first quarter of a turn.

// The unit's instructions. Each flushes subnormal inputs and results to zero.

float unit_reciprocal(float x);
float unit_reciprocal_root(float x);
float unit_root(float x);
float unit_exp2(float x);
float unit_log2(float x);
float unit_sine(float turns, bool is_cosine);

}  // namespace nancast::ptx
