#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/file.h"
#include "compile/source.h"
#include "compile/variant.h"
#include "image/image.h"
#include "raycast/scene/camera.h"

namespace nancast {

enum class DeviceKind { gpu, cpu, emulator };

/// What the user asked for: a command line, a test of a suite, or the viewer's state. What is
/// unset comes from the example, or has a default. Points are in the mesh file's coordinates.
struct Request {
    Path mesh;  ///< Empty for the example's mesh, or the demo scene.
    bool skip_bad = false;
    bool allow_outside = false;
    bool textures = true;
    std::optional<Size> size;
    CameraRequest camera;
    Path rays;
    Path kernel;
    std::vector<Path> include_folders;
    std::vector<std::string> defines;
    std::optional<Compiler> compiler;  ///< Unset is `auto`.
    std::map<int, float> params;
    std::vector<std::string> values;  ///< NAME=VALUE or NAME=FILE.
    std::string example;
    Variant variant;
    std::optional<DeviceKind> device;  ///< Unset is `auto`.
    std::string arch;
    std::optional<double> timeout;
    Show show = Show::shaded;
    std::optional<U32> ao;
    std::optional<U32> samples;
    bool highlight = true;
    std::optional<U32> fail_on;  ///< Bits of `flag`.
    bool precision = false;      ///< These two are no shared options.
    double tolerance = 0.01;

    /// Set if anything asks for the causes of outputs that are wrong and finite.
    std::optional<double> precision_tolerance() const {
        const bool is_wanted =
            precision || show == Show::error || (fail_on.value_or(0) & flag::precision) != 0;
        return is_wanted ? std::optional(tolerance) : std::nullopt;
    }
};

}  // namespace nancast
