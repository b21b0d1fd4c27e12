#include "golden/suite.h"

#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "raycast/request/options.h"

namespace nancast {
namespace {

/// With the longest suffix, a file's name stays under the 255 bytes that file systems allow.
constexpr size_t max_stem_bytes = 230;

constexpr std::array<std::string_view, 7> test_keys{
    "name", "mesh", "variants", "expect_nan", "per_device", "tolerance", "edge_allowance"};

constexpr std::array<std::string_view, 7> program_keys{"program", "args",   "nvcc_flag", "only",
                                                       "launch",  "buffer", "format"};

bool is_program_key(std::string_view key) {
    return std::ranges::count(program_keys, key) > 0;
}

const RequestOption* option_of_key(std::string_view key) {
    for (const RequestOption& option : request_options()) {
        if (suite_key(option.name) == key) return &option;
        if (key.size() == 1 && key[0] == option.letter) return &option;
    }
    return nullptr;
}

std::string known_keys() {
    std::vector<std::string> keys(test_keys.begin(), test_keys.end());
    for (const RequestOption& option : request_options()) {
        if (option.name != "variant") keys.push_back(suite_key(option.name));
    }
    keys.insert(keys.end(), program_keys.begin(), program_keys.end());
    return join(keys, ", ");
}

/// Whether the key means anything in a test of a program, or in one of the ray caster.
bool key_fits(std::string_view key, bool is_program) {
    if (!is_program) return key == "program" || !is_program_key(key);
    const RequestOption* option = option_of_key(key);
    return key != "mesh" && key != "example" && (option == nullptr || fits_programs(*option));
}

bool has_control_character(std::string_view text) {
    return std::ranges::any_of(text, [](unsigned char c) { return c < ' '; });
}

/// A string, number or boolean.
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

/// The items of a list, or the one value.
std::vector<std::string> list_texts(const toml::node& node) {
    const toml::array* list = node.as_array();
    if (list == nullptr) return {scalar_text(node)};
    std::vector<std::string> texts;
    for (const toml::node& item : *list) texts.push_back(scalar_text(item));
    return texts;
}

/// One text for each time that the option would be given; none for "" or [].
std::vector<std::string> option_texts(const RequestOption& option, const toml::node& node) {
    std::vector<std::string> texts;
    if (const toml::table* table = node.as_table(); table != nullptr && option.repeats) {
        for (const auto& [key, value] : *table) {
            if (value.is_table())
                fail("{} is a table; put a name that has a dot in quotes", key.str());
            texts.push_back(fmt::format("{}={}", key.str(), join(list_texts(value), ",")));
        }
        return texts;
    }
    if (option.value.empty() && !node.is_boolean()) fail("expected true or false");
    texts = list_texts(node);
    if (!option.repeats) texts = {join(texts, option.name == "size" ? "x" : ",")};
    std::erase(texts, "");
    return texts;
}

/// Takes Windows's separators too, unless a file really has such a name.
Path suite_path(const Path& folder, std::string text) {
    if (has_control_character(text)) {
        fail(
            "in double quotes a backslash starts an escape, such as \\b or \\t; write / in a path");
    }
    std::error_code ignored;
    if (!std::filesystem::exists(folder / text, ignored)) std::ranges::replace(text, '\\', '/');
    return text;
}

void set_program_key(std::string_view key, const toml::node& node, const Path& folder,
                     ProgramRequest& program) {
    std::vector<std::string> texts = list_texts(node);
    // An empty word in a list of arguments is an argument.
    if (key != "args" || !node.is_array()) std::erase(texts, "");
    if (key == "program") {
        for (const std::string& text : texts) program.files.push_back(suite_path(folder, text));
    } else if (key == "args" || key == "nvcc_flag") {
        (key == "args" ? program.arguments : program.nvcc_flags) = texts;
    } else if (!texts.empty()) {
        const std::string text = scalar_text(node);
        if (key == "only") program.only = text;
        if (key == "launch") parse_launch(program.launch = text);
        if (key == "buffer") parse_buffer(program.buffer = text);
        if (key == "format") program::parse_format(program.format = text);
    }
}

class SuiteReader {
public:
    explicit SuiteReader(const Path& file) { suite_.file = file; }

    Suite read(std::string_view text) {
        const toml::table root = parse(text);
        // First, since a newer suite may have keys that this release doesn't know.
        if (const toml::node* format = root.get("format")) check_format(*format);
        for (const auto& [key, value] : root) {
            if (key == "format" || key == "defaults" || key == "test") continue;
            fail_at(value, "unknown key '{}'; a suite has format, [defaults] and [[test]]",
                    key.str());
        }
        if (const toml::node* defaults = root.get("defaults")) read_defaults(*defaults);
        if (const toml::node* tests = root.get("test")) {
            if (!tests->is_array()) fail_at(*tests, "write [[test]], with two brackets");
            for (const toml::node& test : *tests->as_array()) read_test(test);
        }
        return std::move(suite_);
    }

private:
    /// Keyed by each setting's canonical spelling.
    using Settings = std::map<std::string, const toml::node*>;

