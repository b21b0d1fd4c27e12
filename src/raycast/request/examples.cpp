#include "raycast/request/examples.h"

#include <algorithm>
#include <utility>

#include "base/embedded.h"
#include "base/error.h"
#include "base/text.h"
#include "compile/identifiers.h"
#include "raycast/request/example_scenes.h"
#include "raycast/scene/read.h"

namespace nancast {

EmbeddedFiles embedded_examples();

namespace {

constexpr std::string_view twin_suffix = "-fixed";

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
};

const Fault& fault_of(std::string_view name) {
    if (find_example(name) == nullptr) {
        std::vector<std::string> names;
        for (const Fault& fault : known_faults) names.emplace_back(fault.name);
        fail("there is no example '{}'. The examples are {}; each has a twin, NAME{}", name,
             join(names, ", "), twin_suffix);
    }
    if (name.ends_with(twin_suffix)) name.remove_suffix(twin_suffix.size());
    return *std::ranges::find(known_faults, name, &Fault::name);
}

/// Each run of lines in `fix` replaces its "-" lines with its "+" lines.
std::string with_fix(std::string text, std::string_view fix) {
    std::string before, after;
    for (const std::string_view line : split(fix, '\n')) {
        if (!line.empty()) {
            (line[0] == '-' ? before : after).append(line.substr(1)).append("\n");
        } else if (!before.empty()) {
            text = replace_all(text, std::exchange(before, {}), std::exchange(after, {}));
        }
    }
    return text;
}

std::optional<std::string> example_file(std::string_view name, std::string_view extension) {
    const EmbeddedFile* file =
        find_embedded(embedded_examples(), fmt::format("{}{}", fault_of(name).name, extension));
    if (file == nullptr) return std::nullopt;
    return with_fix(std::string(file->contents),
                    name.ends_with(twin_suffix) ? example_fix(name) : "");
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
    return embedded_contents(embedded_examples(), fmt::format("{}.fix", fault_of(name).name));
}

}  // namespace nancast
