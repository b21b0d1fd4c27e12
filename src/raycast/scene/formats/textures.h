// Base-colour textures, for the readers of all formats.
#pragma once

#include <functional>
#include <map>

#include "raycast/scene/mesh.h"

namespace nancast {

/// Of all of a mesh's images together: 2 GB.
constexpr uint64_t max_texels = uint64_t{1} << 29;

constexpr mesh_texture::Face untextured_face{{}, no_index};

/// The uvs of a file to those of an image: `offset + u * along_u + v * along_v`.
struct UvTransform {
    Vec3d offset{0, 0, 0}, along_u{1, 0, 0}, along_v{0, 1, 0};
};

/// A material's texture.
struct TextureUse {
    U32 sampler = no_index;
    UvTransform transform{};

    /// A face whose uvs are missing or not finite stays untextured.
    mesh_texture::Face on_face(const std::vector<Vec2>& uvs, Corners corners) const;
};

/// Adds images and samplers to a mesh, each once.
class TextureLoader {
public:
    explicit TextureLoader(MeshTextures& textures) : textures_(textures) {}

    /// Returns the sampler's index. `name` tells the image from all others, and is for messages.
    /// Fails as `read` does, or if the image can't be decoded.
    U32 add(const std::string& name, const std::function<std::string()>& read,
            mesh_texture::Sampler sampler);

private:
    MeshTextures& textures_;
    std::map<std::string, mesh_texture::Sampler> images_;
};

/// Whether the file is in or below the folder, with links followed.
bool lies_within(const Path& file, const Path& folder);

/// Gives each face an entry, or drops all if none has a texture.
void complete_textures(Mesh& mesh);

}  // namespace nancast
