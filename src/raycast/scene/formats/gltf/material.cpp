#include "raycast/scene/formats/gltf/material.h"

#include <cmath>

namespace nancast {
namespace {

// glTF has OpenGL's numbers.
constexpr uint64_t gl_nearest = 9728, gl_clamp_to_edge = 33071, gl_mirrored_repeat = 33648;

mesh_texture::Wrap wrap_of(const GltfValue& mode) {
    using enum mesh_texture::Wrap;
    const uint64_t number = mode.whole_or(0);
    return number == gl_clamp_to_edge ? clamp : number == gl_mirrored_repeat ? mirror : repeat;
}

/// Scales, then turns anticlockwise as the image is seen, then shifts.
UvTransform uv_transform_of(const GltfValue& extension) {
    const std::vector<double> offset = extension["offset"].numbers_or({0, 0}),
                              scale = extension["scale"].numbers_or({1, 1});
    const double angle = extension["rotation"] ? extension["rotation"].number() : 0;
    return {{offset[0], offset[1], 0},
            Vec3d{std::cos(angle), -std::sin(angle), 0} * scale[0],
            Vec3d{std::sin(angle), std::cos(angle), 0} * scale[1]};
}

}  // namespace

GltfValue base_color_texture(const GltfValue& material) {
    GltfValue older = material.extension("KHR_materials_pbrSpecularGlossiness")["diffuseTexture"];
    return older ? older : material["pbrMetallicRoughness"]["baseColorTexture"];
}

std::string uv_attribute_of(const GltfValue& reference) {
    const GltfValue overriding = reference.extension("KHR_texture_transform")["texCoord"];
    return fmt::format("TEXCOORD_{}", overriding.whole_or(reference["texCoord"].whole_or(0)));
}

TextureUse load_gltf_texture(const GltfValue& reference, GltfBuffers& buffers, MeshDraft& draft) {
    const GltfValue texture = reference["index"].refers_to("textures"), source = texture["source"];
    if (!source) texture.refuse("has no PNG or JPEG image");
    mesh_texture::Sampler sampler{};
    if (texture["sampler"]) {
        const GltfValue modes = texture["sampler"].refers_to("samplers");
        sampler.wrap_u = wrap_of(modes["wrapS"]);
        sampler.wrap_v = wrap_of(modes["wrapT"]);
        sampler.is_nearest = modes["magFilter"].whole_or(0) == gl_nearest;
    }
    const GltfValue image = source.refers_to("images");
    const std::string name = fmt::format("{}: images[{}]", draft.mesh.name, source.whole());
    return {draft.textures.add(
                name, [&] { return buffers.image(image); }, sampler),
            uv_transform_of(reference.extension("KHR_texture_transform"))};
}

}  // namespace nancast
