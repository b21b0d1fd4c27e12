#include "program/runtime/launch.h"

#include <algorithm>

#include "base/demangle.h"
#include "base/error.h"
#include "base/progress.h"
#include "program/runtime/kernels.h"
#include "program/runtime/properties.h"

namespace nancast::program::runtime {
namespace {

/// CUDA 13 changed the error for it.
constexpr cudaError_t bad_shape =
    CUDART_VERSION >= 13000 ? cudaErrorInvalidValue : cudaErrorInvalidConfiguration;

ptx::Dim3 checked_dimensions(dim3 size, const int (&limits)[3]) {
    const auto fits = [](unsigned count, int limit) {
        return count >= 1 && count <= static_cast<unsigned>(limit);
    };
    require(fits(size.x, limits[0]) && fits(size.y, limits[1]) && fits(size.z, limits[2]),
            bad_shape);
    return {size.x, size.y, size.z};
}

/// Refuses a shape that the device or the kernel can't take.
ptx::Launch launch_of(Kernel& kernel, const cudaLaunchConfig_t& shape, void** arguments) {
    const cudaDeviceProp& limits = base_properties();
    ptx::Launch launch;
    launch.kernel = kernel.name;
    launch.grid = checked_dimensions(shape.gridDim, limits.maxGridSize);
    launch.block = checked_dimensions(shape.blockDim, limits.maxThreadsDim);
    const auto threads = static_cast<int>(volume(launch.block));
    require(threads <= limits.maxThreadsPerBlock, bad_shape);

    const cudaFuncAttributes& attributes = attributes_of(kernel);
    require(threads <= attributes.maxThreadsPerBlock);
    require(shape.dynamicSmemBytes <= static_cast<size_t>(attributes.maxDynamicSharedSizeBytes));
    launch.dynamic_shared_bytes = static_cast<uint32_t>(shape.dynamicSmemBytes);

    const size_t count = function_of(kernel).parameters.size();
    require(arguments != nullptr || count == 0);
    launch.arguments.assign(arguments, arguments + count);
    return launch;
}

ptx::Heap* heap_for(Device& device, const ptx::Module& module) {
    Context& context = device.context;
    if (!context.heap && module.find_function("malloc") != ptx::no_index) {
        const size_t size = context.limits[cudaLimitMallocHeapSize];
        const std::byte* start = device.memory.allocate(size, Allocation::Kind::heap);
        context.heap = std::make_unique<ptx::Heap>(address_of_pointer(start), size);
    }
    return context.heap.get();
}

/// In CUDA's own words.
std::string assertion_message(const ptx::Stop& stop) {
    const auto& [block, thread] = stop.thread;
    return fmt::format("{}:{}: {}: block: [{},{},{}], thread: [{},{},{}] Assertion `{}` failed.\n",
                       stop.assertion.file, stop.assertion.line, stop.assertion.function, block.x,
                       block.y, block.z, thread.x, thread.y, thread.z, stop.assertion.expression);
}

cudaError_t fault_for(ptx::Stop::Kind kind) {
    using Kind = ptx::Stop::Kind;
    switch (kind) {
        case Kind::out_of_bounds:
        case Kind::stack_overflow:
            return cudaErrorIllegalAddress;
        case Kind::misaligned:
            return cudaErrorMisalignedAddress;
        case Kind::assertion:
            return cudaErrorAssert;
        case Kind::endless_loop:
        case Kind::timeout:
            return cudaErrorLaunchTimeout;
        case Kind::unsupported:
            return cudaErrorNotSupported;
        default:
            return cudaErrorLaunchFailure;
    }
}

/// A failure of the emulator itself comes back as a stop too, since the monitor takes no exception.
std::optional<ptx::Stop> emulate(Context& context, ptx::Program& program, ptx::Launch& launch) {
    Progress progress("Emulating " + plain_function_name(launch.kernel), volume(launch.grid),
                      Progress::for_launches);
    launch.block_done = [&](uint64_t) { progress.advance(); };
    launch.print = [&](std::string_view text) {
        context.output += text;
        // A GPU would overwrite the oldest text here. Writing it early loses nothing.
        if (context.output.size() > context.limits[cudaLimitPrintfFifoSize]) context.flush_output();
    };
    try {
        return program.run(launch);
    } catch (const std::exception& error) {
        return ptx::Stop{ptx::Stop::Kind::unsupported, error.what(), {}, {}};
    }
}

}  // namespace

void launch_kernel(Device& device, const void* host_function, const cudaLaunchConfig_t& shape,
                   void** arguments) {
    Context& context = device.context;
    Kernel& kernel = device.registry.kernel(host_function);
    Monitor* monitor = emulator_monitor();
    if (monitor != nullptr && kernel.binary->code().units.empty())
        monitor->unchecked(kernel.name, "it has no PTX");

    ptx::Launch launch;
    try {
        launch = launch_of(kernel, shape, arguments);
    } catch (...) {
        if (monitor != nullptr && !kernel.binary->code().units.empty())
            monitor->refused(kernel.name);
        throw;
    }
    ptx::Program& program = kernel.binary->program();
    launch.heap = heap_for(device, program.module());
    launch.buffers = device.memory.buffers_for(program);
    for (const auto& [handle, object] : context.textures.all())
        launch.textures.emplace_back(object.layout).handle = handle;

    std::optional<ptx::Stop> stop;
    const auto run = [&] {
        stop = emulate(context, program, launch);
        return stop ? LaunchEnd::faulted : LaunchEnd::accepted;
    };
    if (monitor != nullptr) {
        monitor->launch({&kernel.binary->code(), kernel.name, launch.grid, launch.block,
                         launch.dynamic_shared_bytes, arguments, launch.textures},
                        run);
    } else {
        run();
    }
    if (!stop) return;

    context.fault = fault_for(stop->kind);
    if (context.fault == cudaErrorAssert) context.assertions += assertion_message(*stop);
    if (context.fault == cudaErrorNotSupported) {
        refuse_unsupported(fmt::format("its kernel {} can't run without a GPU: {}",
                                       plain_function_name(kernel.name), stop->message));
    }
}

}  // namespace nancast::program::runtime
