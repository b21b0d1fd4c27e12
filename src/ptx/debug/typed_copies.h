#pragma once

#include "ptx/debug/debug_info.h"

namespace nancast::ptx {

/// Under -G, a `float4` or a padded struct is copied as integers, in which no pass would see a NaN.
/// This gives those loads and stores the type f32, where the source's types say that they move
/// floats. The module computes the same afterwards.
void type_copies(Module& module, const DebugInfo& debug);

}  // namespace nancast::ptx
