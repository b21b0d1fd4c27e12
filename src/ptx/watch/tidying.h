#pragma once

#include "ptx/watch/context.h"

namespace nancast::ptx {

/// Drops the copies, jumps and labels of a -G function that do nothing. Each would cut an
/// expression in two, and so cost the watch a test.
void tidy(Function& function, const Contexts& contexts);

}  // namespace nancast::ptx
