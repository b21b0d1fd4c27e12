#pragma once

#include <vector>

#include "raycast/scene/formats/gltf/buffers.h"
#include "raycast/scene/formats/gltf/transform.h"

namespace nancast {

/// How a node deforms its mesh.
struct GltfPose {
    GltfValue weights;              ///< Of the morph targets; may be absent.
    std::vector<Transform> joints;  ///< Empty with no skin.
};

/// The primitives of one glTF mesh, before any node's transform. Attributes have corners of
/// their own, and their lists stop at the last face that has them.
struct GltfShape {
    Mesh mesh;
    std::vector<Vec3d> positions;  ///< In place of `mesh.positions`.
};

/// From the accessors' counts alone, with nothing decoded.
struct GltfCounts {
    double triangles = 0, vertices = 0, instances = 0;
};
GltfCounts count_gltf_mesh(const GltfValue& mesh);

GltfShape read_gltf_shape(const GltfValue& mesh, const GltfPose& pose, GltfBuffers& buffers,
                          MeshDraft& draft);

/// Adds a copy of the shape to the draft.
void place_gltf_shape(const GltfShape& shape, const Transform& transform, MeshDraft& draft);

}  // namespace nancast
