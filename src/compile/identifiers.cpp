#include "compile/identifiers.h"

#include <algorithm>

namespace nancast {
namespace {

bool is_identifier_part(char c) {
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

}  // namespace

std::string_view leading_identifier(std::string_view text) {
    if (text.empty() || (text[0] >= '0' && text[0] <= '9')) return {};
    return {text.begin(), std::ranges::find_if_not(text, is_identifier_part)};
}

size_t find_identifier(std::string_view text, std::string_view word, size_t start) {
    for (size_t at = text.find(word, start); at != text.npos; at = text.find(word, at + 1)) {
        const bool starts_here = at == 0 || !is_identifier_part(text[at - 1]);
        if (starts_here && leading_identifier(text.substr(at)) == word) return at;
    }
    return text.npos;
}

std::string replace_all(std::string_view text, std::string_view from, std::string_view to) {
    std::string result;
    for (size_t at = text.find(from); at != text.npos; at = text.find(from)) {
        result.append(text.substr(0, at)).append(to);
        text.remove_prefix(at + from.size());
    }
    return result.append(text);
}

}  // namespace nancast
