// What the pass for unwritten values and replay must agree on.
#pragma once

#include "ptx/debug/debug_info.h"
#include "ptx/watch/context.h"

namespace nancast::ptx {

/// A register named so, then a variable's name, stands for a scalar that is never written.
constexpr std::string_view unset_stem = "%unset_";

/// The registers that an instruction of the function's body does more with than copy.
std::vector<uint32_t> registers_used(const Function& function, const Instruction& instruction);

/// The variable whose address the instruction takes, or null.
const Declaration* addressed_variable(const Function& function, const Instruction& instruction,
                                      const DebugInfo& debug);

}  // namespace nancast::ptx
