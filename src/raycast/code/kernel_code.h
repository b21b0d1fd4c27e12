// From a job to the code that renders it.
#pragma once

#include "compile/code.h"
#include "raycast/job.h"

namespace nancast {

enum class Entry {
    plain,      ///< `frame_kernel_name`(FrameData, FrameSettings): one thread for each pixel.
    passes,     ///< kernel/passes.h; it has no user code.
    library,    ///< kernel/library.h: for a -G build to be linked with.
    user_only,  ///< The user's functions with nothing around them: to be read, not run.
};

constexpr const char* frame_kernel_name = "nancast_frame";

/// <nancast/kernel.h> and all else of the ray caster's that a kernel includes.
std::span<const cuda::SourceFile> kernel_headers();

/// It builds with nvcc too, given its headers. `pin_scratch` stands in for scratch=volatile where
/// the user's code can't take a volatile array.
Source kernel_source(const Job& job, Entry entry, bool pin_scratch = false);

struct KernelCode : Code {
    std::vector<std::string> notes{};  ///< What else the user should hear, a sentence each.
    bool user_shade = false;
    bool user_shade_ray = false;  ///< Never with `user_shade`.
    bool user_intersect = false;
};

/// Fails with the compiler's errors, or if the user's file has no function in a usable form.
/// Safe from any thread, and cheap when repeated. The user's includes are read once for each
/// UserKernel object: make a new one to see a change in them.
std::shared_ptr<const KernelCode> compile_kernel(const Job& job, Entry entry = Entry::plain,
                                                 Stage stage = Stage::cubin);

/// The Entry::library that suits a job.
std::shared_ptr<const KernelCode> compile_library(const Job& job);

}  // namespace nancast
