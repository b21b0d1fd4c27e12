#include "raycast/request/examples.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/error.h"
#include "base/text.h"
#include "compile/example_files.h"
#include "raycast/scene/read.h"
#include "raycast/scene/shapes.h"

namespace nancast {

namespace {

struct ExampleScene {
    Mesh (*mesh)();  ///< Null where the mesh is the example's OBJ file.
    CameraRequest camera;
};

/// The examples' generated meshes, and where each is seen from.
namespace example_scene {

constexpr Vec3 orange{0.85, 0.36, 0.08}, blue{0.07, 0.28, 0.68}, green{0.10, 0.50, 0.30};
constexpr Vec3 red{0.66, 0.10, 0.09}, gold{0.75, 0.60, 0.15}, slate{0.10, 0.11, 0.14};
constexpr double miniature_scale = 4e-3, nanometre = 1e-9;

MeshBuilder on_floor(const char* name, float half_width = 2.5F) {
    MeshBuilder scene(name);
    scene.add_floor(half_width, 6, {0.62, 0.61, 0.58}, {0.36, 0.37, 0.39});
    return scene;
}

CameraRequest looking(Vec3d eye, Vec3d target, double scale = 1) {
    return {eye * scale, target * scale, Vec3d{0, 1, 0}, 34};
}

CameraRequest at_floor(double scale = 1) {
    return looking({1.3, 2.6, 5.9}, {0, 0.7, 0}, scale);
}

Mesh scaled(Mesh mesh, double scale) {
    for (Vec3& position : mesh.positions) position = Vec3(Vec3d(position) * scale);
    return mesh;
}

Mesh still_life_mesh() {
    MeshBuilder scene = on_floor("still life");
    scene.add_box({0.55, 0.16, -0.6}, {0.7, 0.15, 0.5}, slate);
    scene.add_knot({0.55, 1.27, -0.6}, 0.95, orange, 128);
    scene.add_sphere({-1.15, 0.75, 0.45}, 0.75, blue);
    scene.add_torus({0.55, 0.15, 1.35}, 0.4, 0.15, {0.16, 0.50, 0.22}, 40);
    scene.add_box({1.75, 0.31, 0.5}, {0.3, 0.3, 0.3}, red, 0.1);
    return scene.finish();
}

Mesh balls_mesh() {
    MeshBuilder scene = on_floor("balls");
    scene.add_sphere({-0.1, 0.85, -0.6}, 0.85, blue, 40);
    scene.add_sphere({-1.35, 0.5, 0.7}, 0.5, red, 32);
    scene.add_sphere({1.35, 0.55, 0.4}, 0.55, gold, 32);
    scene.add_sphere({0.2, 0.33, 1.4}, 0.33, green, 24);
    return scene.finish();
}

/// A six-sided prism with a point, leaning so that no face is square to an axis.
void add_crystal(MeshBuilder& scene, Vec3d foot, Vec3d axis, double radius, Vec3 color) {
    const Vec3d across = math::normalize(math::cross(axis, Vec3d{0.3, 0.1, 1}));
    const Vec3d along = math::normalize(math::cross(axis, across));
    const auto corner = [&](int side, double height) {
        const double angle = side % 6 * std::numbers::pi / 3;
        return Vec3(foot + height * axis +
                    radius * (std::cos(angle) * across + std::sin(angle) * along));
    };
    for (int side = 0; side < 6; ++side) {
        const Vec3 left = corner(side, 0.75), right = corner(side + 1, 0.75);
        scene.add_quad(corner(side, 0.2), corner(side + 1, 0.2), right, left, color);
        scene.add_triangle(left, right, Vec3(foot + axis), color);
        scene.add_triangle(corner(side + 1, 0.2), corner(side, 0.2), Vec3(foot), color);
    }
}

Mesh crystals_mesh() {
    MeshBuilder scene = on_floor("crystals");
    add_crystal(scene, {0.2, -0.2, -0.4}, {0.17, 2.5, -0.1}, 0.4, blue);
    add_crystal(scene, {0, -0.2, -0.2}, {-0.95, 1.9, 0.23}, 0.3, green);
    add_crystal(scene, {0.4, -0.2, -0.2}, {1.3, 1.7, 0.11}, 0.29, gold);
    add_crystal(scene, {0.2, -0.15, 0}, {0.31, 1.2, 1.05}, 0.24, orange);
    add_crystal(scene, {0, -0.1, 0}, {-0.57, 0.83, 1.1}, 0.17, blue);
    scene.add_sphere({-1.55, 0.42, 0.9}, 0.42, red, 32);
    return scene.finish();
}

Mesh nanoparticles_mesh() {
    MeshBuilder scene = on_floor("nanoparticles", 8);
    scene.add_sphere({0, 2.6, 0}, 2.6, gold, 20);
    for (int i = 0; i < 7; ++i) {
        const double angle = 0.9 * i + 0.7;
        const double radius = 0.6 + 0.15 * (i % 3);
        scene.add_sphere({4.3 * std::sin(angle), radius, 4.3 * std::cos(angle)}, radius,
                         i % 2 == 0 ? blue : red, 20);
    }
    return scaled(scene.finish(), nanometre);
}

/// As a simplifier leaves them, when it merges vertices and keeps their faces.
Mesh collapsed_faces_mesh() {
    Mesh mesh = balls_mesh();
    const size_t sound_faces = mesh.faces.size();
    for (size_t face = 0; face < sound_faces; face += 23) {
        const Corners smooth = mesh.normals.corners[face];
        if (smooth.index[0] == no_index) continue;
        const U32 vertex = mesh.faces[face].index[0];
        mesh.faces.push_back({{vertex, vertex, vertex}});
        mesh.normals.corners.push_back(smooth);
        mesh.uvs.corners.push_back(smooth);
        mesh.face_colors.push_back(slate);
    }
    return mesh;
}

Mesh framed_quad_mesh() {
    MeshBuilder scene("framed quad");
    const Vec3 paper{0.85, 0.80, 0.68};
    scene.add_triangle({-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, paper);
    scene.add_triangle({1, 1, 0}, {-1, 1, 0}, {-1, -1, 0}, paper);
    for (const float side : {-1.05F, 1.05F}) {
        scene.add_box({side, 0, 0}, {0.06, 1.11, 0.07}, {0.35, 0.15, 0.05});
        scene.add_box({0, side, 0}, {1.1, 0.06, 0.06}, {0.35, 0.15, 0.05});
    }
    return scene.finish();
}

/// Rolled a little, so that the quad's diagonal slopes at just 45 degrees in the image. At an even
/// size it then runs through pixel centres.
CameraRequest along_diagonal() {
    const Vec3d eye{0.3, 0.2, 3};
    const Vec3d across = math::normalize(math::cross(eye, Vec3d{1, 1, 0}));
    const Vec3d along = math::normalize(math::cross(across, eye));
    return {eye, Vec3d{0, 0, 0}, along + across, 48};
}

const ExampleScene still_life{still_life_mesh, at_floor()};
const ExampleScene miniature{[] { return scaled(still_life_mesh(), miniature_scale); },
                             at_floor(miniature_scale)};
const ExampleScene collapsed_faces{collapsed_faces_mesh, at_floor()};
const ExampleScene balls{balls_mesh, at_floor()};
const ExampleScene crystals{crystals_mesh, at_floor()};
const ExampleScene nanoparticles{nanoparticles_mesh, looking({4, 8.5, 17}, {0, 1.4, 0}, nanometre)};
const ExampleScene framed_quad{framed_quad_mesh, along_diagonal()};
const ExampleScene vase{nullptr, looking({0.6, 2.4, 4.8}, {0, 0.9, 0})};
const ExampleScene tower{nullptr, looking({8.5, 3.5, 10.5}, {2, -0.9, 0})};

}  // namespace example_scene

/// Its files are NAME.cu, NAME.obj or both, and NAME.fix, which turns the first into the twin's.
struct Fault {
    std::string_view name;
    const ExampleScene& scene;
    std::string_view variant;
    std::string_view summary;
    std::string_view fix;
};

constexpr Fault known_faults[] = {
    {"unwritten-cross", example_scene::still_life, "default",
     "A cross product never writes z: NaN when optimised, and none under -G or volatile",
     "The cross product writes all three elements"},
    {"schrodinger", example_scene::still_life, "default",
     "An unwritten array passes an isnan check, and still gives NaN", "The array is filled first"},
    {"fused-root", example_scene::still_life, "default",
     "Two equal products, once contracted, leave a negative number under a root",
     "The difference of squares is factored"},
    {"false-normal", example_scene::crystals, "strict",
     "A vector crossed with itself is normalised: NaN, or with contraction a false direction",
     "A cross product that is only rounding is not used"},
    {"negative-power", example_scene::balls, "fast-math",
     "powf squares a negative number, which __powf can't", "The square is a product"},
    {"cosine-over-one", example_scene::crystals, "default",
     "Two unit vectors have a dot product just over 1, whose acosf is NaN",
     "The cosine is clamped"},
    {"flushed-normal", example_scene::nanoparticles, "default,ftz=on",
     "A tiny face's squared area is a denormal, which ftz turns into zero",
     "The vector is scaled before it is squared"},
    {"missing-return", example_scene::balls, "default",
     "A function falls off its end, so the optimiser drops its test: negative light, and no NaN",
     "Every path returns a value"},
    {"zero-normal", example_scene::vase, "default",
     "The file has a zero vertex normal and a NaN one, so even the built-in kernel gives NaN",
     "The file has sound normals"},
    {"sliver", example_scene::tower, "default",
     "A face with no area spreads NaN into the normals of its vertices",
     "Faces are weighted by area"},
    {"crack", example_scene::framed_quad, "default",
     "Rays slip between two faces along their shared edge, with no NaN",
     "Both faces work out the edge alike"},
    {"epsilon", example_scene::miniature, "default",
     "A fixed bound on the determinant makes small faces vanish", "Only a zero is rejected"},
    {"nan-hit", example_scene::collapsed_faces, "default",
     "A face that is one point gives NaN, which no comparison rejects",
     "A face with no area is a miss"},
    {"far-sphere", example_scene::framed_quad, "default",
     "A ball that is seen from afar loses its shape to a cancellation, with no NaN",
     "The discriminant is taken from the ray's distance to the centre"},
    {"acne", example_scene::balls, "default",
     "Shadow rays start on their own face and hit it, with no NaN",
     "The ray starts just off the face"},
};

const Fault& fault_of(std::string_view name) {
    std::vector<std::string> names;
    for (const Fault& fault : known_faults) {
        if (name == fault.name || name == fmt::format("{}{}", fault.name, twin_suffix))
            return fault;
        names.emplace_back(fault.name);
    }
    fail("there is no example '{}'. The examples are {}; each has a twin, NAME{}", name,
         join(names, ", "), twin_suffix);
}

std::optional<std::string> example_file(std::string_view name, std::string_view extension) {
    return example_text(fault_of(name).name, extension, name.ends_with(twin_suffix));
}

}  // namespace

std::span<const Example> examples() {
    static const std::vector<Example> all = [] {
        std::vector<Example> list;
        for (const Fault& fault : known_faults) {
            const std::string name(fault.name), variant(fault.variant);
            list.push_back({name, std::string(fault.summary), false, variant});
            list.push_back(
                {name + std::string(twin_suffix), std::string(fault.fix), true, variant});
        }
        return list;
    }();
    return all;
}

const Example* find_example(std::string_view name) {
    const auto found = std::ranges::find(examples(), name, &Example::name);
    return found == examples().end() ? nullptr : &*found;
}

Request with_example(Request request) {
    if (request.example.empty()) return request;
    const CameraRequest own = fault_of(request.example).scene.camera;
    if (!request.mesh.empty()) return request;
    CameraRequest& camera = request.camera;
    if (!camera.up && !camera.eye) camera.up = own.up;
    if (!camera.eye) camera.eye = own.eye;
    if (!camera.target) camera.target = own.target;
    if (!camera.fov) camera.fov = own.fov;
    return request;
}

Mesh example_mesh(std::string_view name) {
    std::optional<std::string> text = example_mesh_text(name);
    if (!text) return fault_of(name).scene.mesh();
    return parse_mesh(std::move(*text), fmt::format("{}.obj", name));
}

std::optional<UserKernel> example_kernel(std::string_view name) {
    std::optional<std::string> text = example_file(name, ".cu");
    if (!text) return std::nullopt;
    return UserKernel{fmt::format("{}.cu", name), std::move(*text), false, {}, {}};
}

std::optional<std::string> example_mesh_text(std::string_view name) {
    return example_file(name, ".obj");
}

std::string_view example_fix(std::string_view name) {
    return example_changes(fault_of(name).name);
}

}  // namespace nancast
