// What a command tells the user about their kernel, beside its result.
#pragma once

#include <string>
#include <vector>

#include "compile/diagnostics.h"
#include "raycast/job.h"

namespace nancast {

struct KernelReport {
    std::vector<std::string> functions;  ///< Those of the user's that run, such as "shade".
    Compiler compiler = Compiler::nvrtc;
    std::vector<Diagnostic> warnings;

    /// A sentence each: whose functions run, which variables nothing sets, and which switches leave
    /// the user's code as it was.
    std::vector<std::string> notes;
};

/// Fails as `compile_kernel` does. Call it after `Device::prepare`, whose compilation it shares.
/// For the built-in kernel it compiles nothing.
KernelReport report_on_kernel(const Job& job);

/// Whether the user's functions compile to the same instructions under `other` as under the job's
/// own variant. The job must have a kernel.
bool leaves_user_code_alone(const Job& job, const Variant& other);

}  // namespace nancast
