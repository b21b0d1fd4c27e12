#pragma once

#include <cstdint>
#include <string_view>

#include "raycast/scene/formats/draft.h"

namespace nancast {

/// Words and numbers from lines that end in LF, CRLF or CR, the same in every locale.
class TextScanner {
public:
    /// `wavefront` adds # comments, and lines continued by a backslash.
    enum class Syntax { plain, wavefront };

    TextScanner(std::string_view text, Syntax syntax, MeshDraft& draft, uint32_t file = 0)
        : text_(text), syntax_(syntax), draft_(draft), file_(file) {}

    /// The next word of this line; empty at its end.
    std::string_view word();
    /// The next word of this or a later line; empty at the end of the text.
    std::string_view next_word();
    /// What is left of this line, trimmed, as it stands.
    std::string_view rest_of_line();

    /// Takes every spelling of NaN and Inf, and decimal commas in a file with no decimal points.
    double to_number(std::string_view word);
    int64_t to_integer(std::string_view word);

    Place place() const { return {Place::Unit::line, line_, file_}; }
    size_t offset() const { return at_; }

    /// Throws a `Truncation` if the fault is in the file's last line and that has no line end.
    template <class... Args>
    [[noreturn]] void refuse(fmt::format_string<Args...> cause, Args&&... args) const {
        refuse_text(fmt::format(cause, std::forward<Args>(args)...));
    }
    [[noreturn]] void truncated(std::string_view where) const;

private:
    [[noreturn]] void refuse_text(std::string_view cause) const;
    void pass_line_end();
    bool continues_line() const;
    bool starts_comment() const;
    double to_odd_number(std::string_view word);

    std::string_view text_;
    Syntax syntax_;
    MeshDraft& draft_;
    uint32_t file_;
    size_t at_ = 0;
    uint64_t line_ = 1;
    bool saw_point_ = false;
    bool saw_comma_ = false;
};

/// `keyword` is in lower case; `word` may be in any.
bool is_keyword(std::string_view word, std::string_view keyword);

}  // namespace nancast
