#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/module.h"

namespace nancast::ptx {

/// A cursor over PTX's words, numbers, strings and punctuation. A word keeps its inner dots.
class Tokens {
public:
    explicit Tokens(std::string_view text);

    bool at_end() const { return position_ >= tokens_.size(); }

    /// Empty past the end.
    std::string_view peek(size_t ahead = 0) const;
    bool next_is_number() const;
    bool next_is_name() const;

    std::string_view take();
    bool accept(std::string_view token);
    void expect(std::string_view token);

    std::string_view name();
    std::string quoted();
    Operand number();
    uint64_t integer();
    uint32_t small_integer();

    /// `+4`, `+-4` or `-4`; 0 if there is none.
    int64_t offset();

    [[noreturn]] void reject(std::string_view reason) const;

private:
    [[noreturn]] void expected(std::string_view what) const;

    std::string_view text_;
    std::vector<std::string_view> tokens_;
    size_t position_ = 0;
};

}  // namespace nancast::ptx
