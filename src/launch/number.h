#pragma once

#include <bit>
#include <cmath>
#include <nlohmann/json.hpp>
#include <span>

namespace nancast {

/// A float or a double, with every bit.
struct Number {
    static Number of(float value) { return {std::bit_cast<uint32_t>(value)}; }

    double value() const {
        return is_double ? std::bit_cast<double>(bits)
                         : std::bit_cast<float>(static_cast<uint32_t>(bits));
    }
    bool is_nan() const { return std::isnan(value()); }
    bool is_inf() const { return std::isinf(value()); }
    bool is_zero() const { return value() == 0; }

    /// The shortest that reads back the same: "-4.1e-10", "nan", "-inf".
    std::string decimal() const;
    std::string hex() const;  ///< "0xafe147ae"

    bool operator==(const Number&) const = default;

    uint64_t bits = 0;
    bool is_double = false;
    bool is_unwritten = false;  ///< The bits are then the zeros that replay reads.
};

/// "1, nan", with "?" for an unwritten one.
std::string decimals(std::span<const Number> numbers);
std::string hexes(std::span<const Number> numbers);
/// "(1, nan)  [0x3f800000, 0x7fffffff]"
std::string vector_text(std::span<const Number> numbers);

void to_json(nlohmann::ordered_json& json, const Number& number);

}  // namespace nancast
