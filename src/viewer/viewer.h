// The interactive viewer, as the commands see it.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>

#include "program/picture.h"
#include "raycast/request/workspace.h"

namespace nancast {

/// The range of the exposure, each way.
constexpr float most_stops = 16;

struct ViewedProgram {
    program::Program program;
    program::PictureRequest picture;
    std::optional<uint64_t> launch;
};

/// The subject is the program, or else the images, or else the request's scene.
struct ViewerOptions {
    Request request;
    std::optional<ViewedProgram> program;
    std::vector<Path> images;  ///< One or two.
    std::optional<Variant> against;
    std::optional<PixelPosition> pixel;  ///< To explain at once.
    std::optional<Size> window;
    std::optional<float> ui_scale;
    float exposure = 0;  ///< In stops.
    Path state_file;     ///< Rewritten with each frame drawn.

    bool is_of_scene() const { return !program && images.empty(); }
};

/// What the window showed when it was closed.
struct ViewerOutcome {
    std::string state;  ///< JSON.
    U32 found = 0;      ///< Bits of `flag`.
};

/// On return, threads may still be at work on `workspace`, so the caller must keep it alive, and
/// end the process without running destructors.
ViewerOutcome run_viewer(Workspace& workspace, const ViewerOptions& options);

/// Works the window by itself for `frames` frames, and returns the figures in docs/contributing.md.
/// As with `run_viewer`, `workspace` must outlive the call.
nlohmann::ordered_json measure_viewer(Workspace& workspace, const ViewerOptions& options,
                                      int frames);

struct DisplayProbe {
    bool window = false;   ///< One opens, with OpenGL 3.3.
    std::string renderer;  ///< OpenGL's name for it.
    bool interop = false;  ///< CUDA can write its buffers.
    std::string reason;    ///< Why `window`, or else `interop`, is false.
};

/// Opens a hidden window and closes it again. Throws no Error.
DisplayProbe probe_display(bool has_gpu);

}  // namespace nancast
