#include "compile/diagnostics.h"

#include <fmt/core.h>

#include <charconv>
#include <optional>

#include "base/text.h"
#include "compile/identifiers.h"

namespace nancast {
namespace {

int leading_number(std::string_view text) {
    int number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number);
    return number;
}

/// "warning #549-D: variable ...", or "error   : ..." from ptxas.
std::optional<Diagnostic> parse_verdict(std::string_view text) {
    for (const std::string_view severity :
         {"error", "catastrophic error", "fatal", "internal error", "warning"}) {
        const size_t colon = text.find(": ");
        if (!text.starts_with(severity) || colon == text.npos) continue;
        const std::string_view tag = trim(text.substr(severity.size(), colon - severity.size()));
        if (!tag.empty() && tag[0] != '#') continue;
        Diagnostic found;
        found.is_error = severity != "warning";
        found.number = tag.empty() ? 0 : leading_number(tag.substr(1));
        found.message = text.substr(colon + 2);
        return found;
    }
    return std::nullopt;
}

/// "mine.cu(14): VERDICT", "At end of source: VERDICT", "ptxas VERDICT", or the verdict alone.
std::optional<Diagnostic> parse_heading(std::string_view line) {
    if (line.starts_with("  ")) return std::nullopt;
    for (size_t end = line.find("): "); end != line.npos; end = line.find("): ", end + 1)) {
        const size_t open = line.rfind('(', end);
        std::optional<Diagnostic> found = parse_verdict(line.substr(end + 3));
        if (open == line.npos || !found) continue;
        found->file = line.substr(0, open);
        found->line = leading_number(line.substr(open + 1));
        return found;
    }
    for (const std::string_view speaker : {"At end of source: ", "ptxas ", "nvrtc: ", ""}) {
        if (!line.starts_with(speaker)) continue;
        if (auto found = parse_verdict(line.substr(speaker.size()))) return found;
    }
    return std::nullopt;
}

}  // namespace

std::string Diagnostic::text() const {
    const std::string place = file.empty() ? "" : fmt::format("{}:{}: ", file, line);
    const std::string tag = number == 0 ? "" : fmt::format(" [{}-D]", number);
    return fmt::format("{}{}: {}{}{}{}", place, is_error ? "error" : "warning", message, tag,
                       excerpt.empty() ? "" : "\n", excerpt);
}

std::vector<Diagnostic> parse_diagnostics(std::string_view log) {
    const std::string text = replace_all(log, "nancast_pow", "pow");
    std::vector<Diagnostic> all;
    bool in_excerpt = false;
    for (const std::string_view line : split(text, '\n')) {
        if (std::optional<Diagnostic> found = parse_heading(line)) {
            all.push_back(std::move(*found));
            in_excerpt = true;
        } else if (line.empty()) {
            in_excerpt = false;
        } else if (in_excerpt) {
            std::string& excerpt = all.back().excerpt;
            excerpt.append(excerpt.empty() ? "" : "\n").append(line);
        }
    }
    return all;
}

}  // namespace nancast
