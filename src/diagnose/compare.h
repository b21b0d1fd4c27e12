// One frame under many variants, and the switches responsible for a difference.
#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "base/error.h"
#include "raycast/device.h"
#include "raycast/picture.h"

namespace nancast {

struct NamedVariant {
    std::string name;
    Variant variant;
};

/// Pixels that are not as in the frame of the job's own variant.
struct Changes {
    uint64_t differing = 0;    ///< In any bit.
    uint64_t nan_moved = 0;    ///< They have a NaN, hidden or not, in one frame alone.
    uint64_t value_moved = 0;  ///< Finite in both, and further apart than rounding puts them.
};

/// Pixels that are not as the built-in watertight test has them in `reference`.
struct GeometryErrors {
    uint64_t holes = 0;
    uint64_t wrong_triangles = 0;  ///< Another face at another distance, or one where none is.
};

struct Trial : NamedVariant, Changes, GeometryErrors {
    std::optional<Error> error;  ///< Why it has no frame.
    PixelCounts counts;
    double milliseconds = 0;
    std::optional<Region> part;  ///< All that was rendered, where the whole would take too long.
    bool same_user_code = false;
    Image<Rgb8> picture;  ///< Small, with holes and wrong triangles marked.
};

struct Flip : Trial {
    const Switch* flipped = nullptr;
    bool changes_nan = false;
    bool changes_values = false;
};

struct Comparison {
    Trial baseline;
    std::vector<Trial> variants;
    std::vector<Flip> flips;  ///< Each other value of each switch.
    std::vector<std::string> notes;

    /// The names of switches, in the order of their table.
    std::vector<std::string> responsible() const;
    std::vector<std::string> changes_values() const;
};

/// The presets that the device can run, after the job's own variant if that is none of them.
std::vector<NamedVariant> usual_variants(const Device& device, const Job& job);

struct CompareOptions {
    Look look{};
    bool find_unwritten = false;  ///< Adds the count of `uninitialised` pixels to the baseline.
    std::stop_token abandon{};    ///< Once this is set, the work ends early, with an Error.
};

/// Fails if the job's own variant does, or the GPU is lost; other errors are kept in the trials.
Comparison compare_variants(Device& device, const Job& job,
                            const std::vector<NamedVariant>& variants,
                            const CompareOptions& options = {});

/// The table, then what each responsible switch does.
std::string comparison_text(const Comparison& comparison);

/// Labelled pictures of the variants, and of the flips that matter.
Image<Rgb8> contact_sheet(const Comparison& comparison);

}  // namespace nancast
