#pragma once

#include <string>
#include <vector>

#include "raycast/frame.h"
#include "raycast/job.h"
#include "raycast/kernel/output.h"

namespace nancast {

/// In seconds, for a user's kernel.
constexpr double default_gpu_timeout = 10;

/// The plain kernel after a watch pass.
struct PatchedKernel {
    std::string key;  ///< Equal keys mean equal PTX.
    std::string ptx;
};

/// What a patched kernel recorded, as runs of pixels with equal records.
struct PatchedFrame {
    std::vector<U32> starts;  ///< Each run's first pixel, by index, from 0.
    std::vector<WatchRecord> records;
    uint64_t differing = 0;   ///< From the untouched frame, if that was asked for.
    double milliseconds = 0;  ///< The kernel alone.
};

struct PixelOutput {
    Pixel pixel;
    PixelHit hit;
};

NANCAST_FN bool same_bits(float a, float b) {
    return scalar::bits_of(a) == scalar::bits_of(b) || (scalar::is_nan(a) && scalar::is_nan(b));
}

/// Any NaN equals any NaN, and the flags of a watched frame are passed over.
NANCAST_FN bool same_pixel(const Pixel& a, const Pixel& b) {
    return same_bits(a.color.x, b.color.x) && same_bits(a.color.y, b.color.y) &&
           same_bits(a.color.z, b.color.z) &&
           ((a.flags ^ b.flags) & (flag::hit | flag::nan | flag::inf)) == 0;
}

/// The gpu device, as watch and replay need it. The "untouched frame" is that of the last `render`
/// or `render_untouched`.
class WatchingDevice {
public:
    virtual ~WatchingDevice() = default;

    /// As `Device::render`, but the frame stays on the GPU.
    virtual FrameSummary render_untouched(const Job& job) = 0;
    virtual PixelOutput untouched_pixel(size_t index) const = 0;

    /// Safe from any thread, as `Device::prepare` is.
    virtual void prepare_patched(const PatchedKernel& kernel) = 0;
    virtual PatchedFrame render_patched(const Job& job, const PatchedKernel& kernel,
                                        bool compare) = 0;
};

}  // namespace nancast
