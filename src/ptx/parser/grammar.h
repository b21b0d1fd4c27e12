// The rules of PTX's grammar that make up a module. Each reads its tokens, or rejects them.
#pragma once

#include "ptx/parser/scopes.h"

namespace nancast::ptx {

bool starts_constant(const Tokens& tokens);

/// Evaluates an expression with C's operators on 64-bit integers and doubles, to an immediate.
Operand parse_constant(Tokens& tokens);

/// The `+4`, `+-4` or `-2*8` after a name; 0 if there is none.
int64_t parse_offset(Tokens& tokens);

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

/// Reads up to the `,` or `;` after it. A form that Operand has no kind for is kept as opaque.
Operand parse_operand(Tokens& tokens, Scopes& scopes);

/// Reads `(a, b)`, as a call has.
Operand parse_operand_list(Tokens& tokens, Scopes& scopes);

/// Reads from `{` to `}` into a function whose signature is set, and adds the locations and special
/// registers that it names to the module. `in_registers` is what `parse_signature` returned.
void parse_body(Tokens& tokens, Module& module, Function& function,
                const std::vector<uint32_t>& in_registers, const Symbols& module_symbols);

}  // namespace nancast::ptx
