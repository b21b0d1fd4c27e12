// Makes a second copy of a program's code work on the first one's memory.
#pragma once

#include "ptx/module.h"

namespace nancast::ptx {

/// What a module's symbols stood for where it really ran, by their names.
struct Bindings {
    std::map<std::string, uint64_t> variables;  ///< The addresses of global ones.
    std::map<std::string, uint64_t> functions;  ///< The values of pointers to them.
};

/// Whether the name is the compiler's own, such as that of a string literal. Another build of the
/// same source may give it to something else.
bool is_generated_name(std::string_view name);

/// Puts those values in place of the symbols, and makes each call through one of those pointers a
/// direct call. Without that, an object's vtable would lead out of this copy of the code.
void bind(Module& module, const Bindings& bindings);

}  // namespace nancast::ptx
