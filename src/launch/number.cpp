#include "launch/number.h"

#include <fmt/format.h>

#include "base/error.h"
#include "base/text.h"
#include "ptx/semantics/numbers.h"

namespace nancast {
namespace {

std::string listed(std::span<const Number> numbers, std::string (Number::*form)() const) {
    std::vector<std::string> texts;
    for (const Number& number : numbers)
        texts.push_back(number.is_unwritten ? "?" : (number.*form)());
    return join(texts, ", ");
}

}  // namespace

Number Number::of(uint64_t bits, ptx::Type type) {
    using enum ptx::Type;
    if (type >= b8 && type <= b64)
        type = type == b64 ? u64 : type == b32 ? u32 : type == b16 ? u16 : u8;
    return {ptx::low_bits(bits, 8 * size_of(type)), type};
}

Number Number::nearest(double value, ptx::Type type) {
    if (type == ptx::Type::f32) return of(static_cast<float>(value));
    if (!is_narrow_float(type)) return of(std::bit_cast<uint64_t>(value), ptx::Type::f64);
    return of(ptx::narrow_bits(ptx::Opcode(fmt::format("cvt.rn.{}.f64", name_of(type))), value),
              type);
}

double Number::value() const {
    if (is_float(type)) return ptx::real_value({}, type, bits);
    return is_signed(type) ? double(int64_t(ptx::extend(bits, type))) : double(bits);
}

std::string Number::decimal() const {
    if (!is_float(type)) {
        return is_signed(type) ? fmt::to_string(int64_t(ptx::extend(bits, type)))
                               : fmt::to_string(bits);
    }
    if (is_nan()) return "nan";
    return type == ptx::Type::f64 ? fmt::to_string(value()) : fmt::to_string(float(value()));
}

std::string Number::hex() const {
    return fmt::format("0x{:0{}x}", bits, 2 * size_of(type));
}

std::string decimals(std::span<const Number> numbers) {
    return listed(numbers, &Number::decimal);
}

std::string hexes(std::span<const Number> numbers) {
    return listed(numbers, &Number::hex);
}

std::string vector_text(std::span<const Number> numbers) {
    return fmt::format("({})  [{}]", decimals(numbers), hexes(numbers));
}

void to_json(nlohmann::ordered_json& json, const Number& number) {
    json = {{"value", number.decimal()}, {"bits", number.hex()}};
    if (number.type != ptx::Type::f32 && number.type != ptx::Type::f64)
        json["type"] = name_of(number.type);
    if (number.is_unwritten) json["unwritten"] = true;
    if (!number.name.empty()) json["name"] = number.name;
}

}  // namespace nancast
