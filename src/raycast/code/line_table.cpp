#include "raycast/code/line_table.h"

#include <fmt/core.h>

#include <charconv>

#include "base/text.h"
#include "raycast/code/kernel_source.h"

namespace nancast {
namespace {

/// Reads up to the closing quote, and leaves `text` there.
std::string take_ptx_string(std::string_view& text) {
    std::string bytes;
    while (!text.empty() && text[0] != '"') {
        size_t used = 1;
        char byte = text[0];
        if (byte == '\\' && text.size() > 1) {
            unsigned code = 0;
            const std::string_view digits = text.substr(1, 3);
            const char* end = std::from_chars(digits.begin(), digits.end(), code, 8).ptr;
            const size_t letter = std::string_view("bfnrt").find(text[1]);
            used = end == digits.begin() ? 2 : static_cast<size_t>(end - text.data());
            byte = end != digits.begin() ? static_cast<char>(code)
                   : letter != text.npos ? "\b\f\n\r\t"[letter]
                                         : text[1];
        }
        bytes += byte;
        text.remove_prefix(used);
    }
    return bytes;
}

std::string as_ptx_string(std::string_view bytes) {
    std::string text;
    for (const char byte : bytes) {
        const auto code = static_cast<unsigned char>(byte);
        const bool is_plain = code >= ' ' && code < 127 && byte != '"' && byte != '\\';
        text += is_plain ? std::string(1, byte) : fmt::format("\\{:03o}", code);
    }
    return text;
}

std::string given_name(const Path& file, const Path& main_file, const Path& working_folder) {
    const Path normal = file.lexically_normal();
    if (normal == (working_folder / main_file).lexically_normal()) return main_file;
    const std::string prefix = working_folder / "";
    if (!file.native().starts_with(prefix)) return normal;
    const std::string relative = Path(file.native().substr(prefix.size())).lexically_normal();
    const bool is_users = owner_of_file(relative) == FileOwner::user;
    if (owner_of_file(normal.native()) == FileOwner::toolkit) return normal;
    return is_users && main_file.is_absolute() ? normal.native() : relative;
}

}  // namespace

std::string with_given_file_names(std::string_view ptx, const std::string& main_file) {
    std::error_code error;
    const Path working_folder = std::filesystem::current_path(error);
    std::string result;
    for (size_t at = ptx.find("\t.file\t"); at != ptx.npos; at = ptx.find("\t.file\t")) {
        const size_t name = ptx.find('"', at) + 1;
        if (name == 0) break;
        result += ptx.substr(0, name);
        ptx.remove_prefix(name);
        result += as_ptx_string(given_name(take_ptx_string(ptx), main_file, working_folder));
    }
    return result.append(ptx);
}

}  // namespace nancast
