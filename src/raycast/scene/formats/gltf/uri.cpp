#include "raycast/scene/formats/gltf/uri.h"

#include <algorithm>
#include <array>
#include <charconv>

#include "base/excerpt.h"
#include "base/text.h"

namespace nancast {
namespace {

std::string decode_percents(std::string_view text) {
    std::string bytes;
    for (size_t at = 0; at < text.size(); ++at) {
        uint8_t code = 0;
        const char* digits = text.data() + at + 1;
        const bool escaped = text[at] == '%' && at + 2 < text.size() &&
                             std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
        bytes += escaped ? static_cast<char>(code) : text[at];
        if (escaped) at += 2;
    }
    return bytes;
}

std::string decode_base64(std::string_view text, const GltfValue& uri) {
    constexpr std::string_view digits =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    constexpr uint8_t not_a_digit = 64;
    std::array<uint8_t, 256> values;
    values.fill(not_a_digit);
    for (uint8_t i = 0; i < not_a_digit; ++i) values[static_cast<uint8_t>(digits[i])] = i;

    std::string bytes;
    bytes.reserve(text.size() / 4 * 3 + 2);
    uint32_t bits = 0;
    int count = 0;
    for (const char c : text.substr(0, text.find_last_not_of("=\r\n") + 1)) {
        const uint8_t value = values[static_cast<uint8_t>(c)];
        if (value == not_a_digit) {
            if (c == '\r' || c == '\n') continue;
            uri.refuse(fmt::format("has {} in its base64 data", quoted_excerpt({&c, 1})));
        }
        bits = bits << 6 | value;
        count += 6;
        if (count >= 8) bytes += static_cast<char>(bits >> (count -= 8));
    }
    return bytes;
}

bool lies_within(const Path& file, const Path& folder) {
    std::error_code file_error, folder_error;
    const Path real_file = std::filesystem::weakly_canonical(file, file_error);
    const Path real_folder = std::filesystem::canonical(folder, folder_error);
    return !file_error && !folder_error &&
           std::mismatch(real_folder.begin(), real_folder.end(), real_file.begin(), real_file.end())
                   .first == real_folder.end();
}

}  // namespace

bool is_data_uri(const GltfValue& uri) {
    return to_lower(std::string_view(uri.text()).substr(0, 5)) == "data:";
}

std::string decode_data_uri(const GltfValue& uri) {
    const std::string_view text = uri.text();
    const size_t comma = text.find(',');
    if (comma == std::string_view::npos) uri.refuse("is a data URI with no data");
    const std::string_view data = text.substr(comma + 1);
    if (!text.substr(0, comma).ends_with(";base64")) return decode_percents(data);
    const bool escaped = data.find('%') != std::string_view::npos;
    return escaped ? decode_base64(decode_percents(data), uri) : decode_base64(data, uri);
}

Path resolve_uri(const GltfValue& uri, const Path& gltf_file, bool allow_outside) {
    const std::string& text = uri.text();
    if (text.find("://") != std::string::npos) {
        uri.refuse(fmt::format("is {}; only files and data URIs are read", quoted_excerpt(text)));
    }
    const Path folder = gltf_file.parent_path();
    // Some exporters don't escape, so a name such as "100%25.bin" is also tried as it stands.
    for (std::string name : {decode_percents(text), text}) {
        std::replace(name.begin(), name.end(), '\\', '/');
        if (name.find('\0') != std::string::npos) continue;
        const Path base = folder.empty() ? "." : folder;
        if (!allow_outside && !lies_within(base / name, base)) {
            uri.refuse(fmt::format("is {}, outside the file's folder (--allow-outside reads it)",
                                   quoted_excerpt(text)));
        }
        std::error_code ignored;
        if (std::filesystem::is_regular_file(folder / name, ignored)) return folder / name;
    }
    uri.refuse(fmt::format("is {}, and there is no such file", quoted_excerpt(text)));
}

}  // namespace nancast
