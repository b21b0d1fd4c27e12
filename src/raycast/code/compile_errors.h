// Why a kernel can't be run, in terms of the user's own files.
#pragma once

#include "raycast/code/compile.h"

namespace nancast {

[[noreturn]] void fail_to_compile(const Job& job, const std::string& log);

/// Reads which functions the user defined from the PTX. Fails if there are none, if one has the
/// wrong signature, or if the code calls a function that has no body.
void check_user_functions(const Job& job, CompiledKernel& compiled);

}  // namespace nancast
