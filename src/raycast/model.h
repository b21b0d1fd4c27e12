#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "raycast/bvh/tree.h"
#include "raycast/kernel/frame.h"
#include "raycast/scene/inspect.h"

namespace nancast {

/// A mesh, and what is worked out from it once. Safe to share between threads.
class Model {
public:
    explicit Model(Mesh mesh);

    const Mesh& mesh() const { return mesh_; }

    /// Stray vertices aside. Never empty.
    const Box& bounds() const { return bounds_; }

    /// Those with a non-finite vertex, in order.
    const std::vector<uint32_t>& undrawable_faces() const { return undrawable_faces_; }

    /// The reader's warnings, and one on the faces that can't be drawn.
    std::vector<std::string> warnings() const;

    // Each made on first use.
    const Tree& host_tree() const;
    const Inspection& inspection() const;

    MeshView host_view() const;

private:
    Mesh mesh_;
    Box bounds_;
    std::vector<uint32_t> undrawable_faces_;
    mutable std::once_flag tree_built_, inspected_;
    mutable Tree tree_;
    mutable Inspection inspection_;
};

/// `place(vector)` gives the address at which a device finds each array that is not empty.
template <class Locate>
MeshView mesh_view(const Mesh& mesh, Locate place) {
    const auto address = [&](const auto& values) {
        return values.empty() ? nullptr : place(values);
    };
    const Corners* faces = address(mesh.faces);
    const auto view = [&]<class T>(const Attribute<T>& attribute) {
        if (attribute.values.empty()) return AttributeView<T>{};
        return AttributeView<T>{place(attribute.values),
                                attribute.corners.empty() ? faces : place(attribute.corners)};
    };
    const MeshTextures& textures = mesh.textures;
    return {address(mesh.positions),
            faces,
            view(mesh.normals),
            view(mesh.colors),
            view(mesh.uvs),
            address(mesh.face_colors),
            {address(textures.faces), address(textures.samplers), address(textures.texels),
             address(textures.levels)}};
}

}  // namespace nancast
