// Faults that people have met in real code, each with a fixed twin named NAME-fixed.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "compile/source.h"
#include "raycast/request/request.h"
#include "raycast/scene/mesh.h"

namespace nancast {

struct Example {
    std::string name;
    std::string summary;  ///< One line: the fault, or for a twin the fix.
    bool is_fixed = false;
    std::string variant;  ///< One under which the fault shows; an example never sets it.
};

/// Each fault, then its twin.
std::span<const Example> examples();

/// Null if there is none.
const Example* find_example(std::string_view name);

/// Fills in the camera, if the user set neither it nor a mesh. Fails, listing the examples, for an
/// unknown one. A request with no example comes back as it is.
Request with_example(Request request);

Mesh example_mesh(std::string_view name);

/// None where the fault is the mesh's, and the built-in kernel runs.
std::optional<UserKernel> example_kernel(std::string_view name);

/// The OBJ file of an example whose mesh is one; the others' are generated.
std::optional<std::string> example_mesh_text(std::string_view name);

/// The lines that a fault's twin takes out ("-") and puts in ("+").
std::string_view example_fix(std::string_view name);

}  // namespace nancast
