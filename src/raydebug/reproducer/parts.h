// The parts that a reproducer is made of.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "diagnose/replay/replay.h"
#include "raycast/device.h"
#include "raycast/subject.h"

namespace nancast {

/// The fewest triangles found with which a replay ends as `replay` did, and meets the same trouble.
/// They keep their numbers.
Tree excerpt_scene(Device& device, const Job& job, const Replay& replay);

/// Whether the thread was stopped because it did not end.
bool is_endless(const Replay& replay);

/// What a file is made from.
struct ReproducedPixel {
    const Job& job;
    PixelPosition position;
    const Replay& replay;
    Tree scene;
    std::string users_text;  ///< Ready for nvcc.

    /// Whether the file holds the pixel's ray, and not the camera.
    bool has_one_ray() const { return job.samples == 1 || job.rays; }
};

/// The pixel, its ray, the settings and the triangles, in the words of text/entry.cuh.
std::string values_source(const ReproducedPixel& pixel, bool has_tree);

/// Statements that give the mesh's textures the words that the pixel read, and leave the rest zero.
std::string textures_source(const ReproducedPixel& pixel);

/// Likewise for the values of `--set`, in the words of text/set.cuh.
std::string set_values_source(const ReproducedPixel& pixel);

/// What a file does without. The pixel needs none of these, but each changes what the optimiser
/// sees, and so may change the bits.
struct Omissions {
    bool tree = false;
    bool views = false;
    bool absent_inputs = false;  ///< The code for ao, and for attributes that the mesh lacks.
};

/// All of a reproducer after its heading.
std::string reproducer_body(const ReproducedPixel& pixel, Omissions omissions);

/// What nvcc needs to make a reproducer's device code.
std::vector<std::string> reproducer_flags(const Job& job);

/// What became of a pixel.
struct PixelOutcome {
    PixelHit hit{};
    Vec3 color{};
    std::optional<ptx::Stop::Kind> stop{};  ///< With one, the rest means nothing.

    /// Compares bits.
    bool operator==(const PixelOutcome& other) const;
};

/// Compiles reproducers, and runs them in the emulator.
class ReproducerTrial {
public:
    explicit ReproducerTrial(Job job) : job_(std::move(job)) {}

    /// By nvcc, unless there is none or it has failed; then by NVRTC. Null if that fails too.
    std::shared_ptr<const Code> compile_body(const std::string& body);

    /// Gives nothing if the emulator can't run the code.
    std::optional<PixelOutcome> run(std::shared_ptr<const Code> code) const;

    /// The first error of either compiler; else empty.
    const std::string& error() const { return error_; }

private:
    Job job_;
    std::string error_;
};

}  // namespace nancast
