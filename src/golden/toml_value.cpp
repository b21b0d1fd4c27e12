#include "golden/toml_value.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace nancast {

std::string scalar_text(const toml::node& node) {
    if (const auto* text = node.as_string()) return text->get();
    if (const auto* whole = node.as_integer()) return std::to_string(whole->get());
    if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
    const auto* real = node.as_floating_point();
    if (real == nullptr) fail("expected a string or a number");
    // The point is kept, since 2.0 and 2 have different types in a `define`.
    const std::string text = fmt::format("{}", real->get());
    return text.find_first_not_of("-0123456789") == std::string::npos ? text + ".0" : text;
}

std::vector<std::string> list_texts(const toml::node& node) {
    const toml::array* list = node.as_array();
    if (list == nullptr) return {scalar_text(node)};
    std::vector<std::string> texts;
    for (const toml::node& item : *list) texts.push_back(scalar_text(item));
    return texts;
}

std::vector<std::string> option_texts(const RequestOption& option, const toml::node& node) {
    std::vector<std::string> texts;
    if (const toml::table* table = node.as_table(); table != nullptr && option.repeats) {
        for (const auto& [key, value] : *table) {
            texts.push_back(fmt::format("{}={}", key.str(), scalar_text(value)));
        }
        return texts;
    }
    if (option.value.empty() && !node.is_boolean()) fail("expected true or false");
    texts = list_texts(node);
    if (!option.repeats) texts = {join(texts, option.name == "size" ? "x" : ",")};
    std::erase(texts, "");
    return texts;
}

Path suite_path(const Path& folder, std::string text) {
    if (std::ranges::any_of(text, [](unsigned char c) { return c < ' '; })) {
        fail(
            "in double quotes a backslash starts an escape, such as \\b or \\t; write / in a path");
    }
    std::error_code ignored;
    if (!std::filesystem::exists(folder / text, ignored)) std::ranges::replace(text, '\\', '/');
    return text;
}

}  // namespace nancast
