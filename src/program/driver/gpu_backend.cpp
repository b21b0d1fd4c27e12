#include "program/driver/gpu_backend.h"

#include <algorithm>

#include "base/embedded.h"
#include "base/error.h"
#include "program/driver/real.h"
#include "ptx/debug/inlining.h"
#include "ptx/version.h"

namespace nancast {
EmbeddedFiles embedded_driver_kernels();
}  // namespace nancast

namespace nancast::program {
namespace {

constexpr unsigned helper_block = 256;
constexpr unsigned registers_of_a_thread = 255;

CUmodule load_module(ptx::Module module, unsigned most_registers = registers_of_a_thread) {
    int release = 0;
    NANCAST_REAL(cuDriverGetVersion, &release);
    ptx::lower_version(module, release);
    std::string log(1024, '\0');
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES, CU_JIT_ERROR_LOG_BUFFER,
                              CU_JIT_MAX_REGISTERS};
    uintptr_t values[] = {log.size() - 1, reinterpret_cast<uintptr_t>(log.data()), most_registers};
    // ptxas takes a limit as leave to use that many, so one that changes nothing is left out.
    const unsigned option_count = most_registers < registers_of_a_thread ? 3 : 2;
    CUmodule loaded = nullptr;
    const CUresult result =
        NANCAST_REAL_UNCHECKED(cuModuleLoadDataEx, &loaded, ptx::print(module).c_str(),
                               option_count, options, reinterpret_cast<void**>(values));
    if (result != CUDA_SUCCESS && log[0] != 0)
        fail("the driver refused its watched copy: {}",
             log.substr(0, log.find_first_of("\n\0", 0, 2)));
    require(result, "cuModuleLoadDataEx");
    return loaded;
}

CUmodule load_own(std::string_view file) {
    return load_module(ptx::parse(embedded_contents(embedded_driver_kernels(), file)));
}

CUfunction kernel_in(CUmodule module, const char* name) {
    CUfunction kernel = nullptr;
    NANCAST_REAL(cuModuleGetFunction, &kernel, module, name);
    return kernel;
}

/// A block for each range, and more for the largest.
uint64_t items_for(const WritableMemory& memory) {
    const uint64_t largest = std::ranges::max(memory.ranges, {}, &ptx::WritableRange::size).size;
    return memory.ranges.size() * helper_block + largest / 64;
}

class GpuKernel final : public LoadedKernel {
public:
    GpuKernel(CUmodule module, const std::string& name, CUstream stream)
        : module_(module), kernel_(kernel_in(module, name.c_str())), stream_(stream) {}
    ~GpuKernel() override { NANCAST_REAL_UNCHECKED(cuModuleUnload, module_); }

    Address address_of(const std::string& variable) override {
        CUdeviceptr address = 0;
        NANCAST_REAL_UNCHECKED(cuModuleGetGlobal, &address, nullptr, module_, variable.c_str());
        return address;
    }

    std::optional<ptx::Stop> run(const KernelCall& call,
                                 const WritableMemory& /*memory*/) override {
        if (call.dynamic_shared_bytes > allowed_shared_bytes_) {
            NANCAST_REAL(cuFuncSetAttribute, kernel_,
                         CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                         static_cast<int>(call.dynamic_shared_bytes));
            allowed_shared_bytes_ = call.dynamic_shared_bytes;
        }
        NANCAST_REAL(cuLaunchKernel, kernel_, call.grid.x, call.grid.y, call.grid.z, call.block.x,
                     call.block.y, call.block.z, call.dynamic_shared_bytes, stream_,
                     const_cast<void**>(call.arguments), nullptr);
        return std::nullopt;
    }

private:
    CUmodule module_;
    CUfunction kernel_;
    CUstream stream_;
    uint32_t allowed_shared_bytes_ = 0;
};

}  // namespace

