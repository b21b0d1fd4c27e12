#include "cuda/nvrtc_search.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "base/text.h"
#include "cuda/card.h"

namespace nancast::cuda {
namespace {

// The build's own major release comes first, since it suits any GPU that the build can use.
#if NANCAST_CUDA && NANCAST_TOOLKIT_MAJOR == 12
constexpr const char* nvrtc_file_names[] = {"libnvrtc.so.12", "libnvrtc.so.13"};
#else
constexpr const char* nvrtc_file_names[] = {"libnvrtc.so.13", "libnvrtc.so.12"};
#endif

std::string search_setting(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

/// In falling order of name, so that newer versions tend to come first.
std::vector<Path> entries_starting(const Path& folder, std::string_view start) {
    std::vector<Path> found;
    std::error_code error;
    for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
        if (entry.path().filename().string().starts_with(start)) found.push_back(entry.path());
    }
    std::ranges::sort(found, std::greater<>());
    return found;
}

/// A prefix is a toolkit, or an environment in which pip or conda has installed the library.
void add_prefix(std::vector<Path>& folders, const Path& prefix) {
    folders.push_back(prefix / "lib64");
    folders.push_back(prefix / "lib");
    for (const Path& python : entries_starting(prefix / "lib", "python3")) {
        for (const char* packages : {"site-packages", "dist-packages"}) {
            folders.push_back(python / packages / "nvidia/cu13/lib");
            folders.push_back(python / packages / "nvidia/cuda_nvrtc/lib");
        }
    }
}

std::vector<Path> named_prefixes() {
    std::vector<Path> prefixes;
    for (const char* name : {"CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"}) {
        if (const Path prefix = search_setting(name); !prefix.empty()) prefixes.push_back(prefix);
    }
    return prefixes;
}

std::vector<Path> system_prefixes() {
    std::vector<Path> prefixes = entries_starting("/usr/local", "cuda-1");
    prefixes.insert(prefixes.begin(), "/usr/local/cuda");
    prefixes.emplace_back("/opt/cuda");
    if (const Path home = search_setting("HOME"); !home.empty())
        prefixes.push_back(home / ".local");
    prefixes.insert(prefixes.end(), {"/usr/local", "/usr"});
    return prefixes;
}

std::vector<Path> usual_folders() {
    std::vector<Path> folders;
    const std::string loader_path = search_setting("LD_LIBRARY_PATH");
    for (const std::string_view folder : split(loader_path, ':')) {
        if (!folder.empty()) folders.emplace_back(folder);
    }
    for (const Path& prefix : named_prefixes()) add_prefix(folders, prefix);
    folders.push_back(own_folder() / "cuda/lib");
    folders.push_back(own_library_folder());
    add_prefix(folders, own_folder().parent_path());
#ifdef NANCAST_TOOLKIT_LIBRARIES
    folders.emplace_back(NANCAST_TOOLKIT_LIBRARIES);
#endif
    for (const Path& prefix : system_prefixes()) add_prefix(folders, prefix);
    folders.emplace_back("/usr/lib/x86_64-linux-gnu");
    return folders;
}

/// Empty if the loader knows of no such library.
Path known_to_loader(const char* name) {
    void* library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
    Dl_info place{};
    if (library == nullptr || dladdr(dlsym(library, "nvrtcVersion"), &place) == 0) return {};
    return place.dli_fname;
}

}  // namespace

std::vector<Path> usual_toolkits() {
    std::vector<Path> toolkits = named_prefixes();
    toolkits.push_back(own_folder() / "cuda");
#ifdef NANCAST_TOOLKIT_LIBRARIES
    toolkits.push_back(Path(NANCAST_TOOLKIT_LIBRARIES).parent_path());
#endif
    for (const Path& prefix : system_prefixes()) toolkits.push_back(prefix);
    return toolkits;
}

std::vector<Path> find_nvrtcs() {
    std::vector<Path> found;
    const auto add = [&](const Path& path) {
        std::error_code error;
        if (!is_regular_file(path, error)) return;
        const Path file = canonical(path, error);
        if (std::ranges::count(found, file) == 0) found.push_back(file);
    };
    const Path named = search_setting("NANCAST_NVRTC");
    add(named);
    const std::vector<Path> folders = named.empty() ? usual_folders() : std::vector{named};
    for (const char* name : nvrtc_file_names) {
        for (const Path& folder : folders) add(folder / name);
    }
    for (const char* name : nvrtc_file_names) {
        if (named.empty() && found.empty()) add(known_to_loader(name));
    }
    return found;
}

std::string nvrtc_advice(int release) {
    // CUDA 12.7 had a driver, but no toolkit.
    return fmt::format("`pip install 'nvidia-cuda-nvrtc{}=={}.*'`{}",
                       release < 13000 ? "-cu12" : "",
                       release_name(release == 12070 ? 12060 : release),
                       search_setting("NANCAST_NVRTC").empty() ? "" : " and unset NANCAST_NVRTC");
}

std::string missing_nvrtc_message(int release) {
    if (const std::string named = search_setting("NANCAST_NVRTC"); !named.empty()) {
        return fmt::format(
            "NVRTC is missing: NANCAST_NVRTC is {}, which is neither the library nor its folder",
            named);
    }
    return fmt::format(
        "NVRTC, which compiles kernels, is missing: "
        "libnvrtc.so.13 and .12 are in none of the usual places. "
        "Run {} or install a CUDA Toolkit, or set NANCAST_NVRTC to the library",
        nvrtc_advice(release));
}

}  // namespace nancast::cuda
