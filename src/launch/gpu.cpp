// The executor that runs code on the GPU. No other place loads a module or launches from one.
#include "base/error.h"
#include "cuda/card.h"
#include "launch/executor.h"

#if NANCAST_CUDA
#include <algorithm>
#include <cstring>

#include "base/recent.h"
#include "cuda/driver.h"
#include "cuda/module.h"
#include "cuda/nvrtc_search.h"
#include "cuda/timer.h"
#include "launch/gpu_scans.h"
#include "ptx/version.h"

namespace nancast {
namespace {

/// The driver finishes the compilation unless there is a cubin for this card.
std::shared_ptr<const cuda::Module> module_of(const Code& code) {
    if (!code.cubin.empty() && (code.arch.empty() || code.arch == cuda::card().arch)) {
        return std::make_shared<cuda::Module>(code.cubin);
    }
    const std::shared_ptr<const ptx::Module> module = code.module();
    const int driver = cuda::driver_release();
    ptx::Module lowered = *module;
    if (!ptx::lower_version(lowered, driver)) {
        return std::make_shared<cuda::Module>(code.rewritten ? ptx::print(*module) : code.ptx);
    }
    return std::make_shared<cuda::Module>(
        ptx::print(lowered),
        fmt::format(". It is PTX {}, and the driver reads up to {}. Update the driver, or run {}",
                    module->version, lowered.version, cuda::nvrtc_advice(driver)));
}

/// Memory that runs have given back. Allocating and freeing take longer than a frame does.
class BufferPool {
public:
    /// The smallest that is large enough, else the largest, grown.
    cuda::Buffer borrow(size_t bytes) {
        cuda::Buffer buffer;
        if (const std::lock_guard lock(mutex_); !idle_.empty()) {
            const auto fitting = std::min(
                std::ranges::lower_bound(idle_, bytes, {}, &cuda::Buffer::size), idle_.end() - 1);
            buffer = std::move(*fitting);
            idle_.erase(fitting);
        }
        buffer.reserve(bytes);
        return buffer;
    }

    void give_back(cuda::Buffer buffer) {
        const std::lock_guard lock(mutex_);
        const auto place = std::ranges::lower_bound(idle_, buffer.size(), {}, &cuda::Buffer::size);
        idle_.insert(place, std::move(buffer));
    }

private:
    std::mutex mutex_;
    std::vector<cuda::Buffer> idle_;  ///< By rising size.
};

class GpuExecutor final : public Executor {
public:
    bool is_gpu() const override { return true; }
    std::string arch() const override { return cuda::card().arch; }
    void prepare(const Code& code) override { load(code); }
    std::unique_ptr<Run> run(const Workload& workload, const std::stop_token& abandon) override;

    bool can_run(const std::string& wanted) const override {
        const auto number = [](const std::string& name) { return std::stoi(name.substr(3)); };
        return wanted.empty() || number(wanted) <= number(arch());
    }

    std::shared_ptr<const cuda::Module> load(const Code& code) {
        if (!can_run(code.arch)) {
            fail_device("--arch {} is too new for this {} GPU; --device emulator can run it",
                        code.arch, arch());
        }
        return loaded_.get(code.key, [&] { return module_of(code); });
    }

    BufferPool pool;
    /// Guards the rest, and the modules' variables. The GPU would take the work in turn anyway.
    std::mutex turn;
    cuda::Timer timer;
    GpuScans scans;

private:
    Recent<std::string, std::shared_ptr<const cuda::Module>> loaded_{64};
};

class GpuRun final : public Run {
public:
    explicit GpuRun(GpuExecutor& gpu) : gpu_(gpu) {}
    ~GpuRun() override {
        for (cuda::Buffer& buffer : owned_) gpu_.pool.give_back(std::move(buffer));
    }

    void perform(const Workload& workload) {
        const std::shared_ptr<const cuda::Module> module = gpu_.load(*workload.code);
        for (const Buffer& buffer : workload.buffers) addresses.push_back(place(buffer));
        const std::lock_guard lock(gpu_.turn);
        cuda::reserve_stack(workload.code->outline.stack_bytes);
        for (const Launch& launch : workload.launches) {
            for (const auto& [name, value] : launch.variables) {
                module->set_variable(name, resolved(value));
            }
            std::vector<std::vector<std::byte>> arguments;
            std::vector<void*> pointers;
            for (const Value& argument : launch.arguments) {
                pointers.push_back(arguments.emplace_back(resolved(argument)).data());
            }
            if (&launch == workload.launches.data()) gpu_.timer.start();
            const ptx::Dim3 grid = launch.grid, block = launch.block;
            module->launch(launch.kernel, {grid.x, grid.y, grid.z}, {block.x, block.y, block.z},
                           pointers.data());
        }
        if (!workload.launches.empty()) milliseconds = gpu_.timer.finish(workload.timeout);
    }

    void read(size_t buffer, size_t offset, std::span<std::byte> target) const override {
        if (target.empty()) return;
        const auto address = reinterpret_cast<CUdeviceptr>(addresses[buffer]) + offset;
        NANCAST_CU(cuMemcpyDtoH, target.data(), address, target.size());
    }

    RecordRuns runs_of(size_t buffer, size_t count) const override {
        const std::lock_guard lock(gpu_.turn);
        RecordRuns runs;
        runs.starts = gpu_.scans.run_starts(addresses[buffer], count);
        runs.records.resize(runs.starts.size());
        gpu_.scans.gather(addresses[buffer], runs.records.data(), runs.records.size());
        return runs;
    }

    uint64_t count_differing(const Run& other, const Output& output, size_t count) const override {
        const std::lock_guard lock(gpu_.turn);
        return gpu_.scans.count_differing(output.layout, addresses[output.buffer],
                                          other.addresses[output.buffer], count);
    }

private:
    void* place(const Buffer& buffer) {
        using Kind = Buffer::Kind;
        if (buffer.kind == Kind::lent) return const_cast<void*>(buffer.data);
        cuda::Buffer& memory = owned_.emplace_back(gpu_.pool.borrow(buffer.size));
        if (buffer.kind == Kind::zeroed) memory.clear(buffer.size);
        if (buffer.data != nullptr) memory.upload(buffer.data, buffer.size);
        return memory.as<void>();
    }

    GpuExecutor& gpu_;
    std::vector<cuda::Buffer> owned_;
};

std::unique_ptr<Run> GpuExecutor::run(const Workload& workload, const std::stop_token& abandon) {
    fail_if_abandoned(abandon);
    auto run = std::make_unique<GpuRun>(*this);
    run->perform(workload);
    return run;
}

}  // namespace
}  // namespace nancast
#endif

nancast::Executor& nancast::gpu_executor() {
#if NANCAST_CUDA
    // Never freed, since the driver may shut down first.
    static Executor& only = *new GpuExecutor;
    return only;
#else
    fail_device("{}", cuda::built_without_cuda);
#endif
}
