// Holds docs/commands.md to the shipped program.
#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <set>

#include "base/text.h"
#include "workshop.h"

namespace nancast::test {
namespace {

using NameSet = std::set<std::string>;

/// From after `start` to the next `end`; empty if there is no `start`.
std::string between(const std::string& text, const std::string& start, const std::string& end) {
    const size_t found = text.find(start);
    if (found == std::string::npos) return "";
    const size_t from = found + start.size();
    return text.substr(from, text.find(end, from) - from);
}

std::string reference() {
    return read_file(source_path("docs/commands.md"));
}

std::string section(const std::string& title) {
    return between(reference(), "\n## " + title + "\n", "\n## ");
}

/// The code in the first column of each table row that starts with `start`.
NameSet first_cells(const std::string& markdown, const std::string& start) {
    NameSet names;
    for (const std::string_view line : split(markdown, '\n')) {
        if (!line.starts_with("| " + start)) continue;
        const std::vector<std::string_view> pieces = split(split(line, '|')[1], '`');
        for (size_t i = 1; i < pieces.size(); i += 2) names.emplace(pieces[i]);
    }
    return names;
}

NameSet commands_in_help() {
    NameSet commands;
    const std::string list = between(run_nancast({"--help"}).out, "ubcommands:\n", "\n\n");
    for (const std::string_view line : split(list, '\n'))
        commands.emplace(split(trim(line), ' ')[0]);
    return commands;
}

/// "  -o,--output FILE   help" gives "-o" and "--output FILE".
NameSet options_in_help(const std::string& command) {
    NameSet options;
    const std::string help = run_nancast({command, "--help"}).out;
    for (const std::string_view line : split(help, '\n')) {
        if (!line.starts_with("  -")) continue;
        std::string option(line.substr(2, line.find("  ", 2) - 2));
        if (option.ends_with(" ...")) option.resize(option.size() - 4);
        if (option[1] != '-') options.insert(option.substr(0, 2));
        options.insert(option.substr(option.find("--")));
    }
    return options;
}

TEST(Reference, HasExactlyTheCommandsAndOptionsOfHelp) {
    EXPECT_EQ(first_cells(reference(), "[`"), commands_in_help());
    for (const std::string& command : commands_in_help()) {
        std::string text = section(command) + section("Every command");
        if (text.find("(#shared-options)") != std::string::npos) text += section("Shared options");
        if (text.find("(#options-for-a-program)") != std::string::npos)
            text += section("Options for a program");
        EXPECT_EQ(first_cells(text, "`-"), options_in_help(command)) << command;
    }
}

void expect_fields_in(const std::string& text, const nlohmann::json& json) {
    if (!json.is_structured()) return;
    for (const auto& item : json.items()) {
        const bool named = text.find('`' + item.key() + '`') != std::string::npos ||
                           text.find('"' + item.key() + '"') != std::string::npos;
        EXPECT_TRUE(json.is_array() || named) << item.key();
        expect_fields_in(text, item.value());
    }
}

TEST(Reference, NamesEveryJsonField) {
    const Workshop shop;
    shop.check("", {"--list"});
    const std::string example = "--example=schrodinger", size = "--size=16x12";
    // A command, and the page to which its section leaves the rest.
    const std::vector<std::pair<std::vector<std::string>, std::string>> runs{
        {{"test", shop / "s.toml"}, ""},
        {{"info", "--example=zero-normal"}, "meshes.md"},
        {{"examples"}, ""},
        {{"render", example, size, "--show=origin", "-o", shop / "a.png"}, ""},
        {{"explain", example, size, "--pixel=8,4", "--against=debug", "--repro", shop / "a.cu"},
         "explain.md"},
        {{"explain", "--example=zero-normal", "--size=64x48"}, "explain.md"},
        {{"compare", "--example=fused-root", size, "--variants=strict"}, "variants.md"},
        {{"doctor"}, "kernels.md"}};
    for (const auto& run : runs) {
        std::vector<std::string> words = run.first;
        words.emplace_back("--json");
        SCOPED_TRACE(join(words, " "));
        const Outcome outcome = run_nancast(words);
        if (outcome.err.find("NVRTC, which") != std::string::npos) GTEST_SKIP() << outcome.err;
        const std::string page =
            run.second.empty() ? "" : read_file(source_path("docs/" + run.second));
        expect_fields_in(section(words[0]) + section("Shared options") + page,
                         nlohmann::json::parse(outcome.out));
    }
}

}  // namespace
}  // namespace nancast::test
