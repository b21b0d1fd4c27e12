#include "diagnose/finding.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>

namespace nancast {

std::string_view name_of(Cause cause) {
    constexpr std::string_view names[] = {"invalid-operation", "uninitialised",  "bad-input",
                                          "overflow",          "divide-by-zero", "out-of-bounds",
                                          "assertion",         "endless-loop"};
    return names[static_cast<int>(cause)];
}

Number Number::of(float value) {
    return {std::bit_cast<uint32_t>(value)};
}

double Number::value() const {
    return is_double ? std::bit_cast<double>(bits)
                     : std::bit_cast<float>(static_cast<uint32_t>(bits));
}

bool Number::is_nan() const {
    return std::isnan(value());
}

bool Number::is_inf() const {
    return std::isinf(value());
}

std::string Number::decimal() const {
    if (is_nan()) return "nan";
    return is_double ? fmt::format("{}", value()) : fmt::format("{}", static_cast<float>(value()));
}

std::string Number::hex() const {
    return fmt::format("0x{:0{}x}", bits, is_double ? 16 : 8);
}

}  // namespace nancast
