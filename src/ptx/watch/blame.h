// The suspect's number in a NaN's payload. A float and the high word of a double hold it alike.
#pragma once

#include <span>

#include "ptx/watch/patcher.h"

namespace nancast::ptx {

/// A register or a literal, of a real type.
struct RealOperand {
    Operand operand;
    Type type;
};

/// The registers among an instruction's real sources, each once, and its NaN literals.
std::vector<RealOperand> possible_nans(const Instruction& instruction);

/// Calls `emit` for each output that the instruction has and that may be NaN or Inf. `emit` runs
/// after the instruction, and only where the value really was an output.
void for_each_output(Patcher& patcher, const Instruction& instruction,
                     const std::function<void(const RealOperand&)>& emit);

/// Sets `patcher.flag`. `values` has at least one, and all are of one type.
void test_for_nan(Patcher& patcher, std::span<const RealOperand> values);

/// Puts the lowest suspect that any of `values` carries in `patcher.word`, if one carries any.
void read_blame(Patcher& patcher, std::span<const RealOperand> values);

/// Gives a NaN the suspect in `patcher.word`, and keeps its sign.
void write_blame(Patcher& patcher, const RealOperand& nan);

/// The NaN that carries `suspect`.
Operand blamed_literal(uint64_t suspect, Type type);

}  // namespace nancast::ptx
