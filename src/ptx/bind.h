// Makes a second copy of a program's code work on the first one's memory.
#pragma once

#include <set>

#include "ptx/module.h"

namespace nancast::ptx {

/// What a module's symbols stood for where it really ran, by their names.
struct Bindings {
    std::map<std::string, uint64_t> variables;  ///< The addresses of global ones.
    std::map<std::string, uint64_t> functions;  ///< The values of pointers to them.
};

/// Indices into `Module::functions`.
std::set<uint32_t> functions_addressed_in_code(const Module& module);

/// Whether the name is the compiler's own, such as that of a string literal. Another build of the
/// same source may give it to something else.
bool is_generated_name(std::string_view name);

/// Puts those values in place of the symbols, and makes each call through one of those pointers a
/// direct call. Without that, an object's vtable would lead out of this copy of the code.
/// A function whose address the code takes gets a value of this copy's own, if it is given none.
void bind(Module& module, Bindings bindings);

}  // namespace nancast::ptx
