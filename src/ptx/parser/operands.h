#pragma once

#include "ptx/parser/scopes.h"

namespace nancast::ptx {

/// Reads up to the `,` or `;` after it. A form that Operand has no kind for is kept as opaque.
Operand parse_operand(Tokens& tokens, Scopes& scopes);

/// Reads `(a, b)`, as a call has.
Operand parse_operand_list(Tokens& tokens, Scopes& scopes);

}  // namespace nancast::ptx
