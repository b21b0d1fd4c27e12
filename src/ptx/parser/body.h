#pragma once

#include <string>
#include <unordered_map>

#include "ptx/module.h"
#include "ptx/parser/tokens.h"

namespace nancast::ptx {

/// Reads from `{` to `}` into a function whose parameters are set, and adds the locations and
/// special registers that it names to the module.
void parse_body(Tokens& tokens, Module& module, Function& function,
                const std::unordered_map<std::string, Operand>& module_symbols);

}  // namespace nancast::ptx
