// NVIDIA's run-time compiler, opened on first use. Needs neither a GPU nor the CUDA headers.
#pragma once

#include <string>
#include <vector>

#include "base/file.h"

namespace nancast::cuda {

struct SourceFile {
    std::string name;  ///< For a header, exactly as an #include names it.
    std::string text;
};

struct NvrtcInput {
    SourceFile source;
    std::vector<SourceFile> headers;
    std::vector<std::string> options;
};

struct NvrtcOutput {
    bool compiled = false;
    std::string log;
    std::string ptx;
    std::string cubin;  ///< Empty for a `compute_NN` architecture.
};

/// Takes the first library that can compile for a card, such as 86, and the driver of a CUDA
/// release, such as 12040. Fails with the remedy if none can. A process keeps to one library: if
/// another function here was called earlier, it has taken the first of all.
void choose_nvrtc(int driver, int arch);

/// Whether the library can be found. Without it, the rest fail with ErrorKind::device.
bool has_nvrtc();

Path nvrtc_path();

/// The headers of the toolkit that the library belongs to; none if it came alone.
std::vector<Path> toolkit_include_folders();

/// The same for every copy of a library, and for no other. Asking for it doesn't load the library.
std::string nvrtc_identity();

/// 13000 for NVRTC 13.0, whose version is "13.0".
int nvrtc_release();
std::string nvrtc_version();

/// 75, 80, ...
std::vector<int> nvrtc_architectures();

/// A compile error is in the output, not thrown. Safe from any thread.
NvrtcOutput run_nvrtc(const NvrtcInput& input);

}  // namespace nancast::cuda
