#pragma once

#include <optional>

#include "raycast/scene/formats/gltf/draco.h"
#include "raycast/scene/formats/gltf/shape.h"

namespace nancast {

/// The arrays of one primitive: decompressed, morphed and skinned.
class GltfPrimitive {
public:
    GltfPrimitive(const GltfValue& primitive, const GltfPose& pose, GltfBuffers& buffers);

    /// Whether its arrays are just their accessors', so that other primitives may share them.
    bool is_plain() const;
    bool is_compressed() const { return draco_.has_value(); }

    /// Nothing if the primitive has none.
    std::optional<GltfArray> indices() const;

    /// The primitive must have it.
    GltfArray attribute(std::string_view name, size_t least_width, size_t most_width) const;

private:
    GltfArray stored_attribute(std::string_view name, size_t least_width, size_t most_width) const;
    void morph(std::string_view name, GltfArray& array) const;
    void skin(bool normals, GltfArray& array) const;

    GltfValue primitive_;
    const GltfPose& pose_;
    GltfBuffers& buffers_;
    std::optional<DracoPrimitive> draco_;
};

}  // namespace nancast
