#include <fmt/core.h>

#include "base/text.h"
#include "raycast/frame_workload.h"
#include "raycast/kernel/camera_ray.h"
#include "raydebug/reproducer/parts.h"

namespace nancast {
namespace {

/// Exact. C++ has no literal for a NaN or an Inf.
std::string float_source(float value) {
    if (!scalar::is_finite(value))
        return fmt::format("__builtin_bit_cast(float, {:#x}U)", scalar::bits_of(value));
    return fmt::format("{:a}F", static_cast<double>(value));
}

std::string vector_source(Vec3 v) {
    return fmt::format("{{{}, {}, {}}}", float_source(v.x), float_source(v.y), float_source(v.z));
}

std::string vector_source(Vec2 v) {
    return fmt::format("{{{}, {}}}", float_source(v.x), float_source(v.y));
}

template <class Vector>
std::string corners_source(Vector a, Vector b, Vector c) {
    return fmt::format(",\n        {},\n        {},\n        {}", vector_source(a),
                       vector_source(b), vector_source(c));
}

template <class T>
std::string attribute_source(const Mesh& mesh, const Attribute<T>& attribute, size_t face,
                             std::string_view name) {
    if (attribute.values.empty()) return "";
    const auto [a, b, c] = mesh.corners_of(attribute, face).index;
    const std::vector<T>& values = attribute.values;
    return fmt::format("    frame_data.mesh.{0} = {1}(all_{0}, {2}{3});\n", name,
                       a == no_index ? "set_no_corners" : "set_corners", face,
                       a == no_index ? "" : corners_source(values[a], values[b], values[c]));
}

std::string triangles_source(const Mesh& mesh, const Tree& scene) {
    std::string text;
    for (const LeafTriangle& leaf : scene.triangles) {
        const Triangle t = leaf.triangle();
        const auto face = static_cast<size_t>(t.id);
        text += fmt::format("    add_triangle({}{});\n", t.id, corners_source(t.v0, t.v1, t.v2));
        text += attribute_source(mesh, mesh.normals, face, "normals") +
                attribute_source(mesh, mesh.colors, face, "colors") +
                attribute_source(mesh, mesh.uvs, face, "uvs");
        if (!mesh.face_colors.empty()) {
            text += fmt::format("    set_base_color({}, {});\n", t.id,
                                vector_source(mesh.face_colors[face]));
        }
    }
    return text;
}

std::string nodes_source(const Tree& scene) {
    std::string text = "    frame_data.tree.nodes = tree_nodes;\n";
    for (size_t n = 0; n < scene.nodes.size(); ++n) {
        const Node& node = scene.nodes[n];
        for (int slot = 0; slot < node_width; ++slot) {
            const auto corner = [&](int side) {
                return Vec3{node.planes[side].of[slot], node.planes[2 + side].of[slot],
                            node.planes[4 + side].of[slot]};
            };
            const Box box{corner(0), corner(1)};
            const std::string bounds =
                box.is_empty() ? "Box::empty()"
                               : fmt::format("{{{},\n        {}}}", vector_source(box.min),
                                             vector_source(box.max));
            text += fmt::format("    tree_nodes[{}].set_child({}, {}, {:#x}U);\n", n, slot, bounds,
                                node.children.of[slot]);
        }
    }
    return text;
}

std::string camera_source(const CameraView& camera) {
    return fmt::format("    .camera = {{{}{}}},\n", vector_source(camera.eye),
                       corners_source(camera.forward, camera.right, camera.down));
}

std::string settings_source(const Job& job, bool has_camera) {
    const FrameSettings settings = frame_settings(job);
    std::vector<std::string> params;
    for (const float param : settings.params) params.push_back(float_source(param));
    while (!params.empty() && params.back() == float_source(0)) params.pop_back();
    // A kernel's arguments lie in constant memory too.
    return fmt::format(
        "{} FrameSettings the_settings = {{\n    .width = {}, .height = {},\n{}    .light = {},\n"
        "    .sky = {},\n    .diagonal = {}, .ao_rays = {},\n    .params = {{{}}}, .samples = "
        "{}}};\n",
        job.variant.params == ParamPassing::literal ? "__device__ constexpr" : "__constant__",
        settings.width, settings.height, has_camera ? camera_source(settings.camera) : "",
        vector_source(settings.light), vector_source(settings.sky), float_source(settings.diagonal),
        settings.ao_rays, join(params, ", "), settings.samples);
}

}  // namespace

std::string values_source(const ReproducedPixel& reproduced, bool has_tree) {
    const auto& [job, pixel, replay, scene, users_text] = reproduced;
    const Ray ray = primary_ray(host_frame_data(job), frame_settings(job), pixel);
    const ptx::ThreadId thread = thread_of_pixel(job, pixel);
    return fmt::format(
        "__constant__ PixelPosition the_pixel = {{{}, {}}};\n"
        "__constant__ U32 the_thread = {};\n"
        "__device__ Vec3 the_ray[] = {{\n    {},  // Its origin.\n    {}}};\n"
        "{}\n__device__ void add_triangles() {{\n{}{}{}}}\n",
        pixel.x, pixel.y, thread.block.x * block_size + thread.thread.x, vector_source(ray.origin),
        vector_source(ray.direction), settings_source(job, !reproduced.has_one_ray()),
        triangles_source(job.model->mesh(), scene), has_tree ? nodes_source(scene) : "",
        textures_source(reproduced));
}

}  // namespace nancast
