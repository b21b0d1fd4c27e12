// Why a frame or a pixel is as it is. Any device will do: what it can't run, the emulator does.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "diagnose/watch.h"

namespace nancast {

/// One pixel, replayed.
struct PixelStory {
    PixelPosition pixel{};
    Ray ray{};
    int triangle = no_triangle;
    Hit hit{};
    Vec3 color{};         ///< Shaded, as the device gave it.
    U32 flags = 0;        ///< Bits of `flag`.
    std::string printed;  ///< By the user's printf.

    /// The last few values that each line of the user's code gave, in the order that they ran.
    std::vector<Link> values;
};

/// Where two variants' values part, in one pixel.
struct Parting {
    Variant other;
    Vec3 other_color{};
    std::optional<Link> ours, theirs;          ///< Unset if no line's values differ.
    std::optional<Link> ours_far, theirs_far;  ///< The first to differ by more than rounding.
    std::optional<CodeLine> earlier;  ///< A line of nancast's own that parted before the user's.
};

/// Whether the replays gave the GPU's own bits.
enum class Agreement { no_gpu, not_replayed, same, different };

struct Explanation : Diagnosis {
    DeviceKind device = DeviceKind::emulator;
    Variant variant;
    Size size;
    PixelCounts counts;
    bool has_stopped = false;  ///< The first finding then says why, and the counts are 0.
    Agreement agreement = Agreement::no_gpu;
    std::optional<PixelStory> story;
    std::optional<Parting> parting;
};

/// A kernel that faults, asserts or never ends gives a finding, not an error.
Explanation explain_frame(Device& device, const Job& job, const WatchOptions& options = {});

/// The findings of that pixel alone, and its story. Fails if it lies outside the image.
Explanation explain_pixel(Device& device, const Job& job, PixelPosition pixel);

Parting find_parting(Device& device, const Job& job, PixelPosition pixel, const Variant& other);

std::string explanation_text(const Explanation& explanation);
nlohmann::ordered_json explanation_json(const Explanation& explanation);
nlohmann::ordered_json findings_json(const std::vector<Finding>& findings);

}  // namespace nancast
