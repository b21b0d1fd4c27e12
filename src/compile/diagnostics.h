// The compiler's log, taken apart.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nancast {

struct Diagnostic {
    static constexpr int used_before_set = 549;

    bool is_error = false;
    std::string file;  ///< Empty if the compiler named none.
    int line = 0;
    int number = 0;       ///< 549 for "warning #549-D"; 0 if it has none.
    std::string message;  ///< One line.
    std::string excerpt;  ///< The lines that follow it: the source, a caret, candidates.

    /// "mine.cu:14: warning: ...", then the excerpt, with no newline at the end.
    std::string text() const;
};

std::vector<Diagnostic> parse_diagnostics(std::string_view log);

}  // namespace nancast
