#pragma once

#include "ptx/parser/scopes.h"

namespace nancast::ptx {

/// Reads from `{` to `}` into a function whose signature is set, and adds the locations and special
/// registers that it names to the module. `in_registers` is what `parse_signature` returned.
void parse_body(Tokens& tokens, Module& module, Function& function,
                const std::vector<uint32_t>& in_registers, const Symbols& module_symbols);

}  // namespace nancast::ptx
