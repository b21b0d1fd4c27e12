// Base-colour textures. Plain arithmetic filters them, since the bits of a texture unit are a
// card's own.
#pragma once

#include "raycast/kernel/attribute.h"
#include "raycast/kernel/ray.h"

// A namespace of their own keeps these names from a kernel that says `using namespace nancast`.
namespace nancast::mesh_texture {

enum class Wrap : unsigned char { repeat, clamp, mirror };

/// An image, and how a material reads it.
struct alignas(16) Sampler {
    U32 first_texel, width, height;
    Wrap wrap_u, wrap_v;
    bool is_nearest;
};

/// The uvs are finite and transformed, and (0, 0) is the image's top left corner.
struct alignas(16) Face {
    Vec2 uvs[3];
    U32 sampler;  ///< `no_index` for a face with no texture.
};

struct View {
    const Face* faces;  ///< One for each face of the mesh; null if none has a texture.
    const Sampler* samplers;
    const U32* texels;    ///< sRGB, with red in the lowest byte.
    const float* levels;  ///< The linear value of each byte.
};

/// The two columns or rows round a coordinate, and the share of the second.
struct Neighbours {
    U32 first, second;
    float share;
};

NANCAST_FN Neighbours neighbours_of(float coordinate, U32 size, Wrap wrap, bool is_nearest) {
    using namespace scalar;
    float unit = sub_rn(coordinate, scalar::floor(coordinate));
    if (wrap == Wrap::clamp) unit = lesser(greater(coordinate, 0.0F), 1.0F);
    if (wrap == Wrap::mirror && scalar::floor(coordinate) != 2 * scalar::floor(coordinate * 0.5F))
        unit = sub_rn(1.0F, unit);
    const float place = fused(unit, float(size), is_nearest ? 0.0F : -0.5F);
    const int first = int(scalar::floor(place)), last = int(size) - 1;
    const bool repeats = wrap == Wrap::repeat;
    return {U32(first < 0      ? (repeats ? last : 0)
                : first > last ? last
                               : first),
            U32(first < last ? first + 1
                : repeats    ? 0
                             : last),
            is_nearest ? 0.0F : sub_rn(place, scalar::floor(place))};
}

NANCAST_FN Vec3 texel_at(const View& view, const Sampler& sampler, U32 x, U32 y) {
    const U32 bytes = view.texels[sampler.first_texel + y * sampler.width + x];
    return {view.levels[bytes & 255], view.levels[bytes >> 8 & 255],
            view.levels[bytes >> 16 & 255]};
}

NANCAST_FN Vec3 mixed(Vec3 a, Vec3 b, float share) {
    return a + (b - a) * share;
}

/// `color` times the face's texture at the hit.
NANCAST_FN Vec3 applied(const View& view, int triangle, const Hit& hit, Vec3 color) {
    using namespace scalar;
    if (view.faces == nullptr) return color;
    const Face face = view.faces[triangle];
    if (face.sampler == no_index) return color;
    const Sampler sampler = view.samplers[face.sampler];
    const Vec2 a = face.uvs[0], b = face.uvs[1], c = face.uvs[2];
    const float u = fused(hit.u, sub_rn(b.x, a.x), fused(hit.v, sub_rn(c.x, a.x), a.x));
    const float v = fused(hit.u, sub_rn(b.y, a.y), fused(hit.v, sub_rn(c.y, a.y), a.y));
    // A user's `intersect` may give any hit, and the pixel is then flagged for that.
    if (!is_finite(u) || !is_finite(v)) return color;
    const Neighbours x = neighbours_of(u, sampler.width, sampler.wrap_u, sampler.is_nearest);
    const Neighbours y = neighbours_of(v, sampler.height, sampler.wrap_v, sampler.is_nearest);
    const Vec3 above = mixed(texel_at(view, sampler, x.first, y.first),
                             texel_at(view, sampler, x.second, y.first), x.share);
    const Vec3 below = mixed(texel_at(view, sampler, x.first, y.second),
                             texel_at(view, sampler, x.second, y.second), x.share);
    return color * mixed(above, below, y.share);
}

}  // namespace nancast::mesh_texture
