#pragma once

#include "ptx/debug/debug_info.h"
#include "ptx/watch/context.h"

namespace nancast::ptx {

/// What the passes and replay need to know of a module.
struct Preparation {
    Preparation() = default;
    /// Also makes the module ready for them. It must be contracted, and computes the same
    /// afterwards.
    Preparation(Module& module, const Conventions& conventions);

    DebugInfo debug;
    Contexts contexts;
};

}  // namespace nancast::ptx
