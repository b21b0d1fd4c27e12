#pragma once

#include <string>

#include "raycast/scene/formats/gltf/json.h"

namespace nancast {

bool is_data_uri(const GltfValue& uri);

std::string decode_data_uri(const GltfValue& uri);

/// The file that a relative URI names. Unless `allow_outside`, it lies in or below the glTF
/// file's folder, with links followed.
Path resolve_uri(const GltfValue& uri, const Path& gltf_file, bool allow_outside);

}  // namespace nancast
