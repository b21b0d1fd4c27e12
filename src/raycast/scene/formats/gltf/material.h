#pragma once

#include "raycast/scene/formats/gltf/buffers.h"

namespace nancast {

/// A material's `baseColorTexture`, or what an older workflow has in its place. May be absent.
GltfValue base_color_texture(const GltfValue& material);

/// The attribute that such a texture is read at: "TEXCOORD_0".
std::string uv_attribute_of(const GltfValue& reference);

/// Fails if the image is missing or can't be decoded.
TextureUse load_gltf_texture(const GltfValue& reference, GltfBuffers& buffers, MeshDraft& draft);

}  // namespace nancast
