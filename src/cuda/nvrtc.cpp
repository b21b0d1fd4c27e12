#include "cuda/nvrtc.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <memory>

#include "base/error.h"
#include "cuda/nvrtc_search.h"

namespace nancast::cuda {
namespace {

const std::optional<Path>& found_nvrtc() {
    static const std::optional<Path> found = find_nvrtc();
    return found;
}

/// NVRTC opens this by name when it first compiles, and the loader may not know the folder.
void preload_builtins(const Path& folder, const std::string& version) {
    dlopen((folder / ("libnvrtc-builtins.so." + version)).c_str(), RTLD_LAZY | RTLD_LOCAL);
}

/// The calls of nvrtc.h that we use. Each returns an nvrtcResult.
struct NvrtcCalls {
    static constexpr int success = 0, invalid_option = 5, compile_error = 6;

    using Program = void*;
    using Strings = const char* const*;
    struct Output {
        int (*size)(Program, size_t*);
        int (*copy)(Program, char*);
    };

    void* library;
    std::string version;
    int (*create)(Program*, const char*, const char*, int, Strings, Strings);
    int (*compile)(Program, int, Strings);
    int (*destroy)(Program*);
    const char* (*describe)(int);
    int (*count_architectures)(int*);
    int (*list_architectures)(int*);
    Output log, ptx, cubin;

    explicit NvrtcCalls(const Path& file) : library(dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL)) {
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
        version = fmt::format("{}.{}", major, minor);
        if (major < 13) {
            fail_device("{} is NVRTC {}; nancast needs 13", nvrtc_path().string(), version);
        }
        preload_builtins(nvrtc_path().parent_path(), version);
    }

    template <class Function>
    void bind(Function*& function, const char* name) const {
        function = reinterpret_cast<Function*>(dlsym(library, name));
        if (function == nullptr) {
            fail_device("{} is not NVRTC: it lacks {}", nvrtc_path().string(), name);
        }
    }

    void check(int result, std::string_view detail = {}) const {
        if (result != success) fail_device("NVRTC failed: {} {}", describe(result), detail);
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

const NvrtcCalls& nvrtc_calls() {
    static const NvrtcCalls calls(nvrtc_path());
    return calls;
}

/// The loader gives a file only one set of globals, so a second set takes a second file.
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
    static const NvrtcCalls calls(copy_in_memory(nvrtc_path()));
    return calls;
}

}  // namespace

bool has_nvrtc() {
    return found_nvrtc().has_value();
}

Path nvrtc_path() {
    const std::optional<Path>& found = found_nvrtc();
    if (!found) fail_device("{}", missing_nvrtc_message());
    return *found;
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
        const Path path = nvrtc_path();
        std::error_code error;
        return fmt::format("{} {} {}", path.string(), file_size(path, error),
                           last_write_time(path, error).time_since_epoch().count());
    }();
    return identity;
}

std::string nvrtc_version() {
    return nvrtc_calls().version;
}

std::vector<int> nvrtc_architectures() {
    const NvrtcCalls& calls = nvrtc_calls();
    int count = 0;
    calls.check(calls.count_architectures(&count));
    std::vector<int> architectures(static_cast<size_t>(count));
    calls.check(calls.list_architectures(architectures.data()));
    return architectures;
}

NvrtcOutput run_nvrtc(const NvrtcInput& input) {
    const bool is_debug = std::ranges::count(input.options, "-G") > 0;
    const NvrtcCalls& calls = is_debug ? debug_nvrtc_calls() : nvrtc_calls();
    // NVRTC's own cache would start the driver, which a process can't fork after.
    std::vector<const char*> names, texts, options{"--no-cache"};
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
