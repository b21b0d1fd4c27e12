// What a frame's kernel is given, and what it writes.
#pragma once

#include "raycast/kernel/texture.h"
#include "raycast/kernel/tree.h"

namespace nancast {

constexpr int param_count = 16;
constexpr U32 max_ao_rays = 1024;
constexpr U32 max_pixel_samples = 65536;

enum class Show : U32 {
    shaded,
    normal,
    depth,
    triangle,
    barycentric,
    cost,
    problems,
    origin,
    error
};

/// The bits of `Pixel::flags`. A pixel is never both `nan` and `inf`. Its first sample decides
/// `hit`.
namespace flag {
constexpr U32 hit = 1;
constexpr U32 nan = 2;
constexpr U32 inf = 4;
constexpr U32 hidden = 8;          ///< Only in a watched frame.
constexpr U32 uninitialised = 16;  ///< Only in a watched frame.
constexpr U32 trouble = nan | inf | hidden | uninitialised;
constexpr U32 race = 32;       ///< Only for `--fail-on`.
constexpr U32 precision = 64;  ///< Likewise.
}  // namespace flag

/// The colour is linear in the `shaded` view, and ready for display in the others.
struct alignas(16) Pixel {
    Vec3 color;
    U32 flags;
};

/// +Inf and `no_triangle` on a miss.
struct alignas(8) PixelHit {
    float t;
    int triangle;
};

NANCAST_FN PixelHit pixel_hit(const Intersection& found) {
    return {found.found() ? found.hit.t : scalar::infinity(), found.triangle};
}

struct PixelPosition {
    int x, y;
};

/// A rectangle of the image.
struct Region {
    int x, y, width, height;
};

struct MeshView {
    const Vec3* positions;
    const Corners* faces;
    AttributeView<Vec3> normals;
    AttributeView<Vec3> colors;
    AttributeView<Vec2> uvs;
    const Vec3* face_colors;  ///< May be null.
    mesh_texture::View textures;

    NANCAST_FN Triangle triangle(int id) const {
        const Corners face = faces[id];
        return {positions[face.index[0]], positions[face.index[1]], positions[face.index[2]], id};
    }
};

/// The ray of pixel (x, y) points along `forward + dx * right + dy * down`, where dx and dy are
/// measured in pixels from the image's centre.
struct CameraView {
    Vec3 eye, forward, right, down;
};

/// The values that the `params` switch passes as an argument, in constant memory, or as literals.
/// Every member is 4 bytes wide, with no padding.
struct FrameSettings {
    int width, height;
    CameraView camera;
    Vec3 light;  ///< Unit, toward the key light.
    Vec3 sky;    ///< Unit, upward.
    float diagonal;
    float near_depth, far_depth;  ///< The ends of the `depth` view's scale.
    Show show;
    U32 ao_rays;
    float params[param_count];
    U32 samples;
};

/// Always a kernel argument. The outputs cover `region`, row by row.
struct FrameData {
    TreeView tree;
    MeshView mesh;
    const float* rays;  ///< Six for each pixel of the whole image, or null to use the camera.
    Region region;
    Pixel* pixels;
    PixelHit* hits;
    unsigned short* occluded;  ///< Between the built-in passes: how many ao rays were blocked.

    NANCAST_FN U32 output_index(PixelPosition pixel) const {
        return static_cast<U32>((pixel.y - region.y) * region.width + (pixel.x - region.x));
    }
};

}  // namespace nancast
