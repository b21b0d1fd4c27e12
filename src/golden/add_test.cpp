#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "golden/suite.h"
#include "raycast/request/options.h"

namespace nancast {
namespace {

std::string toml_string(std::string_view text) {
    std::string quoted = "\"";
    for (const char c : text) {
        if (c == '"' || c == '\\') quoted += '\\';
        const bool control = static_cast<unsigned char>(c) < ' ' || c == '\x7f';
        quoted += control ? fmt::format("\\u{:04X}", static_cast<int>(c)) : std::string(1, c);
    }
    return quoted + '"';
}

std::string seen_from_suite(const Path& path, const Path& suite) {
    if (path.empty()) return "";
    // The file itself may be a link, and keeps its name; only its folder is resolved.
    const Path whole = std::filesystem::absolute(path);
    const Path home = std::filesystem::absolute(suite).parent_path();
    std::error_code error;
    const Path folder = std::filesystem::relative(whole.parent_path(), home, error);
    return error ? whole : (folder / whole.filename()).lexically_normal();
}

std::string toml_of_option(const RequestOption& option, std::vector<std::string> texts,
                           const Path& suite) {
    if (option.value.empty()) return texts.empty() ? "false" : "true";
    for (std::string& text : texts) {
        text = toml_string(
            option.with_path(text, [&](const Path& path) { return seen_from_suite(path, suite); }));
    }
    if (option.repeats) return "[" + join(texts, ", ") + "]";
    return texts.empty() ? toml_string("") : texts.front();
}

std::vector<std::string> test_lines(const Suite& suite, std::string_view name,
                                    const Request& request, bool expect_nan) {
    std::vector<std::string> lines{"[[test]]", "name = " + toml_string(name)};
    const auto add = [&](const std::string& key, bool is_set, const std::string& value) {
        const bool inherited = std::ranges::count(suite.default_keys, key) > 0;
        if (is_set || inherited) lines.push_back(key + " = " + value);
    };
    add("mesh", !request.mesh.empty(), toml_string(seen_from_suite(request.mesh, suite.file)));
    add("program", false, "[]");
    for (const RequestOption& option : request_options()) {
        const std::vector<std::string> texts = option.get(request);
        if (option.name == "variant" || option.name == "device") continue;
        // These two don't change the picture, so the suite's defaults stand unless they are set.
        if (texts.empty() && (option.name == "fail-on" || option.name == "timeout")) continue;
        add(suite_key(option.name), !texts.empty(), toml_of_option(option, texts, suite.file));
    }
    add("variants", true, "[" + toml_string(variant_name(request.variant)) + "]");
    add("expect_nan", expect_nan, expect_nan ? "true" : "false");
    return lines;
}

}  // namespace

void add_test(const Path& suite, std::string_view name, const Request& request, bool expect_nan) {
    std::error_code ignored;
    std::string text = std::filesystem::exists(suite, ignored)
                           ? read_text(suite)
                           : fmt::format("format = {}\n", suite_format);
    const Suite before = parse_suite(text, suite);

    const std::string newline = text.find("\r\n") == std::string::npos ? "\n" : "\r\n";
    if (!text.empty()) text += text.ends_with('\n') ? newline : newline + newline;
    text += join(test_lines(before, name, request, expect_nan), newline) + newline;

    parse_suite(text, suite);  // Fails on a name that is taken or unfit.
    if (suite.has_parent_path()) make_folder(suite.parent_path());
    write_file(suite, text);
}

}  // namespace nancast
