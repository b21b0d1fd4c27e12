// What NVRTC is given for a job, and how to read the names that come back in line tables.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/nvrtc.h"
#include "raycast/job.h"

namespace nancast {

enum class Entry {
    plain,      ///< `frame_kernel_name`(FrameData, FrameSettings): one thread for each pixel.
    passes,     ///< kernel/passes.h; it has no user code.
    user_only,  ///< The user's functions with nothing around them: to be read, not run.
};

constexpr const char* frame_kernel_name = "nancast_frame";

/// With params=constant, the `__constant__ FrameSettings` that a launcher must fill.
constexpr const char* settings_variable_name = "nancast_settings";

/// A `__constant__ int`, at first 0. While it is, the user's printf gets a null format, and so
/// prints nothing; the call itself stays, with all that it does to the optimiser.
constexpr const char* printing_variable_name = "nancast_printing";

/// The program is `prelude`, the user's text, then `epilogue`. It builds with nvcc too, given
/// `kernel_headers()`.
struct KernelSource {
    std::string prelude;  ///< The switches, nancast's headers, and the user's -D.
    std::string epilogue;
    std::vector<std::string> flags;  ///< As both nvcc and NVRTC spell them; no arch, no -I.
};

/// `pin_scratch` stands in for scratch=volatile where the user's code can't take a volatile array.
KernelSource kernel_source(const Job& job, Entry entry, bool pin_scratch = false);

std::vector<std::string> compiler_flags(const Variant& variant);

/// Stand-ins for <cmath> and the other standard headers, which only NVRTC needs.
const std::vector<cuda::SourceFile>& standard_headers();

/// The names under which NVRTC gets the prelude, and a program with no user's file.
constexpr const char* prelude_file_name = "nancast/prelude.h";
constexpr const char* built_in_file_name = "nancast/built_in.cu";

/// <nancast/kernel.h> and all else of nancast's that a kernel includes, named as in an #include.
const std::vector<cuda::SourceFile>& kernel_headers();

enum class FileOwner {
    user,
    nancast,  ///< The built-in kernel, and the Vec3 helpers.
    math,     ///< The wrapper of a math function: a call is one operation.
    toolkit,  ///< The CUDA Toolkit's headers.
};

/// `file` is a name from a line table or a Diagnostic. There the user's file is UserKernel::name,
/// and nancast's own are named as in `kernel_headers()`.
FileOwner owner_of_file(std::string_view file);

/// The text of any file in a line table, from memory or from disk.
std::optional<std::string> text_of_file(const Job& job, std::string_view file);

/// "powf" for a math function's name, mangled or not; else empty. It is the inlined function of
/// a FileOwner::math line, or under -G the function called.
std::string math_function_name(std::string_view function);

}  // namespace nancast
