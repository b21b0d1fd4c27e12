#include "raycast/scene/formats/gltf/uri.h"

#include <uriparser/Uri.h>
extern "C" {
#include <b64/cdecode.h>
}

#include <algorithm>
#include <climits>
#include <cstring>

#include "base/excerpt.h"
#include "base/text.h"

namespace nancast {
namespace {

/// Leaves alone what exporters often don't escape: spaces, non-ASCII letters and a lone '%'.
std::string decode_percents(std::string text) {
    const char* end = uriUnescapeInPlaceExA(text.data(), URI_FALSE, URI_BR_DONT_TOUCH);
    text.resize(static_cast<size_t>(end - text.data()));
    return text;
}

std::string decode_base64(std::string text, const GltfValue& uri) {
    text.resize(text.find_last_not_of("=\r\n") + 1);
    // The library skips what is not a digit, which would shift all the data after it.
    const size_t valid = std::strspn(
        text.c_str(), "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/\r\n");
    if (valid < text.size()) {
        uri.refuse(fmt::format("has {} in its base64 data", quoted_excerpt({&text[valid], 1})));
    }
    if (text.size() > INT_MAX) uri.refuse("has over 2 GB of base64 data; use a .bin or .glb file");
    std::string bytes(text.size() / 4 * 3 + 4, '\0');
    base64_decodestate state;
    base64_init_decodestate(&state);
    bytes.resize(size_t(base64_decode_block(text.data(), int(text.size()), bytes.data(), &state)));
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
    std::string data = decode_percents(std::string(text.substr(comma + 1)));
    if (!text.substr(0, comma).ends_with(";base64")) return data;
    return decode_base64(std::move(data), uri);
}

Path resolve_uri(const GltfValue& uri, const Path& gltf_file, bool allow_outside) {
    const std::string& text = uri.text();
    if (text.find("://") != std::string::npos) {
        uri.refuse(fmt::format("is {}; only files and data URIs are read", quoted_excerpt(text)));
    }
    const Path folder = gltf_file.parent_path();
    const Path base = folder.empty() ? "." : folder;
    std::string name = decode_percents(text);
    std::ranges::replace(name, '\\', '/');
    if (!allow_outside && !lies_within(base / name, base)) {
        uri.refuse(fmt::format("is {}, outside the file's folder (--allow-outside reads it)",
                               quoted_excerpt(text)));
    }
    // The system would take a name to end at its first NUL.
    const bool has_nul = (text + name).find('\0') != std::string::npos;
    std::error_code ignored;
    if (has_nul || !std::filesystem::is_regular_file(folder / name, ignored)) {
        uri.refuse(fmt::format("is {}, and there is no such file", quoted_excerpt(text)));
    }
    return folder / name;
}

}  // namespace nancast
