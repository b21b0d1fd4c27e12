#pragma once

#include "ptx/module.h"

namespace nancast::ptx {

/// A cursor over PTX's words, numbers, strings and punctuation. A name or a mnemonic keeps its
/// inner dots, but each directive is a token of its own: `.reg.b32` is two.
class Tokens {
public:
    explicit Tokens(std::string_view text);

    bool at_end() const { return position_ >= tokens_.size(); }

    /// Empty past the end.
    std::string_view peek(size_t ahead = 0) const;
    bool is_number(size_t ahead = 0) const;
    bool is_name(size_t ahead = 0) const;
    bool is_directive() const { return peek().starts_with('.') && !is_number(); }

    size_t position() const { return position_; }
    void rewind(size_t position) { position_ = position; }

    std::string_view take();
    bool accept(std::string_view token);
    void expect(std::string_view token);

    std::string_view name();
    std::string quoted();

    /// One literal, without a sign. A whole number's `literal` is s64 or u64.
    Operand number();
    uint32_t small_integer();

    /// Takes what comes before the first of the `ends` that is outside all brackets.
    std::string text_before(std::string_view ends);

    [[noreturn]] void reject(std::string_view reason) const;

private:
    [[noreturn]] void expected(std::string_view what) const;

    std::string_view text_;
    std::vector<std::string_view> tokens_;
    size_t position_ = 0;
};

}  // namespace nancast::ptx
