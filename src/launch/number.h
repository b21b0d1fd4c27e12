#pragma once

#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>
#include <span>

#include "ptx/opcode.h"

namespace nancast {

/// A floating-point number or an integer, with every bit.
struct Number {
    static Number of(float value) { return {std::bit_cast<uint32_t>(value)}; }
    /// Drops any bits that the type has no room for. Untyped bits become an unsigned integer.
    static Number of(uint64_t bits, ptx::Type type);

    /// The number of that real type which is nearest to `value`.
    static Number nearest(double value, ptx::Type type);

    double value() const;
    bool is_nan() const { return std::isnan(value()); }
    bool is_inf() const { return std::isinf(value()); }
    bool is_zero() const { return value() == 0; }

    /// The shortest that reads back the same: "-4.1e-10", "nan", "-inf".
    std::string decimal() const;
    std::string hex() const;  ///< "0xafe147ae"

    bool operator==(const Number& other) const { return bits == other.bits && type == other.type; }

    uint64_t bits = 0;
    ptx::Type type = ptx::Type::f32;
    bool is_unwritten = false;  ///< The bits are then the zeros that replay reads.
    std::string name{};  ///< Of the variable that an operand was read from, where that is known.
};

/// "1, nan", with "?" for an unwritten one.
std::string decimals(std::span<const Number> numbers);
std::string hexes(std::span<const Number> numbers);
/// "(1, nan)  [0x3f800000, 0x7fffffff]"
std::string vector_text(std::span<const Number> numbers);

void to_json(nlohmann::ordered_json& json, const Number& number);

}  // namespace nancast
