#include "golden/suite.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "golden/toml_value.h"

namespace nancast {
namespace {

/// With the longest suffix, a file's name stays under the 255 bytes that file systems allow.
constexpr size_t max_stem_bytes = 230;

constexpr std::array<std::string_view, 7> test_keys{
    "name", "mesh", "variants", "expect_nan", "per_device", "tolerance", "edge_allowance"};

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
    return join(keys, ", ");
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
            const std::string cause = fmt::format(
                "unknown key '{}'; a suite has format, [defaults] and [[test]]", key.str());
            fail_at(value, cause);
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

    [[noreturn]] void fail_at(const toml::node& node, std::string_view cause) const {
        fail("{}:{}: {}", suite_.file.string(), node.source().begin.line, cause);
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
            const std::string cause = fmt::format(
                "this suite has format {}, and this nancast reads up to {}; use a newer nancast",
                format, suite_format);
            fail_at(node, cause);
        }
    }

    Settings settings_of(const toml::node& node) const {
        if (!node.is_table()) fail_at(node, "expected a table: [defaults] or [[test]]");
        Settings settings;
        for (const auto& [written, value] : *node.as_table()) {
            std::string key = suite_key(written.str());
            if (const RequestOption* option = option_of_key(key)) {
                key = option->name == "variant" ? "variants" : suite_key(option->name);
            } else if (std::ranges::count(test_keys, key) == 0) {
                fail_at(value, fmt::format("unknown key '{}'; the keys are {}", written.str(),
                                           known_keys()));
            }
            if (!settings.emplace(key, &value).second) fail_at(value, key + " is set twice");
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

    /// Runs `action`, and puts the line and the key before any complaint.
    template <class Action>
    void at(const std::string& key, const toml::node& node, const Action& action) const {
        try {
            action();
        } catch (const Error& error) {
            fail_at(node, key + ": " + error.what());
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
        if (is_new) return;
        fail_at(name,
                fmt::format("the test at line {} already makes {}", other->second, test.id()));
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
        as_written.device.reset();
        std::vector<std::string> words = command_words(as_written);
        std::ranges::transform(words, words.begin(), shell_quote);
        test.options = join(words, " ");
        return test;
    }

    void apply(const std::string& key, const toml::node& node, TestCase& test,
               Request& as_written) const {
        const Path folder = suite_.file.parent_path();
        if (key == "name") {
            test.name = scalar_text(node);
            const bool control =
                std::ranges::any_of(test.name, [](unsigned char c) { return c < ' '; });
            if (control || trim(test.name).empty()) fail("expected one line of text");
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
        } else if (key != "variants") {
            const RequestOption& option = *option_of_key(key);
            if (key == "fail_on") test.request.fail_on = 0;
            for (std::string text : option_texts(option, node)) {
                if (option.is_path) text = suite_path(folder, text);
                option.set(as_written, text);
                option.set(test.request, option.is_path ? (folder / text).string() : text);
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
