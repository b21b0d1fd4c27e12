// One block of a captured launch, as a program of its own.
#pragma once

#include "programdebug/debugged_program.h"

namespace nancast::program {

struct BlockReproducer {
    std::string source;
    /// Why it won't compile cleanly, or doesn't do what the launch did. Its heading has them too.
    std::vector<std::string> notes;
};

/// One CUDA file that needs only nvcc: the kernel's source, what the thread's block reads, and a
/// `main` that prints what the thread stores. It is built, run and checked for the thread's own
/// findings. `file_name` is for the nvcc command at its top. Fails if no such file can be made.
BlockReproducer reproduce_block(DebuggedProgram& debugged, const Thread& thread,
                                const std::string& file_name);

}  // namespace nancast::program
