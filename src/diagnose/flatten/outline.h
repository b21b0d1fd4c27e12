// A user's C++ text, cut into its directives and its declarations at namespace scope. No macro is
// expanded, so this is a guess, and what is made of it must be tried with the compiler.
#pragma once

#include <set>

#include "diagnose/flatten/tokens.h"

namespace nancast {

struct SourcePiece {
    enum class Kind {
        scope,      ///< All the directives of one #if, or the opening and the end of a namespace.
        macro,      ///< A #define or an #undef.
        directive,  ///< Any other.
        function,
        other,  ///< A type, a variable, or a macro that stands for declarations.
    };

    Kind kind = Kind::other;
    std::vector<size_t> tokens{};
    std::set<size_t> scopes{};           ///< The pieces that any of its tokens lie in.
    std::set<std::string_view> names{};  ///< What it declares: "operator" for any operator.
    std::string_view owner{};            ///< The X of a function `X::f`.
    std::set<std::string_view> head{};   ///< The words before any body.
    size_t body = 0;                     ///< The token that opens a function's; 0 if it has none.
};

struct SourceOutline {
    explicit SourceOutline(std::string_view text);

    std::string_view source;
    std::vector<SourceToken> tokens;
    std::vector<SourcePiece> pieces;
};

}  // namespace nancast