GpuBackend::Tools::Tools() {
    NANCAST_REAL(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
    NANCAST_REAL(cuMemAllocHost, reinterpret_cast<void**>(&collected), sizeof *collected);
    NANCAST_REAL(cuMemAlloc, &counter, sizeof collected->count);
    const CUmodule module = load_own("memory_kernels.ptx");
    copy = kernel_in(module, "copy");
    save = kernel_in(module, "save");
    restore = kernel_in(module, "restore");
    collect = kernel_in(module, "collect");
}

GpuBackend::Tools& GpuBackend::tools() {
    return tools_ ? *tools_ : *(tools_ = Tools());
}

int GpuBackend::arch() {
    CUdevice device = 0;
    int major = 0, minor = 0;
    NANCAST_REAL_UNCHECKED(cuCtxGetDevice, &device);
    NANCAST_REAL(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR,
                 device);
    NANCAST_REAL(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR,
                 device);
    return 10 * major + minor;
}

void GpuBackend::reset() {
    tools_.reset();
    texture_objects.clear();
}

Address GpuBackend::allocate(size_t size) {
    CUdeviceptr address = 0;
    return NANCAST_REAL_UNCHECKED(cuMemAlloc, &address, size) == CUDA_SUCCESS ? address : 0;
}

void GpuBackend::release(Address address) {
    NANCAST_REAL_UNCHECKED(cuMemFree, address);
}

void GpuBackend::read(Address from, std::span<std::byte> target) {
    if (target.empty()) return;
    OwnMemory visible(*this);
    if (from - tools().heap.begin < tools().heap.size) {
        visible.reserve(target.size());
        const Address to = visible.address();
        const uint64_t size = target.size();
        launch(tools().copy, size / 16, {&to, &from, &size});
        from = to;
    }
    NANCAST_REAL(cuMemcpyDtoHAsync, target.data(), from, target.size(), tools().stream);
    NANCAST_REAL(cuStreamSynchronize, tools().stream);
}

void GpuBackend::write(Address to, std::span<const std::byte> bytes) {
    // The driver has taken pageable memory over by the time that it returns.
    NANCAST_REAL(cuMemcpyHtoDAsync, to, bytes.data(), bytes.size(), tools().stream);
}

void GpuBackend::copy(Address to, Address from, size_t size) {
    NANCAST_REAL(cuMemcpyDtoDAsync, to, from, size, tools().stream);
}

void GpuBackend::fill(Address to, uint32_t word, size_t count, size_t rows, size_t pitch) {
    if (rows > 1)
        return NANCAST_REAL(cuMemsetD2D32Async, to, pitch, word, count, rows, tools().stream);
    NANCAST_REAL(cuMemsetD32Async, to, word, count, tools().stream);
}

void GpuBackend::finish() {
    NANCAST_REAL(cuCtxSynchronize);
}

void GpuBackend::launch(CUfunction kernel, uint64_t items, std::vector<const void*> arguments) {
    // Enough to fill a large GPU.
    constexpr uint64_t most_blocks = 1024;
    NANCAST_REAL(cuLaunchKernel, kernel, unsigned(std::min(items / helper_block + 1, most_blocks)),
                 1, 1, helper_block, 1, 1, 0, tools().stream, const_cast<void**>(arguments.data()),
                 nullptr);
}

void GpuBackend::save(const WritableMemory& memory) {
    const auto count = static_cast<uint32_t>(memory.ranges.size());
    launch(tools().save, items_for(memory), {&memory.table, &count});
}

void GpuBackend::restore(const WritableMemory& memory, ptx::NewStamps stamps) {
    const auto count = static_cast<uint32_t>(memory.ranges.size());
    launch(tools().restore, items_for(memory), {&memory.table, &count, &stamps});
}

std::vector<FlaggedThread> GpuBackend::take_records(Address records, uint32_t threads) {
    static_assert(sizeof(FlaggedThread) == 32 && offsetof(FlaggedThread, record) == 16);
    const Tools& own = tools();
    auto& [list, count] = *own.collected;
    const FlaggedThread* const first = list.data();
    const auto capacity = static_cast<uint32_t>(list.size());
    std::vector<FlaggedThread> flagged;
    do {
        fill(own.counter, 0, 1, 1, 0);
        launch(own.collect, threads / 4, {&records, &threads, &first, &capacity, &own.counter});
        read(own.counter, std::as_writable_bytes(std::span(&count, 1)));
        flagged.insert(flagged.end(), first, first + std::min(count, capacity));
    } while (count > capacity);
    return flagged;
}

std::unique_ptr<LoadedKernel> GpuBackend::load(std::shared_ptr<const ptx::Module> module,
                                               const std::string& kernel, uint32_t registers) {
    // The watched copy's frames are larger. ptxas sees to that, unless it can't add them up.
    size_t stack = 0;
    NANCAST_REAL(cuCtxGetLimit, &stack, CU_LIMIT_STACK_SIZE);
    if (stack != tools().raised_stack && ptx::may_recurse(*module) &&
        NANCAST_REAL_UNCHECKED(cuCtxSetLimit, CU_LIMIT_STACK_SIZE, 2 * stack) == CUDA_SUCCESS)
        NANCAST_REAL(cuCtxGetLimit, &tools().raised_stack, CU_LIMIT_STACK_SIZE);
    return std::make_unique<GpuKernel>(load_module(*module, registers), kernel, tools().stream);
}

std::vector<TextureImage> GpuBackend::textures(const KernelCall& /*call*/) {
    std::vector<TextureImage> images;
    for (const auto& [handle, object] : texture_objects) {
        if (std::optional<TextureImage> image = image_of(handle, object))
            images.push_back(std::move(*image));
    }
    return images;
}

std::optional<Span> GpuBackend::find_heap() {
    if (tools().heap.size != 0) return std::nullopt;
    size_t size = 0;
    NANCAST_REAL(cuCtxGetLimit, &size, CU_LIMIT_MALLOC_HEAP_SIZE);
    std::array<uint64_t, 2> bounds{};
    OwnMemory answer(*this);
    answer.reserve(sizeof bounds);
    Address address = answer.address();
    void* arguments[] = {&size, &address};
    NANCAST_REAL(cuLaunchKernel, kernel_in(load_own("heap_probe.ptx"), "probe_heap"), 1, 1, 1, 1, 1,
                 1, 0, tools().stream, arguments, nullptr);
    read(address, std::as_writable_bytes(std::span(bounds)));
    // The GPU's smallest page.
    constexpr uint64_t page = 4096;
    const uint64_t begin = bounds[0] / page * page, end = (bounds[1] + page - 1) / page * page;
    if (end <= begin || end - begin > 2 * size + (2 << 20))
        fail("its heap was not found in one piece");
    return tools().heap = {begin, end - begin};
}

}  // namespace nancast::program
