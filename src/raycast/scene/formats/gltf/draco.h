#pragma once

#include <memory>
#include <optional>

#include "raycast/scene/formats/gltf/accessor.h"

namespace draco {
class Mesh;
}

namespace nancast {

/// A primitive compressed with KHR_draco_mesh_compression. Everything in it has the place of
/// the compressed data. It is empty if the file was truncated.
class DracoPrimitive {
public:
    DracoPrimitive(const GltfValue& extension, GltfBuffers& buffers);
    ~DracoPrimitive();

    /// Of a list of triangles.
    GltfArray indices() const;

    /// Nothing if the attribute isn't among the compressed ones.
    std::optional<GltfArray> attribute(std::string_view name, const GltfValue& accessor,
                                       size_t width) const;

private:
    GltfValue extension_;
    Place place_;
    std::unique_ptr<draco::Mesh> mesh_;
};

}  // namespace nancast
