#include "cuda/nvrtc_search.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <vector>

#include "base/text.h"

namespace nancast::cuda {
namespace {

constexpr const char* nvrtc_file_name = "libnvrtc.so.13";

std::string search_setting(const char* name) {
    const char* value = std::getenv(name);
    return value == nullptr ? "" : value;
}

/// The last in order of name comes first, which is mostly the newest.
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
    if (prefix.empty()) return;
    folders.push_back(prefix / "lib64");
    folders.push_back(prefix / "lib");
    for (const Path& python : entries_starting(prefix / "lib", "python3")) {
        folders.push_back(python / "site-packages/nvidia/cu13/lib");
        folders.push_back(python / "dist-packages/nvidia/cu13/lib");
    }
}

std::vector<Path> usual_folders() {
    std::vector<Path> folders;
    const std::string loader_path = search_setting("LD_LIBRARY_PATH");
    for (const std::string_view folder : split(loader_path, ':')) {
        if (!folder.empty()) folders.emplace_back(folder);
    }
    for (const char* name : {"CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"}) {
        add_prefix(folders, search_setting(name));
    }
    std::error_code error;
    const Path own_folder = std::filesystem::read_symlink("/proc/self/exe", error).parent_path();
    folders.push_back(own_folder / "cuda/lib");
    folders.push_back(own_folder / "../lib/nancast");
    add_prefix(folders, own_folder.parent_path());
#ifdef NANCAST_TOOLKIT_LIBRARIES
    folders.emplace_back(NANCAST_TOOLKIT_LIBRARIES);
#endif
    add_prefix(folders, "/usr/local/cuda");
    for (const Path& toolkit : entries_starting("/usr/local", "cuda-13")) {
        add_prefix(folders, toolkit);
    }
    add_prefix(folders, "/opt/cuda");
    if (const Path home = search_setting("HOME"); !home.empty()) {
        add_prefix(folders, home / ".local");
    }
    add_prefix(folders, "/usr/local");
    add_prefix(folders, "/usr");
    folders.emplace_back("/usr/lib/x86_64-linux-gnu");
    return folders;
}

std::optional<Path> existing_file(const Path& path) {
    std::error_code error;
    if (!std::filesystem::is_regular_file(path, error)) return std::nullopt;
    return std::filesystem::canonical(path, error);
}

std::optional<Path> known_to_loader() {
    void* library = dlopen(nvrtc_file_name, RTLD_LAZY | RTLD_LOCAL);
    Dl_info place{};
    if (library == nullptr || dladdr(dlsym(library, "nvrtcVersion"), &place) == 0) {
        return std::nullopt;
    }
    return existing_file(place.dli_fname);
}

}  // namespace

std::optional<Path> find_nvrtc() {
    if (const Path named = search_setting("NANCAST_NVRTC"); !named.empty()) {
        const std::optional<Path> inside = existing_file(named / nvrtc_file_name);
        return inside ? inside : existing_file(named);
    }
    for (const Path& folder : usual_folders()) {
        if (auto file = existing_file(folder / nvrtc_file_name)) return file;
    }
    return known_to_loader();
}

std::string missing_nvrtc_message() {
    if (const std::string named = search_setting("NANCAST_NVRTC"); !named.empty()) {
        return fmt::format(
            "NVRTC is missing: NANCAST_NVRTC is {}, which is neither {} nor its folder", named,
            nvrtc_file_name);
    }
    return fmt::format(
        "NVRTC, which compiles kernels, is missing: {} is in none of the usual places. Install "
        "the CUDA Toolkit 13, or run `pip install 'nvidia-cuda-nvrtc==13.*'` (it needs no GPU), "
        "or set NANCAST_NVRTC to the library",
        nvrtc_file_name);
}

}  // namespace nancast::cuda
