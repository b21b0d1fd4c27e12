#include "launch/number.h"

#include "base/error.h"
#include "base/text.h"

namespace nancast {
namespace {

std::string listed(std::span<const Number> numbers, std::string (Number::*form)() const) {
    std::vector<std::string> texts;
    for (const Number& number : numbers)
        texts.push_back(number.is_unwritten ? "?" : (number.*form)());
    return join(texts, ", ");
}

}  // namespace

std::string Number::decimal() const {
    if (is_nan()) return "nan";
    return is_double ? fmt::format("{}", value()) : fmt::format("{}", static_cast<float>(value()));
}

std::string Number::hex() const {
    return fmt::format("0x{:0{}x}", bits, is_double ? 16 : 8);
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
    if (number.is_unwritten) json["unwritten"] = true;
}

}  // namespace nancast
