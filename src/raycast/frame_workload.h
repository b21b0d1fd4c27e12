// A job as a workload.
#pragma once

#include "launch/executor.h"
#include "raycast/frame.h"
#include "raycast/job.h"

namespace nancast {

/// The first two buffers of every workload that renders a frame.
constexpr Output pixel_output{0, pixel_layout}, hit_output{1, hit_layout};

/// The code and the outputs, with no launch yet.
Workload frame_outputs(const Job& job, std::shared_ptr<const Code> code);

/// The arguments that every kernel of the ray caster takes. `inputs` has the addresses at which the
/// executor finds the scene.
std::vector<Value> frame_arguments(const Job& job, const FrameData& inputs);

/// One launch of the plain kernel, which has one thread for each pixel. It has no time limit.
Workload plain_workload(const Job& job, std::shared_ptr<const Code> code, const FrameData& inputs);

/// That, for the emulator. `tree` replaces the model's own.
Workload host_workload(const Job& job, const Tree* tree = nullptr);

ptx::ThreadId thread_of_pixel(const Job& job, PixelPosition pixel);
PixelPosition pixel_of_thread(const Job& job, const ptx::ThreadId& thread);

/// Copies the outputs of a run into a frame.
Frame read_frame(const Job& job, DeviceKind device, const Run& run);

}  // namespace nancast
