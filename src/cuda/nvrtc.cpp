#include "cuda/nvrtc.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <functional>
#include <memory>

#include "base/error.h"
#include "base/hash.h"
#include "base/mapped_file.h"
#include "cuda/card.h"
#include "cuda/nvrtc_search.h"

namespace nancast::cuda {
namespace {

/// The calls of nvrtc.h that we use. Each returns an nvrtcResult.
struct NvrtcCalls {
    static constexpr int success = 0, invalid_option = 5, compile_error = 6;

    using Program = void*;
    using Strings = const char* const*;
    struct Output {
        int (*size)(Program, size_t*);
        int (*copy)(Program, char*);
    };

    Path file;
    void* library;
    int release = 0;
    int (*create)(Program*, const char*, const char*, int, Strings, Strings);
    int (*compile)(Program, int, Strings);
    int (*destroy)(Program*);
    const char* (*describe)(int);
    int (*count_architectures)(int*);
    int (*list_architectures)(int*);
    Output log, ptx, cubin;

    /// `copy`, if there is one, is loaded in place of the file.
    explicit NvrtcCalls(const Path& path, const Path& copy = {})
        : file(path),
          library(dlopen((copy.empty() ? path : copy).c_str(), RTLD_LAZY | RTLD_LOCAL)) {
        if (library == nullptr) fail_device("NVRTC can't be loaded: {}", dlerror());
        int (*get_version)(int*, int*) = nullptr;
        bind(get_version, "nvrtcVersion");
        bind(create, "nvrtcCreateProgram");
        bind(compile, "nvrtcCompileProgram");
        bind(destroy, "nvrtcDestroyProgram");
        bind(describe, "nvrtcGetErrorString");
        bind(count_architectures, "nvrtcGetNumSupportedArchs");
        bind(list_architectures, "nvrtcGetSupportedArchs");
        bind(log.size, "nvrtcGetProgramLogSize");
        bind(log.copy, "nvrtcGetProgramLog");
        bind(ptx.size, "nvrtcGetPTXSize");
        bind(ptx.copy, "nvrtcGetPTX");
        bind(cubin.size, "nvrtcGetCUBINSize");
        bind(cubin.copy, "nvrtcGetCUBIN");
        int major = 0, minor = 0;
        check(get_version(&major, &minor));
        release = major * 1000 + minor * 10;
        if (major < 12) {
            fail_device("{} is NVRTC {}; nancast needs 12 or 13", file.string(),
                        release_name(release));
        }
        // NVRTC opens this by name when it first compiles, and the loader may not know the folder.
        const Path builtins =
            file.parent_path() / ("libnvrtc-builtins.so." + release_name(release));
        dlopen(builtins.c_str(), RTLD_LAZY | RTLD_LOCAL);
    }

    template <class Function>
    void bind(Function*& function, const char* name) const {
        function = reinterpret_cast<Function*>(dlsym(library, name));
        if (function == nullptr) fail_device("{} is not NVRTC: it lacks {}", file.string(), name);
    }

    void check(int result, std::string_view detail = {}) const {
        if (result != success) fail_device("NVRTC failed: {} {}", describe(result), detail);
    }

    std::vector<int> architectures() const {
        int count = 0;
        check(count_architectures(&count));
        std::vector<int> all(static_cast<size_t>(count));
        check(list_architectures(all.data()));
        return all;
    }

    std::string bytes(Output output, Program program) const {
        size_t size = 0;
        check(output.size(program, &size));
        std::string contents(size, '\0');
        if (size != 0) check(output.copy(program, contents.data()));
        return contents;
    }

