#include "diagnose/survey/passes.h"

#include <cstring>

#include "base/stopwatch.h"
#include "diagnose/watch.h"
#include "raycast/emulation.h"

namespace nancast {

WatchingDevice* as_gpu(Device& device) {
    return dynamic_cast<WatchingDevice*>(&device);
}

WatchingDevice* gpu_for_unwritten(WatchingDevice* gpu, const Job& job) {
    constexpr size_t most_emulated_pixels = 4096, most_emulated_faces = 100'000;
    // A larger mesh may have no tree on the host yet.
    const size_t area = job.region_size().area();
    const bool is_small = area <= most_emulated_pixels && job.variant.accel == Accel::bvh &&
                          job.model->mesh().faces.size() <= most_emulated_faces;
    return area == 1 || is_small ? nullptr : gpu;
}

EmulatedFrame emulate_frame(const Job& job, LockedProgram& program, WatchRecord* records,
                            const std::stop_token& abandon) {
    EmulatedFrame frame{Image<Pixel>(job.region_size()), {}};
    std::vector<PixelHit> hits(frame.pixels.pixels.size());
    FrameData data = host_frame_data(job);
    data.pixels = frame.pixels.pixels.data();
    data.hits = hits.data();
    data.watch = records;
    const std::lock_guard lock(program.mutex);
    EmulatedLaunch emulated(job, program.program, data);
    emulated.launch.abandon = abandon;
    if (records != nullptr) {
        emulated.launch.buffers.push_back(
            {records, hits.size() * sizeof(WatchRecord), true, "the watch"});
    }
    if (std::optional<ptx::Stop> stop = program.program.run(emulated.launch)) {
        const PixelPosition pixel = emulated.pixel_of(stop->thread);
        frame.stop = {std::move(*stop), pixel};
    }
    fail_if_abandoned(abandon);
    return frame;
}

PassResult run_pass(WatchingDevice* gpu, const Job& job, Build& build, Pass pass,
                    const Image<Pixel>& untouched, const std::stop_token& abandon) {
    const Build::Patched& patched = build.patched(pass, gpu != nullptr);
    if (gpu != nullptr) return {gpu->render_patched(job, patched.kernel, pass == Pass::nans), {}};

    std::vector<WatchRecord> records(job.region_size().area());
    const Stopwatch stopwatch;
    const EmulatedFrame frame = emulate_frame(job, *patched.program, records.data(), abandon);
    PassResult result{{{}, {}, 0, stopwatch.milliseconds()}, frame.stop};
    for (size_t i = 0; i < records.size(); ++i) {
        if (pass == Pass::nans && !same_pixel(frame.pixels.pixels[i], untouched.pixels[i])) {
            ++result.frame.differing;
        }
        if (i > 0 && std::memcmp(&records[i], &records[i - 1], sizeof(WatchRecord)) == 0) continue;
        result.frame.starts.push_back(static_cast<U32>(i));
        result.frame.records.push_back(records[i]);
    }
    return result;
}

}  // namespace nancast
