#include "raycast/scene/formats/textures.h"

#include <algorithm>
#include <cstring>

#include "base/text.h"
#include "image/decode.h"
#include "raycast/scene/formats/draft.h"

namespace nancast {

mesh_texture::Face TextureUse::on_face(const std::vector<Vec2>& uvs, Corners corners) const {
    if (corners.index[0] == no_index) return untextured_face;
    mesh_texture::Face face{{}, sampler};
    for (int i = 0; i < 3; ++i) {
        const auto [u, v] = uvs[corners.index[i]];
        const Vec3 uv(transform.offset + transform.along_u * double{u} +
                      transform.along_v * double{v});
        if (!vector::is_finite(uv)) return untextured_face;
        face.uvs[i] = {uv.x, uv.y};
    }
    return face;
}

U32 TextureLoader::add(const std::string& name, const std::function<std::string()>& read,
                       mesh_texture::Sampler sampler) {
    std::vector<U32>& texels = textures_.texels;
    if (!images_.contains(name)) {
        const Image<Rgba8> image = decode_rgba8(read(), name);
        const size_t first = texels.size();
        if (first + image.pixels.size() > max_texels)
            fail("{} takes the mesh past the limit of {} texels", name, with_commas(max_texels));
        texels.resize(first + image.pixels.size());
        std::memcpy(&texels[first], image.pixels.data(), image.pixels.size() * sizeof(U32));
        images_[name] = {U32(first), U32(image.size.width), U32(image.size.height), {}, {}, false};
    }
    const mesh_texture::Sampler& image = images_[name];
    textures_.samplers.push_back({image.first_texel, image.width, image.height, sampler.wrap_u,
                                  sampler.wrap_v, sampler.is_nearest});
    return static_cast<U32>(textures_.samplers.size() - 1);
}

bool lies_within(const Path& file, const Path& folder) {
    std::error_code file_error, folder_error;
    const Path real_file = std::filesystem::weakly_canonical("." / file, file_error);
    const Path real_folder =
        std::filesystem::canonical(folder.empty() ? "." : folder, folder_error);
    return !file_error && !folder_error &&
           std::ranges::mismatch(real_folder, real_file).in1 == real_folder.end();
}

void complete_textures(Mesh& mesh) {
    MeshTextures& textures = mesh.textures;
    const auto has_texture = [](const mesh_texture::Face& face) {
        return face.sampler != no_index;
    };
    if (std::ranges::none_of(textures.faces, has_texture)) {
        textures = {};
        return;
    }
    textures.faces.resize(mesh.faces.size(), untextured_face);
    for (int byte = 0; byte < 256; ++byte)
        textures.levels.push_back(decode_srgb(float(byte) / 255));
}

}  // namespace nancast
