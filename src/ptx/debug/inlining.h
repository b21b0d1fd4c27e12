#pragma once

#include <functional>
#include <set>

#include "ptx/module.h"

namespace nancast::ptx {

/// `inline_calls` passes each argument in a register whose name is this and the argument's number.
constexpr std::string_view argument_stem = "%argument";
/// Likewise for the result.
constexpr std::string_view result_stem = "%result";

/// Inlines each call to a function that `is_library`, unless it takes a parameter's address. Under
/// -G even `fmaxf` is a call, and a pass must know its caller to tell whether it hides a user's
/// NaN. Inlined code with no location gets one in file 0.
void inline_calls(Module& module, const std::function<bool(const Function&)>& is_library);

/// The functions that `kernel` may reach, and the module's variables that those name.
std::set<std::string> names_used_by(const Module& module, std::string_view kernel);

/// Empties every function that `kernel` can't reach, including the other kernels.
void keep_only(Module& module, std::string_view kernel);

/// How many instructions the function would have with every call inlined. The module must not
/// recurse.
uint64_t inlined_size(const Module& module, std::string_view function);

/// Whether a function may call itself, however indirectly. Any call through a pointer may.
bool may_recurse(const Module& module);

}  // namespace nancast::ptx
