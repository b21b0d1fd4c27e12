// The executor that runs code on the GPU. No other place loads a module or launches from one.
#include "base/error.h"
#include "cuda/card.h"
#include "launch/executor.h"

#if NANCAST_CUDA
#include <algorithm>
#include <cstring>

#include "base/activity.h"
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
    const Activity activity("waiting for the driver to load " + code.source.name());
    if (!code.cubin.empty() && (code.arch.empty() || code.arch == cuda::card().arch)) {
        return std::make_shared<cuda::Module>(code.cubin);
    }
    const std::shared_ptr<const ptx::Module> module = code.module();
    const int driver = cuda::driver_release();
    ptx::Module lowered = *module;
    if (!ptx::lower_version(lowered, driver)) {
        const bool is_as_compiled = !code.rewritten && !code.library;
        return std::make_shared<cuda::Module>(is_as_compiled ? code.ptx : ptx::print(*module));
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

CUtexObject make_texture(const ptx::Texture& texture, const cuda::Buffer& texels) {
    // The formats of each kind come in the order of their widths.
    const int first_format = texture.format == ptx::Texture::Format::signed_integer
                                 ? CU_AD_FORMAT_SIGNED_INT8
                                 : CU_AD_FORMAT_UNSIGNED_INT8;
    const bool is_float = texture.format == ptx::Texture::Format::floating;
    CUDA_RESOURCE_DESC resource{};
    resource.resType = CU_RESOURCE_TYPE_PITCH2D;
    resource.res.pitch2D = {texels.address(),
                            !is_float ? CUarray_format(first_format + texture.channel_bits / 16)
                            : texture.channel_bits == 16 ? CU_AD_FORMAT_HALF
                                                         : CU_AD_FORMAT_FLOAT,
                            texture.channels,
                            texture.width,
                            texture.height,
                            texture.pitch};
    CUDA_TEXTURE_DESC reading{};
    for (size_t axis = 0; axis < texture.address_modes.size(); ++axis)
        reading.addressMode[axis] = static_cast<CUaddress_mode>(texture.address_modes[axis]);
    reading.filterMode = texture.linear_filter ? CU_TR_FILTER_MODE_LINEAR : CU_TR_FILTER_MODE_POINT;
    reading.flags = (texture.normalised_coordinates ? CU_TRSF_NORMALIZED_COORDINATES : 0U) |
                    (texture.normalised_reads ? 0U : CU_TRSF_READ_AS_INTEGER) |
                    (texture.srgb ? CU_TRSF_SRGB : 0U);
    CUtexObject handle = 0;
    NANCAST_CU(cuTexObjectCreate, &handle, &resource, &reading, nullptr);
    return handle;
}

class GpuRun final : public Run {
public:
    explicit GpuRun(GpuExecutor& gpu) : gpu_(gpu) {}
    ~GpuRun() override {
        for (const CUtexObject texture : textures_) {
            if (!cuda::is_lost()) NANCAST_CU_UNCHECKED(cuTexObjectDestroy, texture);
        }
        for (cuda::Buffer& buffer : owned_) gpu_.pool.give_back(std::move(buffer));
    }

    void perform(const Workload& workload) {
        const std::shared_ptr<const cuda::Module> module = gpu_.load(*workload.code);
        for (const Buffer& buffer : workload.buffers) addresses.push_back(place(buffer));
        const std::lock_guard lock(gpu_.turn);
        cuda::reserve_stack(workload.code->outline.stack_bytes);
        std::vector<std::pair<CUdeviceptr, std::vector<std::byte>>> replaced;
        for (const Launch& launch : workload.launches) {
            for (const auto& [name, value, offset, may_be_absent] : launch.variables) {
                const CUdeviceptr start = module->variable(name);
                if (start == 0 && may_be_absent) continue;
                auto& [address, before] = replaced.emplace_back(start + offset, value.bytes);
                NANCAST_CU(cuMemcpyDtoH, before.data(), address, before.size());
                NANCAST_CU(cuMemcpyHtoD, address, resolved(value).data(), before.size());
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
        // The module outlives the run, and the next run may fill other variables.
        for (; !replaced.empty(); replaced.pop_back()) {
            const auto& [address, before] = replaced.back();
            NANCAST_CU(cuMemcpyHtoD, address, before.data(), before.size());
        }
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
        if (!buffer.texture) return memory.as<void>();
        return reinterpret_cast<void*>(
            textures_.emplace_back(make_texture(*buffer.texture, memory)));
    }

    GpuExecutor& gpu_;
    std::vector<cuda::Buffer> owned_;
    std::vector<CUtexObject> textures_;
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
