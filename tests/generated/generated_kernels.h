// Seeded, healthy CUDA code: every value in it stays finite, and all that it reads was written.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace nancast::test {

enum class MathUse {
    none,         ///< Only + - * / sqrt fma and the like.
    exact,        ///< Also CUDA's functions that have no .approx instruction inside.
    approximate,  ///< All of them.
};

/// `Vec3 NAME(float a, float b, float c, unsigned n)`, for a, b and c within [-4, 4].
struct GeneratedFunction {
    std::string name;

    /// Whole statements, one a line; more may be put between any two. In scope are the floats
    /// v0 to v5, each within [-4, 4] and each part of the result, the unsigned i0 to i2,
    /// `float table[8]` and `Blob blob`.
    std::vector<std::string> statements;
};

GeneratedFunction generate_function(uint32_t seed, MathUse math);

/// A kernel file whose `shade` calls function number `scene.param(0)`. Its colours depend on
/// nothing but the pixel's position.
std::string generated_kernel(std::span<const GeneratedFunction> functions);

}  // namespace nancast::test
