// Runs a job's kernel, untouched or patched: on the GPU if the device is one, else in the emulator.
#pragma once

#include <stop_token>

#include "diagnose/replay/build.h"
#include "raycast/device.h"

namespace nancast {

/// Null unless it is the GPU.
WatchingDevice* as_gpu(Device& device);

/// The driver takes seconds to compile a patched -G build, and the emulator less than that to run
/// a small frame of it. So this gives null for a small one, and else `gpu`.
WatchingDevice* gpu_for_unwritten(WatchingDevice* gpu, const Job& job);

struct EmulatorStop {
    ptx::Stop stop;
    PixelPosition pixel;
};

struct EmulatedFrame {
    Image<Pixel> pixels;
    std::optional<EmulatorStop> stop;
};

/// `records` is null, or has one for each pixel.
EmulatedFrame emulate_frame(const Job& job, LockedProgram& program, WatchRecord* records,
                            const std::stop_token& abandon);

struct PassResult {
    PatchedFrame frame;
    std::optional<EmulatorStop> stop;
};

/// Only the pass for NaNs is compared: with `untouched` in the emulator, and on the GPU with the
/// frame that lies there.
PassResult run_pass(WatchingDevice* gpu, const Job& job, Build& build, Pass pass,
                    const Image<Pixel>& untouched, const std::stop_token& abandon);

}  // namespace nancast
