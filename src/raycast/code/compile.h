// From a job to the code that runs it.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "compile/diagnostics.h"
#include "raycast/code/kernel_source.h"
#include "raycast/job.h"

namespace nancast {

/// The cubin takes about as long again as the PTX, and only the GPU needs it.
enum class Stage { ptx, cubin };

struct CompiledKernel {
    std::string key;  ///< Equal keys mean equal PTX.
    std::string ptx;
    std::string cubin;  ///< May be empty at Stage::ptx.
    KernelSource source;
    std::vector<Diagnostic> warnings;
    std::vector<std::string> notes;  ///< What else the user should hear, a sentence each.
    bool user_shade = false;
    bool user_intersect = false;
    std::vector<Path> included_files;  ///< Those on disk that the user's file may include.
    bool from_disk_cache = false;
};

/// Fails with the compiler's errors. Safe from any thread, and cheap when repeated. The user's
/// includes are read once for each UserKernel object: make a new one to see a change in them.
std::shared_ptr<const CompiledKernel> compile_kernel(const Job& job, Entry entry = Entry::plain,
                                                     Stage stage = Stage::cubin);

}  // namespace nancast