    std::string text(Output output, Program program) const {
        std::string contents = bytes(output, program);
        while (contents.ends_with('\0')) contents.pop_back();
        return contents;
    }
};

/// Why the library can't serve that driver and card; empty if it can.
std::string misfit_of(const Path& file, int driver, int arch) {
    // Every NVRTC knows these cards, so a run whose kernels are cached need not load it to ask.
    const bool is_known = arch >= 75 && arch <= 90;
    const std::string name = file.filename();
    if (is_known && (name.starts_with("libnvrtc.so.12") ||
                     (name.starts_with("libnvrtc.so.13") && driver >= 13000))) {
        return {};
    }
    try {
        const NvrtcCalls calls(file);
        const std::string which =
            fmt::format("NVRTC {} ({})", release_name(calls.release), file.string());
        if (calls.release / 1000 > driver / 1000) {
            return fmt::format("{} is too new for a CUDA {} driver", which, release_name(driver));
        }
        if (std::ranges::count(calls.architectures(), arch) > 0) return {};
        return fmt::format("{} can't compile for this card, sm_{}", which, arch);
    } catch (const Error& error) {
        return error.what();
    }
}

/// The first call decides: the first library that fits, else the first of all, else an empty path.
const Path& chosen_nvrtc(const std::function<bool(const Path&)>& fits = {}) {
    static const Path chosen = [&] {
        const std::vector<Path> found = find_nvrtcs();
        const auto fitting = fits ? std::ranges::find_if(found, fits) : found.end();
        if (fitting != found.end()) return *fitting;
        return found.empty() ? Path() : found.front();
    }();
    return chosen;
}

const NvrtcCalls& nvrtc_calls() {
    static const NvrtcCalls calls(nvrtc_path());
    return calls;
}

/// The loader maps a file only once, so a second instance of a library needs a copy of the file.
Path copy_in_memory(const Path& file) {
    const int original = open(file.c_str(), O_RDONLY | O_CLOEXEC);
    const int copy = memfd_create("libnvrtc.so", MFD_CLOEXEC);
    ssize_t sent = 0;
    do {
        sent = sendfile(copy, original, nullptr, size_t{1} << 30);
    } while (sent > 0 || (sent < 0 && errno == EINTR));
    const int reason = errno;
    close(original);
    if (sent == 0) return fmt::format("/proc/self/fd/{}", copy);
    close(copy);
    fail_device("{} can't be copied for -G: {}", file.string(), std::strerror(reason));
}

/// A -G compilation leaves some of NVRTC's optimisations off for every later one in the process,
/// whose code is then not what nvcc would make. So -G has an instance of the library to itself.
const NvrtcCalls& debug_nvrtc_calls() {
    static const NvrtcCalls calls(nvrtc_path(), copy_in_memory(nvrtc_path()));
    return calls;
}

}  // namespace

void choose_nvrtc(int driver, int arch) {
    const Path& file =
        chosen_nvrtc([&](const Path& each) { return misfit_of(each, driver, arch).empty(); });
    // CUDA 13 dropped the cards before sm_75.
    const int best = arch < 75 ? std::min(driver, 12090) : driver;
    if (file.empty()) fail_device("{}", missing_nvrtc_message(best));
    const std::string misfit = misfit_of(file, driver, arch);
    if (!misfit.empty()) fail_device("{}. Run {}", misfit, nvrtc_advice(best));
}

bool has_nvrtc() {
    return !chosen_nvrtc().empty();
}

Path nvrtc_path() {
    // The emulator was checked against the code of this release.
    if (!has_nvrtc()) fail_device("{}", missing_nvrtc_message(13000));
    return chosen_nvrtc();
}

std::vector<Path> toolkit_include_folders() {
    const Path folder = nvrtc_path().parent_path().parent_path() / "include";
    std::error_code error;
    // A system's own include folder would bring in host headers, which NVRTC can't read.
    if (!exists(folder / "cuda_fp16.h", error) || exists(folder / "stdio.h", error)) return {};
    return {folder, folder / "cccl"};
}

std::string nvrtc_identity() {
    static const std::string identity = [] {
        // The first page has the build's ID and the size of each segment.
        const MappedFile library(nvrtc_path());
        const std::string_view bytes(reinterpret_cast<const char*>(library.bytes().data()),
                                     library.bytes().size());
        return fmt::format("{} {}", bytes.size(), content_hash(bytes.substr(0, 4096)));
    }();
    return identity;
}

int nvrtc_release() {
    return nvrtc_calls().release;
}

std::string nvrtc_version() {
    return release_name(nvrtc_release());
}

std::vector<int> nvrtc_architectures() {
    return nvrtc_calls().architectures();
}

NvrtcOutput run_nvrtc(const NvrtcInput& input) {
    const bool is_debug = std::ranges::count(input.options, "-G") > 0;
    const NvrtcCalls& calls = is_debug ? debug_nvrtc_calls() : nvrtc_calls();
    std::vector<const char*> names, texts, options;
    // The cache that NVRTC has since 12.9 would start the driver, after which a process can't fork.
    if (calls.release >= 12090) options.push_back("--no-cache");
    for (const SourceFile& header : input.headers) {
        names.push_back(header.name.c_str());
        texts.push_back(header.text.c_str());
    }
    for (const std::string& option : input.options) options.push_back(option.c_str());

    NvrtcCalls::Program program = nullptr;
    calls.check(calls.create(&program, input.source.text.c_str(), input.source.name.c_str(),
                             static_cast<int>(names.size()), texts.data(), names.data()));
    const std::unique_ptr<NvrtcCalls::Program, decltype(calls.destroy)> owner(&program,
                                                                              calls.destroy);
    const int result = calls.compile(program, static_cast<int>(options.size()), options.data());
    std::string log = calls.text(calls.log, program);
    if (result == NvrtcCalls::compile_error || result == NvrtcCalls::invalid_option) {
        return {false, std::move(log), {}, {}};
    }
    calls.check(result, log);
    return {true, std::move(log), calls.text(calls.ptx, program),
            calls.bytes(calls.cubin, program)};
}

}  // namespace nancast::cuda
