#pragma once

#include <string>
#include <unordered_map>
#include <unordered_set>

#include "ptx/parser/data.h"

namespace nancast::ptx {

using Symbols = std::unordered_map<std::string, Operand>;

/// What each name means at the point of a function that is being read. Whatever is declared is
/// added to the function, under a name that stays unique once the scopes are flattened.
class Scopes {
public:
    Scopes(const Tokens& tokens, Module& module, Function& function, const Symbols& module_symbols)
        : tokens_(tokens), module_(module), function_(function), module_symbols_(module_symbols) {}

    void open();
    void close() { scopes_.pop_back(); }

    std::string unique(std::string_view name);
    void declare(std::string_view name, const Operand& operand);

    /// Each gives the operand, and leaves it to the caller to declare.
    Operand add_variable(Variable variable);
    Operand add_register(std::string_view name, Type type, uint32_t elements);

    /// For `.reg .f32 %f<43>`. Its registers are made when they are first named.
    void declare_range(std::string_view stem, Type type, uint32_t elements, uint32_t count);

    /// Fails if it isn't declared. A name with a selector, such as `%r1.b0`, is an opaque operand.
    Operand look_up(std::string_view name);

    /// An operand that only prints as `text`.
    Operand piece(std::string_view text);

private:
    struct Range {
        Type type;
        uint32_t elements, count;
    };

    struct Scope {
        Symbols symbols;
        std::unordered_map<std::string_view, Range> ranges;
    };

    const Operand* find(std::string_view name);

    const Tokens& tokens_;
    Module& module_;
    Function& function_;
    const Symbols& module_symbols_;
    std::vector<Scope> scopes_{1};  ///< The first has the parameters, and the second is the body.
    std::unordered_set<std::string> names_;
    uint32_t renamed_ = 0;
    uint32_t inner_scopes_ = 0;
};

}  // namespace nancast::ptx
