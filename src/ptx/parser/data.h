#pragma once

#include "ptx/module.h"
#include "ptx/parser/tokens.h"

namespace nancast::ptx {

/// From the state space to the end of the initialiser.
Variable parse_variable(Tokens& tokens);

/// What follows `.section`.
Section parse_section(Tokens& tokens);

/// An immediate's bits as an operand of that type: float literals of the other width convert.
uint64_t literal_bits(const Operand& immediate, Type type);

}  // namespace nancast::ptx
