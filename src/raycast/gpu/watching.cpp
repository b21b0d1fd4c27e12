// The gpu device's part in watch and replay.
#if NANCAST_CUDA
#include "cuda/driver.h"
#include "raycast/gpu/gpu.h"

namespace nancast::gpu {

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

}  // namespace nancast::gpu
#endif
