// The gpu device's part in watch and replay.
#if NANCAST_CUDA
#include <fmt/core.h>

#include "cuda/driver.h"
#include "devices/gpu/gpu.h"

namespace nancast::gpu {
namespace {

std::string one_instruction_kernel(const std::string& mnemonic, size_t source_count) {
    return fmt::format(R"(.version 7.0
.target sm_75
.address_size 64
.entry evaluate(.param .u64 result, .param .u64 a, .param .u64 b) {{
    .reg .{0} x, y, z;
    .reg .u64 p;
    ld.param.{0} x, [a];
    ld.param.{0} y, [b];
    {1} z, {2};
    ld.param.u64 p, [result];
    st.{0} [p], z;
    ret;
}}
)",
                       mnemonic.ends_with("f64") ? "b64" : "b32", mnemonic,
                       source_count == 1 ? "x" : "x, y");
}

}  // namespace

FrameSummary GpuDevice::render_untouched(const Job& job) {
    const FrameData data = frame_data(job);
    const double milliseconds = run(job, data);
    const std::vector<U32> totals = tally_.count_flags(data.pixels, job.region_size().area());
    return {kind(), job.variant, {totals[0], totals[1], totals[2]}, milliseconds};
}

PixelOutput GpuDevice::untouched_pixel(size_t index) const {
    PixelOutput output{};
    NANCAST_CU(cuMemcpyDtoH, &output.pixel, pixels_.address() + index * sizeof(Pixel),
               sizeof(Pixel));
    NANCAST_CU(cuMemcpyDtoH, &output.hit, hits_.address() + index * sizeof(PixelHit),
               sizeof(PixelHit));
    return output;
}

void GpuDevice::prepare_patched(const PatchedKernel& kernel) {
    module_for(kernel.key, kernel.ptx);
}

PatchedFrame GpuDevice::render_patched(const Job& job, const PatchedKernel& kernel, bool compare) {
    const SharedModule module = module_for(kernel.key, kernel.ptx);
    const size_t area = job.region_size().area();
    patched_pixels_.reserve(area * sizeof(Pixel));
    patched_hits_.reserve(area * sizeof(PixelHit));
    records_.reserve(area * sizeof(WatchRecord));
    records_.clear(area * sizeof(WatchRecord));
    FrameData data = frame_data(job);
    data.pixels = patched_pixels_.as<Pixel>();
    data.hits = patched_hits_.as<PixelHit>();
    data.watch = records_.as<void>();

    const double milliseconds = run_plain(*module, job, data);
    PatchedFrame frame = compaction_.runs_of(records_.as<WatchRecord>(), area);
    frame.milliseconds = milliseconds;
    if (compare)
        frame.differing = compaction_.count_differing(pixels_.as<Pixel>(), data.pixels, area);
    return frame;
}

uint64_t GpuDevice::evaluate(const std::string& mnemonic, std::span<const uint64_t> sources) {
    const SharedModule module =
        module_for(mnemonic, one_instruction_kernel(mnemonic, sources.size()));
    records_.reserve(sizeof(uint64_t));
    module->launch("evaluate", 1, 1, records_.address(), sources.front(), sources.back());
    const uint64_t bits = records_.download<uint64_t>(1)[0];
    return mnemonic.ends_with("f64") ? bits : bits & 0xffffffff;
}

}  // namespace nancast::gpu
#endif
