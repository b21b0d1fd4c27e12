#pragma once

#include <string>
#include <vector>

#include "raycast/scene/mesh.h"

namespace nancast::test {

/// Faces over random vertices, each with a normal and a uv. Some numbers are NaN, Inf, -0,
/// subnormal or huge.
Mesh random_mesh(unsigned seed, size_t vertices, size_t faces);

struct MeshFile {
    std::string name, bytes;
};

/// A mesh from `random_mesh`, in every format and encoding.
std::vector<MeshFile> in_every_format(const Mesh& mesh);

}  // namespace nancast::test
