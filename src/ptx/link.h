#pragma once

#include <string_view>
#include <vector>

#include "ptx/module.h"

namespace nancast::ptx {

/// Joins the units of a program that was built with -rdc. A symbol that no unit defines stays a
/// declaration, and one that two define fails unless it is weak. A name that is private to a unit
/// and taken by another gets a suffix. The result is a -G module only if every unit is one.
Module link(std::vector<Module> units);

/// A symbol's name without the suffix that `link` may have given it.
std::string_view name_before_linking(std::string_view name);

}  // namespace nancast::ptx
