#pragma once

#include "ptx/module.h"

namespace nancast::ptx {

/// Fuses the multiplies and adds that ptxas would, into `fma.rn` at the add's place and location,
/// and marks all others `.rn`, so that neither ptxas nor a later pass changes a result. Nothing
/// is fused in a -G module. Running it again changes nothing.
void contract(Module& module);

}  // namespace nancast::ptx
