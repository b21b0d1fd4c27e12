#pragma once

#include "ptx/module.h"
#include "ptx/parser/tokens.h"

namespace nancast::ptx {

/// What the names of one declaration share: all from its state space to its type.
struct Specifiers {
    Variable variable;
    bool is_register = false;
    uint32_t elements = 1;  ///< Of a vector.
};

Specifiers parse_specifiers(Tokens& tokens);

/// One name of a declaration, with its dimensions and its initialiser.
Variable parse_declarator(Tokens& tokens, const Specifiers& specifiers);

/// Reads the declarators up to the `;`. `name<3>` stands for name0, name1 and name2.
std::vector<Variable> parse_variables(Tokens& tokens, const Specifiers& specifiers);

/// From a function's results to its directives. Returns the parameters that were declared as
/// registers, by their index in Function::variables.
std::vector<uint32_t> parse_signature(Tokens& tokens, Function& function);

/// Whether a declaration of variables comes next.
bool starts_variables(const Tokens& tokens);

/// What follows `.section`.
Section parse_section(Tokens& tokens);

/// An immediate's bits as an operand of that type: float literals of the other width convert.
uint64_t literal_bits(const Operand& immediate, Type type);

}  // namespace nancast::ptx
