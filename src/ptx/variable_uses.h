#pragma once

#include "ptx/module.h"

namespace nancast::ptx {

/// The global and constant variables that some function reads and none can write. One whose address
/// is stored or passed on may be written.
std::vector<std::string> variables_only_read(const Module& module);

}  // namespace nancast::ptx
