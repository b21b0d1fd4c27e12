#include "raycast/emulator/emulator_device.h"

#include <algorithm>
#include <mutex>
#include <utility>

#include "base/error.h"
#include "base/parallel.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "cuda/nvrtc.h"
#include "raycast/code/compile.h"
#include "raycast/emulation.h"

namespace nancast {
namespace {

class EmulatorDevice final : public Device {
public:
    DeviceKind kind() const override { return DeviceKind::emulator; }

    std::string description() const override {
        return counted(static_cast<uint64_t>(thread_count()), "thread");
    }

    Preparation prepare(const Job& job) override {
        Preparation preparation;
        Stopwatch clock;
        program_for(job);
        preparation.compile = clock.lap();
        job.model->host_tree();
        preparation.tree = clock.lap();
        return preparation;
    }

    Frame render(const Job& job) override {
        const std::shared_ptr<ptx::Program> program = program_for(job);
        Frame frame;
        frame.device = kind();
        frame.variant = job.variant;
        frame.pixels = Image<Pixel>(job.region_size());
        frame.hits = Image<PixelHit>(job.region_size());
        FrameData data = host_frame_data(job);
        data.pixels = frame.pixels.pixels.data();
        data.hits = frame.hits.pixels.data();

        const EmulatedLaunch emulated(job, *program, data);
        const Stopwatch clock;
        if (const std::optional<ptx::Stop> stop = program->run(emulated.launch)) {
            fail_device("{}",
                        describe_stop(program->module(), *stop, emulated.pixel_of(stop->thread)));
        }
        frame.milliseconds = clock.milliseconds();
        frame.counts = count_pixels(frame.pixels.pixels);
        return frame;
    }

private:
    using Loaded = std::pair<std::string, std::shared_ptr<ptx::Program>>;

    /// Enough for every variant that one comparison flips through.
    static constexpr size_t max_loaded = 24;

    std::shared_ptr<ptx::Program> program_for(const Job& job) {
        const auto compiled = compile_kernel(job, Entry::plain, Stage::ptx);
        std::unique_lock lock(mutex_);
        if (const auto found = std::ranges::find(loaded_, compiled->key, &Loaded::first);
            found != loaded_.end()) {
            std::rotate(found, found + 1, loaded_.end());
            return loaded_.back().second;
        }
        lock.unlock();
        auto program = std::make_shared<ptx::Program>(contracted_module(compiled->ptx));
        lock.lock();
        if (loaded_.size() == max_loaded) loaded_.erase(loaded_.begin());
        return loaded_.emplace_back(compiled->key, std::move(program)).second;
    }

    std::mutex mutex_;
    std::vector<Loaded> loaded_;  ///< The most recently used last.
};

}  // namespace

std::unique_ptr<Device> make_emulator_device() {
    cuda::nvrtc_path();  // Fails, and says where it looked, if there is none.
    return std::make_unique<EmulatorDevice>();
}

}  // namespace nancast
