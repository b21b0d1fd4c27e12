#include "diagnose/replay/source_text.h"

#include <algorithm>

#include "base/text.h"

namespace nancast {
namespace {

bool continues(std::string_view statement) {
    const auto unclosed = [&](char open, char close) {
        return std::ranges::count(statement, open) > std::ranges::count(statement, close);
    };
    return !statement.empty() &&
           (unclosed('(', ')') || statement.find_last_of(",+-*/=?:&|") == statement.size() - 1);
}

}  // namespace

std::string_view without_comment(std::string_view line) {
    return trim(line.substr(0, line.find("//")));
}

CodeLine SourceText::line(const std::string& file, uint32_t number) {
    const auto [found, is_new] = files_.try_emplace(file);
    std::vector<std::string>& lines = found->second;
    if (is_new) {
        const std::string text = source_.text_of(file).value_or("");
        for (const std::string_view line : split(text, '\n')) lines.emplace_back(trim(line));
    }
    CodeLine result{file, number, "", "", source_.owner_of(file) == FileOwner::user};
    if (number == 0 || number > lines.size()) return result;
    result.text = lines[number - 1];
    constexpr size_t most_lines = 5;
    for (size_t next = number; next < std::min(lines.size(), number - 1 + most_lines) &&
                               continues(without_comment(result.text));
         ++next) {
        result.text = std::string(without_comment(result.text)) + " " + lines[next];
    }
    return result;
}

}  // namespace nancast
