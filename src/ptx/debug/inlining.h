#pragma once

#include <functional>

#include "ptx/module.h"

namespace nancast::ptx {

/// The name of each register that `inline_calls` passes an argument in starts so, then has the
/// argument's number.
constexpr std::string_view argument_stem = "%argument";

/// Inlines each call to a function that `is_library` and that takes and returns only scalars.
/// Under -G even `fmaxf` is a call, and whose call it is decides whether it hides a NaN. Code with
/// no location gets one in file 0.
void inline_calls(Module& module, const std::function<bool(const Function&)>& is_library);

/// Empties the functions that `kernel` can't reach, other kernels too.
void keep_only(Module& module, std::string_view kernel);

}  // namespace nancast::ptx
