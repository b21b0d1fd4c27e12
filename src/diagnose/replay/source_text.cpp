#include "diagnose/replay/source_text.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace nancast {
namespace {

std::string_view without_comment(std::string_view line) {
    return trim(line.substr(0, line.find("//")));
}

bool continues(std::string_view statement) {
    const auto unclosed = [&](char open, char close) {
        return std::ranges::count(statement, open) > std::ranges::count(statement, close);
    };
    return !statement.empty() &&
           (unclosed('(', ')') || statement.find_last_of(",+-*/=?:&|") == statement.size() - 1);
}

std::vector<std::string> words_of(std::string_view code) {
    std::vector<std::string> words(1);
    for (const char c : code) {
        if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_') {
            words.back() += c;
        } else if (!words.back().empty()) {
            words.emplace_back();
        }
    }
    return words;
}

}  // namespace

CodeLine SourceText::line(const std::string& file, uint32_t number) {
    const auto [found, is_new] = files_.try_emplace(file);
    std::vector<std::string>& lines = found->second;
    if (is_new) {
        const std::string text = text_of_file(job_, file).value_or("");
        for (const std::string_view line : split(text, '\n')) lines.emplace_back(trim(line));
    }
    CodeLine result{file, number, "", "", owner_of_file(file) == FileOwner::user};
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

bool computes_with(const CodeLine& line, const std::string& variable) {
    const std::string_view code = without_comment(line.text);
    return code.find_first_of("+-*/") != code.npos &&
           std::ranges::count(words_of(code), variable) > 0;
}

std::string unset_variable(const CompiledKernel& compiled, const CodeLine& line) {
    const std::vector<std::string> words = words_of(without_comment(line.text));
    std::string earlier;
    for (const Diagnostic& warning : compiled.warnings) {
        const std::vector<std::string_view> pieces = split(warning.message, '"');
        if (warning.number != Diagnostic::used_before_set || pieces.size() < 3 ||
            Path(warning.file).filename() != Path(line.file).filename()) {
            continue;
        }
        if (std::ranges::count(words, pieces[1]) > 0) return std::string(pieces[1]);
        if (warning.line <= static_cast<int>(line.line)) earlier = pieces[1];
    }
    const auto asks_for_nan = [](const std::string& word) {
        const std::string lower = to_lower(word);
        return lower.ends_with("nan") || lower.ends_with("nanf") || lower.ends_with("as_float");
    };
    return std::ranges::any_of(words, asks_for_nan) ? "" : earlier;
}

}  // namespace nancast
