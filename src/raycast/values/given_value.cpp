#include "raycast/values/given_value.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace nancast {

GivenValue parse_given_value(std::string_view text) {
    const size_t equals = text.find('=');
    if (equals == 0 || equals == text.npos || equals + 1 == text.size())
        fail("'{}' is not NAME=VALUE or NAME=FILE, such as tint=1,0.5,0 or table=table.npy", text);
    GivenValue given{std::string(trim(text.substr(0, equals))), {}};
    std::string_view rest = text.substr(equals + 1);
    // A file is known by its extension, and its name may have commas too.
    const size_t dot = rest.rfind('.'), end = rest.find(',', dot);
    const std::string extension =
        dot == rest.npos ? "" : to_lower(rest.substr(dot + 1, end - dot - 1));
    const auto is_letter = [](char c) { return c >= 'a' && c <= 'z'; };
    if (extension.size() > 2 && std::ranges::all_of(extension, is_letter)) {
        given.file = rest.substr(0, end);
        if (end == rest.npos) return given;
        rest.remove_prefix(end + 1);
    }
    for (const std::string_view word : split(rest, ',')) given.words.emplace_back(trim(word));
    return given;
}

std::vector<GivenValue> read_given_values(const std::vector<std::string>& texts) {
    std::vector<GivenValue> values;
    for (const std::string& text : texts) {
        GivenValue& given = values.emplace_back(parse_given_value(text));
        if (!given.file.empty()) given.contents = read_file(given.file);
    }
    return values;
}

}  // namespace nancast
