// Tells the monitor of a program's code, its textures and its launches.
#include <dlfcn.h>

#include <algorithm>

#include "base/error.h"
#include "program/capture/fatbin.h"
#include "program/driver/hooks.h"
#include "program/driver/process.h"
#include "program/driver/real.h"

namespace nancast::program {
namespace {

/// On the newest cards these have PTX, of hundreds of megabytes.
bool is_from_library(const void* image) {
    Dl_info object;
    if (dladdr(image, &object) == 0) return false;
    const std::string name = Path(object.dli_fname).filename();
    constexpr std::string_view libraries[] = {"libtorch_", "libcudnn", "libcublas", "libnccl"};
    return std::ranges::any_of(libraries,
                               [&](std::string_view start) { return name.starts_with(start); });
}

void read_ptx(LoadedImage& image) {
    if (image.bytes == nullptr) return;
    const void* const bytes = std::exchange(image.bytes, nullptr);
    try {
        if (is_from_library(bytes)) fail("it is a library's");
        image.code.units = ptx_units_of(bytes, GpuBackend::arch());
        if (image.code.units.empty() && !build_settings().folder.empty())
            image.code.units = ptx_beside_cubin(cubin_at(bytes), build_settings().jit_folder());
        if (image.code.units.empty()) fail("it has no PTX");
    } catch (const std::exception& error) {
        image.fault = error.what();
    }
}

template <class... Rest>
CUresult load(Real<void**, const void*, Rest...> real, void** handle, const void* bytes,
              Rest... rest) {
    const CUresult result = real(handle, bytes, rest...);
    const LockedProcess process;
    if (result != CUDA_SUCCESS || !process->monitor) return result;
    LoadedImage& image = *process->images.emplace_back(std::make_unique<LoadedImage>());
    process->image_of[*handle] = &image;
    image.bytes = bytes;
    // An image that is a part of the program or of a library stays, so it is read only if needed.
    if (Dl_info object; dladdr(bytes, &object) == 0) read_ptx(image);
    return result;
}

CUresult get_module(Real<CUmodule*, CUlibrary> real, CUmodule* module, CUlibrary library) {
    const CUresult result = real(module, library);
    const LockedProcess process;
    if (result == CUDA_SUCCESS && process->image_of.contains(library))
        process->image_of[*module] = process->image_of[library];
    return result;
}

CUresult unload(Real<void*> real, void* handle) {
    const LockedProcess process;
    if (const auto entry = process->image_of.extract(handle)) {
        for (const Address variable : entry.mapped()->variables) process->monitor->freed(variable);
    }
    return real(handle);
}

template <class Handle>
CUresult end_context(Real<Handle> real, Handle handle) {
    const LockedProcess process;
    if (process->is_in_watched_context()) {
        process->monitor->reset();
        process->backend->reset();
        process->context = nullptr;
    }
    return real(handle);
}

/// What the driver knows of the handle that a launch names.
struct Target {
    std::string kernel = "unknown";
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    LoadedImage* image = nullptr;
};

Target target_of(Process& process, CUfunction function) {
    Target target;
    const void* owner = nullptr;
#if CUDA_VERSION >= 12050
    // The runtime passes a CUkernel, which belongs to a library.
    const auto kernel = reinterpret_cast<CUkernel>(function);
    if (CUlibrary library;
        NANCAST_REAL_UNCHECKED(cuKernelGetLibrary, &library, kernel) == CUDA_SUCCESS) {
        owner = library;
        if (const char* name;
            NANCAST_REAL_UNCHECKED(cuKernelGetName, &name, kernel) == CUDA_SUCCESS)
            target.kernel = name;
        NANCAST_REAL_UNCHECKED(cuKernelGetFunction, &function, kernel);
    }
    const char* name = nullptr;
    if (NANCAST_REAL_UNCHECKED(cuFuncGetName, &name, function) != CUDA_SUCCESS) return target;
    target.kernel = name;
#endif
    target.function = function;
    NANCAST_REAL_UNCHECKED(cuFuncGetModule, &target.module, function);
    const auto found = process.image_of.find(owner ? owner : target.module);
    if (found != process.image_of.end()) target.image = found->second;
    return target;
}

/// `obstacle` says why the launch can't be watched, if the caller knows a reason.
CUresult launching(CUfunction function, KernelCall call, std::string obstacle,
                   const std::function<CUresult()>& real) {
    const LockedProcess process;
    if (!process->monitor) return real();
    const Target target = target_of(*process, function);
    LoadedImage* const image = target.image;
    if (image) read_ptx(*image);
    if (!image || !image->fault.empty()) obstacle = image ? image->fault : "its code was not found";
    if (target.module == nullptr && process->graphs_being_recorded == 0 &&
        NANCAST_REAL_UNCHECKED(cuCtxSynchronize) != CUDA_SUCCESS)
        obstacle = "the GPU had faulted";
    if (!process->is_in_watched_context()) obstacle = "it ran on another GPU or in another context";
    if (process->graphs_being_recorded > 0) obstacle = "a graph was being recorded";
    if (!obstacle.empty()) {
        process->monitor->unchecked(target.kernel, obstacle);
        return real();
    }
    image->code.address_of = [image, module = target.module](const std::string& name) {
        CUdeviceptr address = 0;
        NANCAST_REAL_UNCHECKED(cuModuleGetGlobal, &address, nullptr, module, name.c_str());
        return image->variables.emplace_back(address);
    };
    call.code = &image->code;
    call.kernel = target.kernel;
    int registers = 0;
    NANCAST_REAL_UNCHECKED(cuFuncGetAttribute, &registers, CU_FUNC_ATTRIBUTE_NUM_REGS,
                           target.function);
    call.registers = static_cast<uint32_t>(registers);
    CUresult result = CUDA_SUCCESS;
    process->monitor->launch(call, [&] {
        result = real();
        if (result == CUDA_SUCCESS) return LaunchEnd::accepted;
        const bool is_refused =
            result == CUDA_ERROR_INVALID_VALUE || result == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES;
        return is_refused ? LaunchEnd::refused : LaunchEnd::faulted;
    });
    return result;
}

std::string obstacle_in(void** extra) {
    return extra && *extra != CU_LAUNCH_PARAM_END ? "its arguments came packed in one buffer" : "";
}

using U = unsigned;

CUresult launch(Real<CUfunction, U, U, U, U, U, U, U, CUstream, void**, void**> real,
                CUfunction function, U grid_x, U grid_y, U grid_z, U x, U y, U z, U shared,
                CUstream stream, void** arguments, void** extra) {
    return launching(function,
                     {nullptr, "", {grid_x, grid_y, grid_z}, {x, y, z}, shared, arguments},
                     obstacle_in(extra), [&] {
                         return real(function, grid_x, grid_y, grid_z, x, y, z, shared, stream,
                                     arguments, extra);
                     });
}

constexpr const char* cooperates = "its blocks wait for each other";

CUresult launch_cooperative(Real<CUfunction, U, U, U, U, U, U, U, CUstream, void**> real,
                            CUfunction function, U grid_x, U grid_y, U grid_z, U x, U y, U z,
                            U shared, CUstream stream, void** arguments) {
    return launching(function, {}, cooperates, [&] {
        return real(function, grid_x, grid_y, grid_z, x, y, z, shared, stream, arguments);
    });
}

CUresult launch_with(Real<const CUlaunchConfig*, CUfunction, void**, void**> real,
                     const CUlaunchConfig* config, CUfunction function, void** arguments,
                     void** extra) {
    const auto run = [&] { return real(config, function, arguments, extra); };
    if (config == nullptr) return run();
    const auto joins_blocks = [](const CUlaunchAttribute& attribute) {
        return attribute.id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION ||
               (attribute.id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE &&
                attribute.value.cooperative != 0);
    };
    const bool is_joined =
        std::any_of(config->attrs, config->attrs + config->numAttrs, joins_blocks);
    const ptx::Dim3 grid{config->gridDimX, config->gridDimY, config->gridDimZ};
    const ptx::Dim3 block{config->blockDimX, config->blockDimY, config->blockDimZ};
    return launching(function, {nullptr, "", grid, block, config->sharedMemBytes, arguments},
                     is_joined ? cooperates : obstacle_in(extra), run);
}

CUresult launch_graph(Real<CUgraphExec, CUstream> real, CUgraphExec graph, CUstream stream) {
    const LockedProcess process;
    if (process->monitor) process->monitor->unchecked("graph", "its kernels run with no call");
    return real(graph, stream);
}

template <class... Args>
CUresult begin_graph(Real<Args...> real, Args... arguments) {
    const LockedProcess process;
    const CUresult result = real(arguments...);
    process->graphs_being_recorded += result == CUDA_SUCCESS ? 1 : 0;
    return result;
}

CUresult end_graph(Real<CUstream, CUgraph*> real, CUstream stream, CUgraph* graph) {
    const LockedProcess process;
    process->graphs_being_recorded = std::max(process->graphs_being_recorded - 1, 0);
    return real(stream, graph);
}

CUresult make_texture(
    Real<CUtexObject*, const CUDA_RESOURCE_DESC*, const CUDA_TEXTURE_DESC*, const void*> real,
    CUtexObject* handle, const CUDA_RESOURCE_DESC* resource, const CUDA_TEXTURE_DESC* modes,
    const void* view) {
    const LockedProcess process;
    const CUresult result = real(handle, resource, modes, view);
    if (process.monitor_after(result))
        process->backend->texture_objects[*handle] = {*resource, *modes};
    return result;
}

CUresult make_surface(Real<CUsurfObject*, const CUDA_RESOURCE_DESC*> real, CUsurfObject* handle,
                      const CUDA_RESOURCE_DESC* resource) {
    const LockedProcess process;
    const CUresult result = real(handle, resource);
    if (process.monitor_after(result)) process->backend->texture_objects[*handle] = {*resource, {}};
    return result;
}

CUresult destroy_texture(Real<CUtexObject> real, CUtexObject handle) {
    const LockedProcess process;
    if (process->monitor) process->backend->texture_objects.erase(handle);
    return real(handle);
}

constexpr Hook launch_hook_table[] = {
    hook<load<>>("cuModuleLoadData"),
    hook<load<>>("cuModuleLoadFatBinary"),
    hook<load<U, void*, void*>>("cuModuleLoadDataEx"),
    hook<load<void*, void*, U, void*, void*, U>>("cuLibraryLoadData"),
    hook<get_module>("cuLibraryGetModule"),
    hook<unload>("cuModuleUnload"),
    hook<unload>("cuLibraryUnload"),
    hook<end_context<CUdevice>>("cuDevicePrimaryCtxReset"),
    hook<end_context<CUcontext>>("cuCtxDestroy"),

    hook<launch>("cuLaunchKernel"),
    hook<launch_with>("cuLaunchKernelEx"),
    hook<launch_cooperative>("cuLaunchCooperativeKernel"),
    hook<launch_graph>("cuGraphLaunch"),
    hook<begin_graph<CUstream, int>>("cuStreamBeginCapture"),
    hook<begin_graph<CUstream, CUgraph, void*, void*, size_t, int>>("cuStreamBeginCaptureToGraph"),
    hook<end_graph>("cuStreamEndCapture"),

    hook<make_texture>("cuTexObjectCreate"),
    hook<make_surface>("cuSurfObjectCreate"),
    hook<destroy_texture>("cuTexObjectDestroy"),
    hook<destroy_texture>("cuSurfObjectDestroy"),
};

}  // namespace

std::span<const Hook> launch_hooks() {
    return launch_hook_table;
}

}  // namespace nancast::program
