// Lines for code that was built without any, since only an instruction with a line is watched.
#pragma once

#include <map>

#include "ptx/module.h"

namespace nancast::ptx {

/// Makes each such function a file of its own, with an instruction on each line. Gives their texts
/// by name.
std::map<std::string, std::string> add_listings(Module& module);

bool is_listing(std::string_view file);

}  // namespace nancast::ptx