    template <class... Args>
    [[noreturn]] void fail_at(const toml::node& node, fmt::format_string<Args...> cause,
                              Args&&... args) const {
        fail("{}:{}: {}", suite_.file.string(), node.source().begin.line,
             fmt::format(cause, std::forward<Args>(args)...));
    }

    toml::table parse(std::string_view text) const {
        try {
            return toml::parse(text);
        } catch (const toml::parse_error& error) {
            const size_t line = error.source().begin.line;
            const std::vector<std::string_view> lines = split(text, '\n');
            const bool backslash =
                line - 1 < lines.size() && lines[line - 1].find('\\') != text.npos;
            fail("{}:{}: {}{}", suite_.file.string(), line, error.description(),
                 backslash ? "; write / in a path, or put it in single quotes" : "");
        }
    }

    void check_format(const toml::node& node) const {
        const int64_t format = node.value_exact<int64_t>().value_or(0);
        if (format < 1) fail_at(node, "format: expected a whole number, such as 1");
        if (format > suite_format) {
            fail_at(
                node,
                "this suite has format {}, and this nancast reads up to {}; use a newer nancast",
                format, suite_format);
        }
    }

    Settings settings_of(const toml::node& node) const {
        if (!node.is_table()) fail_at(node, "expected a table: [defaults] or [[test]]");
        Settings settings;
        for (const auto& [written, value] : *node.as_table()) {
            std::string key = suite_key(written.str());
            if (const RequestOption* option = option_of_key(key)) {
                key = option->name == "variant" ? "variants" : suite_key(option->name);
            } else if (std::ranges::count(test_keys, key) == 0 && !is_program_key(key)) {
                fail_at(value, "unknown key '{}'; the keys are {}", written.str(), known_keys());
            }
            if (!settings.emplace(key, &value).second) fail_at(value, "{} is set twice", key);
        }
        return settings;
    }

    void read_defaults(const toml::node& node) {
        defaults_ = settings_of(node);
        if (defaults_.contains("name")) fail_at(*defaults_["name"], "a name belongs in a [[test]]");
        for (const auto& [key, value] : defaults_) suite_.default_keys.push_back(key);
        // A bad default is an error even where every test overrides it.
        case_of(defaults_, variants_of(defaults_).front());
    }

    void read_test(const toml::node& node) {
        const Settings own = settings_of(node);
        if (!own.contains("name")) fail_at(node, "this test has no name");
        Settings settings = own;
        settings.insert(defaults_.begin(), defaults_.end());
        keep_fitting_keys(settings, own);

        const std::vector<std::string> variants = variants_of(settings);
        for (const char* key : {"expect_nan", "per_device"}) {
            if (own.contains(key)) require_among(key, *own.at(key), variants);
        }
        for (const std::string& variant : variants) {
            TestCase test = case_of(settings, variant);
            test.line = static_cast<int>(node.source().begin.line);
            claim_files(test, *own.at("name"));
            suite_.cases.push_back(std::move(test));
        }
    }

    /// A suite may mix programs and meshes, so a default for the other kind is only left out.
    void keep_fitting_keys(Settings& settings, const Settings& own) const {
        const auto found = settings.find("program");
        ProgramRequest named;
        if (found != settings.end())
            at("program", *found->second,
               [&] { set_program_key("program", *found->second, {}, named); });
        const bool is_program = !named.files.empty();
        for (const auto& [key, value] : own) {
            // An empty value only undoes a default.
            const bool is_empty =
                value->is_array() ? value->as_array()->empty() : value->value<std::string>() == "";
            if (is_empty || key_fits(key, is_program)) continue;
            if (is_program)
                fail_at(*value, "{} is for the ray caster, and this test has a program", key);
            fail_at(*value, "{} is for a program, and this test has none", key);
        }
        std::erase_if(settings,
                      [&](const auto& setting) { return !key_fits(setting.first, is_program); });
        if (!is_program || !settings.contains("show")) return;
        const Show show = case_of(settings, "default").request.show;
        if (show != Show::shaded && show != Show::origin)
            fail_at(*settings["show"],
                    "show: a program's picture has only the views shaded and origin");
    }

    /// Runs `action`, and puts the line and the key before any complaint.
    template <class Action>
    void at(const std::string& key, const toml::node& node, const Action& action) const {
        try {
            action();
        } catch (const Error& error) {
            fail_at(node, "{}: {}", key, error.what());
        }
    }

