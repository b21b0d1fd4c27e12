// Follows the ray caster in a reproducer. It reads the values and then the kernel from the top of
// the same file, so the user's macros reach only the last few lines.

struct nancast_functions {
    using nancast_color = nancast::Vec3;
    using nancast_surface = nancast::Surface;
    using nancast_scene = nancast::Scene;
    using nancast_ray = nancast::Ray;
    using nancast_triangle = nancast::Triangle;
    using nancast_hit = nancast::Hit;
#if NANCAST_USERS_SHADE
    static NANCAST_DEVICE_FN nancast_color nancast_shade(const nancast_surface&,
                                                         const nancast_scene&);
#endif
#if NANCAST_USERS_SHADE_RAY
    static NANCAST_DEVICE_FN nancast_color nancast_shade_ray(const nancast_ray&,
                                                             const nancast_scene&);
#endif
#if NANCAST_USERS_INTERSECT
    static NANCAST_DEVICE_FN bool nancast_intersect(const nancast_ray&, const nancast_triangle&,
                                                    nancast_hit&);
#endif
};

namespace nancast::reproducer {

#if NANCAST_USERS_INTERSECT
using ChosenTest = user::Test<nancast_functions>;
#elif NANCAST_MOLLER_TRUMBORE
using ChosenTest = MollerTrumboreTest<Real>;
#else
using ChosenTest = WatertightTest<Real>;
#endif

#if NANCAST_USERS_SHADE
struct ChosenCode {
    using Test = ChosenTest;
    static constexpr bool all_pairs = NANCAST_ALL_PAIRS, shades_rays = false;
    static NANCAST_DEVICE_FN Vec3 shade(const FrameData& data, const FrameSettings& settings,
                                        const Ray&, const Surface& s, U32 sample) {
        return nancast_functions::nancast_shade(s, Scene(data, settings, s.pixel, sample));
    }
};
#elif NANCAST_USERS_SHADE_RAY
struct ChosenCode {
    using Test = ChosenTest;
    static constexpr bool all_pairs = NANCAST_ALL_PAIRS, shades_rays = true;
    static NANCAST_DEVICE_FN Vec3 shade(const FrameData& data, const FrameSettings& settings,
                                        const Ray& ray, PixelPosition pixel, U32 sample) {
        return nancast_functions::nancast_shade_ray(ray, Scene(data, settings, pixel, sample));
    }
};
#else
using ChosenCode = BuiltInCode<Real, ChosenTest, NANCAST_ALL_PAIRS>;
#endif

// Triangles keep their numbers, so the arrays that these index have gaps.
template <class T>
struct Attribute {
    T values[3 * NANCAST_TRIANGLE_COUNT + 1];
    Corners corners[NANCAST_LAST_TRIANGLE + 1];
};

__device__ FrameData frame_data;
__device__ Node tree_nodes[NANCAST_NODE_COUNT];
__device__ LeafTriangle tree_leaves[NANCAST_TRIANGLE_COUNT + 1];
__device__ Attribute<Vec3> all_positions;
__device__ Attribute<Vec3> all_normals;
__device__ Attribute<Vec3> all_colors;
__device__ Attribute<Vec2> all_uvs;
__device__ Vec3 base_colors[NANCAST_LAST_TRIANGLE + 1];

template <class T>
__device__ AttributeView<T> set_corners(Attribute<T>& all, int id, T a, T b, T c) {
    const U32 first = 3 * (frame_data.tree.triangle_count - 1);
    all.values[first] = a, all.values[first + 1] = b, all.values[first + 2] = c;
    all.corners[id] = {{first, first + 1, first + 2}};
    return {all.values, all.corners};
}

template <class T>
__device__ AttributeView<T> set_no_corners(Attribute<T>& all, int id) {
    all.corners[id] = {{no_index, no_index, no_index}};
    return {all.values, all.corners};
}

__device__ void add_triangle(int id, Vec3 v0, Vec3 v1, Vec3 v2) {
    tree_leaves[frame_data.tree.triangle_count++] = LeafTriangle::of({v0, v1, v2, id});
    frame_data.tree.triangles = tree_leaves;
    frame_data.mesh.positions = all_positions.values;
    frame_data.mesh.faces = set_corners(all_positions, id, v0, v1, v2).corners;
}

__device__ void set_base_color(int id, Vec3 color) {
    base_colors[id] = color;
    frame_data.mesh.face_colors = base_colors;
}

#define NANCAST_THE_VALUES
#include __FILE__  // The values, from the top of this file.

// A launch of its own fills the scene, so that the optimiser knows no more of it than in a frame.
extern "C" __global__ void nancast_set_up(Pixel* color, PixelHit* hit) {
#if NANCAST_ONE_RAY
    frame_data.rays = &the_ray[0].x;
#endif
    frame_data.region = {the_pixel.x, the_pixel.y, 1, 1};
    frame_data.pixels = color;
    frame_data.hits = hit;
    add_triangles();
}

extern "C" __global__ void nancast_reproduce() {
    if (blockIdx.x * blockDim.x + threadIdx.x != the_thread) return;
    const FrameData data = frame_data;
    render_pixel<ChosenCode>(data, the_settings, the_pixel);
}

}  // namespace nancast::reproducer

NANCAST_DEVICE_FN bool nancast::Scene::occluded(const Ray& ray) const {
    return occluded_with<reproducer::ChosenCode>(ray);
}

NANCAST_DEVICE_FN nancast::TracedSurface nancast::Scene::trace(const Ray& ray) const {
    return trace_with<reproducer::ChosenCode>(ray);
}

#undef NAN
#define NAN __builtin_bit_cast(float, 0x7fc00001U)  // As in nancast.
#include <cassert>
#include <cstdio>
#pragma nv_diag_suppress 177, 20037  // Unused names, and __device__ on a declaration alone.

#if NANCAST_BY_NVRTC
// Names that shaders like, and that the host's C library has taken.
#define drand48 nancast_drand48
#define gamma nancast_gamma
#define time nancast_time
#endif

#define NANCAST_THE_KERNEL
#include __FILE__  // The kernel, from the top of this file.

// clang-format off
#if NANCAST_USERS_SHADE
NANCAST_DEVICE_FN auto nancast_functions::nancast_shade(
    const nancast_surface& nancast_a, const nancast_scene& nancast_b) -> nancast_color {
    return ::shade(nancast_a, nancast_b);
}
#endif
#if NANCAST_USERS_SHADE_RAY
NANCAST_DEVICE_FN auto nancast_functions::nancast_shade_ray(
    const nancast_ray& nancast_a, const nancast_scene& nancast_b) -> nancast_color {
    return ::shade_ray(nancast_a, nancast_b);
}
#endif
#if NANCAST_USERS_INTERSECT
NANCAST_DEVICE_FN bool nancast_functions::nancast_intersect(
    const nancast_ray& nancast_a, const nancast_triangle& nancast_b, nancast_hit& nancast_c) {
    return ::intersect(nancast_a, nancast_b, nancast_c);
}
#endif
// clang-format on
