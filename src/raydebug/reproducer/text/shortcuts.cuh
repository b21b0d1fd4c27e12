// Shorter forms of the ray caster's functions, which are right for one pixel of one scene. What
// only the long forms used then drops out of the file.
namespace nancast {

#if NANCAST_ONE_RAY
NANCAST_FN Ray primary_ray(const FrameData& data, const FrameSettings&, PixelPosition, U32) {
    const float* ray = data.rays;
    return {{ray[0], ray[1], ray[2]}, {ray[3], ray[4], ray[5]}};
}
#endif

#if NANCAST_NO_VIEWS
template <class Code>
NANCAST_FN void render_pixel(const FrameData& data, const FrameSettings& settings,
                             PixelPosition pixel) {
    const Ray ray = primary_ray(data, settings, pixel, 0);
    const Intersection found = cast<Code, Goal::nearest>(data.tree, ray);
    *data.hits = pixel_hit(found);
    *data.pixels = {background_color(), 0};
    if (!found.found()) return;
    const Surface surface = surface_at(data.mesh, ray, found, pixel);
    *data.pixels = {Code::shade(data, settings, ray, surface, 0), 0};
}
#endif

#if NANCAST_NO_AO
template <class Code>
NANCAST_FN U32 count_occluded(const FrameData&, const FrameSettings&, const Ray&, PixelHit,
                              PixelPosition, U32) {
    return 0;
}
#endif

#if NANCAST_NO_TREE
template <class Code, Goal goal>
NANCAST_FN Intersection cast(const TreeView& tree, const Ray& ray) {
    Search<typename Code::Test, goal> search(ray);
    if (!is_traceable(ray)) return search.result();
    NANCAST_NO_UNROLL
    for (U32 i = 0; i < tree.triangle_count; ++i) {
        if (search.visit(tree.triangles[i])) break;
    }
    return search.result();
}
#endif

namespace surface {

#if NANCAST_NO_NORMALS
NANCAST_FN Vec3 smooth_normal(const MeshView&, int, const Hit&, Vec3 flat) {
    return flat;
}
#endif

#if NANCAST_NO_COLORS
NANCAST_FN Vec3 color_at(const MeshView& mesh, int face, const Hit&) {
    return mesh.face_colors ? mesh.face_colors[face] : Vec3{plain_grey, plain_grey, plain_grey};
}
#endif

#if NANCAST_NO_UVS
NANCAST_FN Vec2 uv_at(const MeshView&, int, const Hit& hit) {
    return {hit.u, hit.v};
}
#endif

}  // namespace surface

#if NANCAST_NO_TEXTURES
namespace mesh_texture {
NANCAST_FN Vec3 applied(const View&, int, const Hit&, Vec3 color) {
    return color;
}
}  // namespace mesh_texture
#endif

}  // namespace nancast
