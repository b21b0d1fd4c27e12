#include "compile/nvcc.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/child.h"
#include "base/error.h"
#include "base/text.h"
#include "cuda/nvrtc_search.h"

namespace nancast {
namespace {

std::string nvcc_setting(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

}  // namespace

std::vector<Path> find_nvccs() {
    std::vector<Path> candidates;
    if (const Path named = nvcc_setting("NANCAST_NVCC"); !named.empty()) {
        candidates.push_back(named);
    } else {
        const std::string folders = nvcc_setting("PATH");
        for (const Path folder : split(folders, ':')) {
            if (!folder.empty()) candidates.push_back(folder / "nvcc");
        }
        for (const Path& toolkit : cuda::usual_toolkits())
            candidates.push_back(toolkit / "bin/nvcc");
    }
    std::vector<Path> found;
    for (const Path& file : candidates) {
        std::error_code error;
        // nvcc finds its toolkit from the name that it was run by, so links are resolved.
        if (is_regular_file(file, error) && access(file.c_str(), X_OK) == 0) {
            const Path real = canonical(file);
            found.push_back(real.filename() == file.filename() ? real : absolute(file));
        }
    }
    return found;
}

Path toolkit_of(const Path& nvcc) {
    return nvcc.parent_path().parent_path();
}

Path runtime_folder(const Path& nvcc) {
    for (const char* name : {"lib64", "lib"}) {
        std::error_code error;
        if (exists(toolkit_of(nvcc) / name / "libcudart.so", error)) return toolkit_of(nvcc) / name;
    }
    return {};
}

std::vector<Path> library_folders() {
    std::vector<Path> folders{math_wrapper_folder,
                              "/usr/include",
                              "/usr/local/include",
                              "/usr/lib/gcc",
                              "/usr/lib/nvidia-cuda-toolkit",
                              "glm/detail",
                              "glm/ext",
                              "glm/gtc",
                              "glm/gtx",
                              "Eigen/src",
                              "torch/include",
                              "cupy/_core/include",
                              "cupy/.data",
                              "triton/language",
                              "site-packages/nvidia",
                              "dist-packages/nvidia"};
    std::vector<Path> toolkits = cuda::usual_toolkits();
    for (const Path& nvcc : find_nvccs()) toolkits.push_back(toolkit_of(nvcc));
    for (const Path& toolkit : toolkits) {
        std::error_code error;
        if (!exists(toolkit / "bin/nvcc", error)) continue;
        // The last two are where conda keeps its host compiler's headers.
        for (const char* below : {"include", "targets", "lib/gcc", "x86_64-conda-linux-gnu"}) {
            const Path folder = (toolkit / below).lexically_normal();
            if (exists(folder, error) && std::ranges::count(folders, folder) == 0)
                folders.push_back(folder);
        }
    }
    return folders;
}

Path nvcc_path() {
    const std::vector<Path> found = find_nvccs();
    if (!found.empty()) return found[0];
    if (const std::string named = nvcc_setting("NANCAST_NVCC"); !named.empty()) {
        fail_device("nvcc is missing: NANCAST_NVCC is {}, which is no program", named);
    }
    fail_device(
        "nvcc, which builds programs, is not on the PATH or in any of the usual places. Install a "
        "CUDA Toolkit from https://developer.nvidia.com/cuda-downloads, or run `conda install -c "
        "conda-forge cuda-nvcc`; neither needs a GPU. If you have one, set CUDA_HOME to it");
}

std::string nvcc_identity() {
    std::string identity = nvcc_path().string() + "\n" + run_nvcc({"--version"}).output;
    for (const char* name :
         {"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "PATH", "CPATH",
          "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH", "LD_RUN_PATH", "INCLUDES",
          "LIBRARIES", "CUDAFE_FLAGS", "PTXAS_FLAGS"}) {
        identity += fmt::format("{}={}\n", name, nvcc_setting(name));
    }
    return identity;
}

bool nvcc_has_option(std::string_view option) {
    return run_nvcc({"--help"}).output.find(option) != std::string::npos;
}

std::vector<std::string> nvcc_environment_flags() {
    const std::string text =
        nvcc_setting("NVCC_PREPEND_FLAGS") + " " + nvcc_setting("NVCC_APPEND_FLAGS");
    std::vector<std::string> flags;
    for (const std::string_view flag : split(text, ' ')) {
        if (!flag.empty()) flags.emplace_back(flag);
    }
    return flags;
}

NvccRun run_nvcc(const std::vector<std::string>& arguments, const Path& folder) {
    // An nvcc that is killed leaves its temporary files behind, so they go here.
    const TemporaryFolder scratch;
    ChildOptions options{.command = {nvcc_path()},
                         .environment = {"TMPDIR=" + scratch.path().string()},
                         .streams = ChildStreams::none,
                         .output_file = scratch.path() / "output",
                         .error_file = scratch.path() / "log",
                         .folder = folder,
                         .catches_interrupt = false};
    options.command.insert(options.command.end(), arguments.begin(), arguments.end());
    const ChildEnd end = run_child(options);
    NvccRun run{end.succeeded(), read_file(options.output_file), read_file(options.error_file)};
    if (end.kind == ChildEnd::Kind::killed) {
        run.log += fmt::format("nvcc was ended by a signal: {}\n", strsignal(end.number));
    }
    return run;
}

}  // namespace nancast