    std::vector<std::string> variants_of(const Settings& settings) const {
        const auto found = settings.find("variants");
        if (found == settings.end()) return {"default"};
        std::vector<std::string> variants;
        at("variants", *found->second, [&] {
            variants = list_texts(*found->second);
            if (variants.empty()) fail("the list is empty, so the test would never run");
            for (std::string& spec : variants) {
                std::erase_if(spec, [](unsigned char c) { return c <= ' '; });
                if (spec.empty()) fail("a variant has no name");
                parse_variant(spec);
            }
        });
        return variants;
    }

    static bool lists_variant(const std::vector<std::string>& specs, const Variant& variant) {
        return std::ranges::count(specs, variant, parse_variant) > 0;
    }

    void require_among(const std::string& key, const toml::node& node,
                       const std::vector<std::string>& variants) const {
        if (node.is_boolean()) return;
        at(key, node, [&] {
            for (const std::string& spec : list_texts(node)) {
                if (lists_variant(variants, parse_variant(spec))) continue;
                fail("this test doesn't run '{}'; its variants are {}", spec, join(variants, " "));
            }
        });
    }

    void claim_files(const TestCase& test, const toml::node& name) {
        const std::string stem = test.file_stem();
        if (stem.size() > max_stem_bytes) fail_at(name, "this name is too long for a file's");
        // A checkout on Windows or macOS would take Bunny and bunny for one file.
        const auto [other, is_new] = lines_by_stem_.emplace(to_lower(stem), test.line);
        if (!is_new)
            fail_at(name, "the test at line {} already makes {}", other->second, test.id());
    }

    TestCase case_of(const Settings& settings, const std::string& variant) const {
        TestCase test;
        test.variant = variant;
        test.request.variant = parse_variant(variant);
        Request as_written = test.request;
        for (const auto& setting : settings) {
            at(setting.first, *setting.second,
               [&] { apply(setting.first, *setting.second, test, as_written); });
        }
        test.folder = suite_.file.parent_path();
        test.command = command_line("view", test.request);
        if (test.is_program()) {
            const std::string entry =
                test.folder.empty() ? "" : "cd " + shell_quote(test.folder.string()) + " && ";
            test.command = entry + "nancast explain " + program_words(as_written, test.program);
        }
        as_written.device.reset();
        test.options = program_words(as_written, test.program);
        for (Path& file : test.program.files) file = test.folder / file;
        return test;
    }

    void apply(const std::string& key, const toml::node& node, TestCase& test,
               Request& as_written) const {
        const Path folder = suite_.file.parent_path();
        if (key == "name") {
            test.name = scalar_text(node);
            if (has_control_character(test.name) || trim(test.name).empty())
                fail("expected one line of text");
        } else if (key == "mesh") {
            as_written.mesh = suite_path(folder, scalar_text(node));
            if (!as_written.mesh.empty()) test.request.mesh = folder / as_written.mesh;
        } else if (key == "expect_nan" || key == "per_device") {
            (key == "expect_nan" ? test.expect_nan : test.per_device) =
                node.is_boolean() ? node.value_or(false)
                                  : lists_variant(list_texts(node), test.request.variant);
        } else if (key == "tolerance") {
            test.tolerance.levels = parse_levels(scalar_text(node));
        } else if (key == "edge_allowance") {
            test.tolerance.edges = parse_allowance(scalar_text(node));
        } else if (is_program_key(key)) {
            set_program_key(key, node, folder, test.program);
        } else if (key != "variants") {
            const RequestOption& option = *option_of_key(key);
            if (key == "fail_on") test.request.fail_on = 0;
            for (std::string text : option_texts(option, node)) {
                text = option.with_path(text,
                                        [&](const Path& path) { return suite_path(folder, path); });
                option.set(as_written, text);
                option.set(test.request,
                           option.with_path(text, [&](const Path& path) { return folder / path; }));
            }
        }
    }

    Suite suite_;
    Settings defaults_;
    std::map<std::string, int> lines_by_stem_;
};

}  // namespace

Suite parse_suite(std::string_view text, const Path& file) {
    try {
        return SuiteReader(file).read(text);
    } catch (const Error& error) {
        // A message may quote a key or a value that has a line break in it.
        const std::vector<std::string_view> lines = split(error.what(), '\n');
        fail("{}", join({lines.begin(), lines.end()}, "\\n"));
    }
}

Suite read_suite(const Path& file) {
    Suite suite = parse_suite(read_text(file), file);
    if (suite.cases.empty()) fail("{}:1: the suite has no [[test]]", file.string());
    return suite;
}

std::string suite_key(std::string_view option) {
    std::string key(option);
    std::ranges::replace(key, '-', '_');
    return key;
}

}  // namespace nancast
