#pragma once

#include "raycast/scene/formats/gltf/buffers.h"

namespace nancast {

/// Adds the meshes of the file's scene to the draft, depth first and in the file's order.
/// The limits are checked before any of them is decoded.
void read_gltf_scene(const GltfValue& root, GltfBuffers& buffers, MeshDraft& draft);

}  // namespace nancast
