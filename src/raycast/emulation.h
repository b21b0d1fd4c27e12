// A job as a launch of the PTX emulator: for the emulator device, and for watch and replay.
#pragma once

#include <string>

#include "ptx/emulator.h"
#include "raycast/job.h"

namespace nancast {

/// For a user's kernel, where the job has none.
constexpr double emulator_timeout_seconds = 120;

/// Parsed, and contracted as ptxas would.
ptx::Module contracted_module(std::string_view ptx);

/// The frame kernel's launch, and the arguments that it points to.
class EmulatedLaunch {
public:
    /// Resets the program's variables and fills its constant settings. The buffers are the job's
    /// inputs, and the pixels and hits of `data` if it has them; append any others to `launch`.
    EmulatedLaunch(const Job& job, ptx::Program& program, const FrameData& data);
    EmulatedLaunch(const EmulatedLaunch&) = delete;
    EmulatedLaunch& operator=(const EmulatedLaunch&) = delete;

    PixelPosition pixel_of(const ptx::ThreadId& thread) const;

    ptx::Launch launch;

private:
    FrameData data_;
    FrameSettings settings_;
    Order order_;
};

/// The innermost line of the user's code, else of any; the pixel; what happened; and what to do.
std::string describe_stop(const ptx::Module& module, const ptx::Stop& stop, PixelPosition pixel);

}  // namespace nancast
