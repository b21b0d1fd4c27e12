// PTX's constant expressions, which have C's operators on 64-bit integers and doubles.
#pragma once

#include "ptx/parser/tokens.h"

namespace nancast::ptx {

bool starts_constant(const Tokens& tokens);

/// Evaluates one, and gives an immediate.
Operand parse_constant(Tokens& tokens);

/// The `+4`, `+-4` or `-2*8` after a name; 0 if there is none.
int64_t parse_offset(Tokens& tokens);

}  // namespace nancast::ptx
