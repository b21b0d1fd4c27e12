// The part of a user's program that a kernel needs.
#pragma once

#include <string>

#include "diagnose/flatten/outline.h"

namespace nancast {

/// The definitions of `__global__` functions, however a macro may spell that word.
std::vector<const SourcePiece*> kernels_in(const SourceOutline& outline);

/// The declarations and macros that the names in `roots` lead to, as they were written and with
/// their comments. Overloads stay or go together, and `main` always goes.
std::string excerpt(const SourceOutline& outline, const std::set<std::string_view>& roots);

/// All but `main`, for a text whose macros hide what needs what.
std::string without_main(const SourceOutline& outline);

}  // namespace nancast
