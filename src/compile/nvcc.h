// Finding and running nvcc, which builds programs, kernels with host code, and reproducers.
#pragma once

#include <string>
#include <vector>

#include "base/file.h"

namespace nancast {

/// Each nvcc on this machine, the one to use first: those on the PATH, then those of the usual
/// toolkits. NANCAST_NVCC takes the place of the search.
std::vector<Path> find_nvccs();

/// The folder that holds an nvcc's bin folder.
Path toolkit_of(const Path& nvcc);

/// The folder of an nvcc's libcudart.so; empty if its toolkit has none.
Path runtime_folder(const Path& nvcc);

/// Where line tables say that the math wrappers are. It is on no disk.
constexpr const char* math_wrapper_folder = "/nancast/compat";

/// The folders whose headers are not the user's: the toolkit's, the system's, Python packages', and
/// those of GLM and Eigen wherever they lie.
std::vector<Path> library_folders();

/// This and the rest fail with ErrorKind::device if there is no nvcc, and say how to get it.
Path nvcc_path();

/// Changes with nvcc's version, and with the variables that it and its host compiler read.
std::string nvcc_identity();

/// Whether its help lists the option, which older releases may lack.
bool nvcc_has_option(std::string_view option);

/// The flags that nvcc takes from NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS.
std::vector<std::string> nvcc_environment_flags();

struct NvccRun {
    bool succeeded = false;
    std::string output;
    std::string log;  ///< Its standard error, which has the diagnostics.
};

/// Runs in `folder`, if one is given. A compile error is in the result. Safe from any thread.
NvccRun run_nvcc(const std::vector<std::string>& arguments, const Path& folder = {});

}  // namespace nancast
