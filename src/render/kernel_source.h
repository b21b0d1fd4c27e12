// What NVRTC is given for a job, and how to read the names that come back in line tables.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cuda/nvrtc.h"
#include "render/job.h"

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

struct KernelSource {
    /// Defines the switches, then includes `kernel_headers()` and the user's file. It builds with
    /// nvcc too, given the installed headers.
    std::string text;

    /// The variant's flags, as both nvcc and NVRTC spell them.
    std::vector<std::string> flags;
};

/// `pin_scratch` stands in for scratch=volatile where the user's code can't take a volatile array.
KernelSource kernel_source(const Job& job, Entry entry, bool pin_scratch = false);

std::vector<std::string> compiler_flags(const Variant& variant);

/// <nancast/kernel.h> and all else of nancast's that a kernel includes, named as in an #include.
const std::vector<cuda::SourceFile>& kernel_headers();

enum class FileOwner {
    user,
    nancast,  ///< The built-in kernel, and the Vec3 helpers.
    math,     ///< The wrapper of a math function: a call is one operation.
    toolkit,  ///< NVRTC's own header.
};

/// `file` is a name from a line table or a Diagnostic.
FileOwner owner_of_file(std::string_view file);

/// The name to show: for the user's file, UserKernel::name.
std::string shown_file_name(const Job& job, std::string_view file);

/// The text of any file in a line table, from memory or from disk.
std::optional<std::string> text_of_file(const Job& job, std::string_view file);

/// "powf" for the function, mangled or not, that wraps it; else empty.
std::string math_function_name(std::string_view function);

}  // namespace nancast
