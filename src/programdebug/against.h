#pragma once

#include "programdebug/debugged_program.h"

namespace nancast::program {

/// Runs the thread's block in the emulator as each of the two variants compiles it, both on the
/// memory that the program's own run captured.
Divergence thread_divergence(DebuggedProgram& debugged, const Thread& thread, const Variant& other);

}  // namespace nancast::program
