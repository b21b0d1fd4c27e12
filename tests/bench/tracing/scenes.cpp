#include "bench/tracing/scenes.h"

#include <algorithm>

#include "base/error.h"
#include "raycast/scene/read.h"

namespace nancast::bench {
namespace {

/// Adds one vertex for each edge, however many faces share it.
class Midpoints {
public:
    explicit Midpoints(std::vector<Vec3>& positions)
        : positions_(positions), first_(positions.size(), no_index) {}

    U32 between(U32 a, U32 b) {
        if (a > b) std::swap(a, b);
        for (U32 i = first_[a]; i != no_index; i = edges_[i].next) {
            if (edges_[i].end == b) return edges_[i].middle;
        }
        const auto middle = static_cast<U32>(positions_.size());
        positions_.push_back((positions_[a] + positions_[b]) * 0.5F);
        edges_.push_back({b, middle, first_[a]});
        first_[a] = static_cast<U32>(edges_.size() - 1);
        return middle;
    }

private:
    struct Edge {
        U32 end, middle, next;
    };

    std::vector<Vec3>& positions_;
    std::vector<U32> first_;  ///< Each vertex's list of edges to higher vertices.
    std::vector<Edge> edges_;
};

}  // namespace

std::vector<SceneRecipe> standard_scenes(const Path& folder) {
    const CameraRequest bunny{Vec3d{-0.017, 0.13, 0.22}, Vec3d{-0.017, 0.11, 0}, {}, 45};
    const CameraRequest dragon{Vec3d{0, 0.14, 0.22}, Vec3d{-0.005, 0.125, 0}, {}, 45};
    const CameraRequest apartment{Vec3d{7, 1.5, -6}, Vec3d{12, 1.1, -3}, {}, 60};
    const CameraRequest hotel{Vec3d{10000, 1400, -6000}, Vec3d{10000, 900, -11000}, {}, 60};
    return {{"bunny", folder / "bunny.ply", 0, bunny},
            {"dragon", folder / "dragon.ply", 0, dragon},
            {"apartment", folder / "apartment.ply", 0, apartment},
            {"hotel", folder / "hotel_room.ply", 0, hotel},
            {"bunny-1m", folder / "bunny.ply", 2, bunny},
            {"apartment-11m", folder / "apartment.ply", 3, apartment}};
}

SceneRecipe standard_scene(const Path& folder, std::string_view name) {
    std::string names;
    for (const SceneRecipe& scene : standard_scenes(folder)) {
        if (scene.name == name) return scene;
        names += " " + scene.name;
    }
    fail("there is no scene '{}'; the scenes are{}", name, names);
}

Mesh split_triangles(const Mesh& mesh) {
    Mesh finer;
    finer.name = mesh.name;
    finer.origin = mesh.origin;
    finer.positions = mesh.positions;
    finer.faces.reserve(4 * mesh.faces.size());
    Midpoints midpoints(finer.positions);
    for (const Corners& face : mesh.faces) {
        const auto [a, b, c] = face.index;
        const U32 ab = midpoints.between(a, b);
        const U32 bc = midpoints.between(b, c);
        const U32 ca = midpoints.between(c, a);
        finer.faces.insert(finer.faces.end(),
                           {{{a, ab, ca}}, {{ab, b, bc}}, {{ca, bc, c}}, {{ab, bc, ca}}});
    }
    return finer;
}

Mesh load_scene_mesh(const SceneRecipe& recipe) {
    Mesh mesh = read_mesh(recipe.file);
    require_faces(mesh);
    for (int i = 0; i < recipe.splits; ++i) mesh = split_triangles(mesh);
    return mesh;
}

Job scene_job(Mesh mesh, const CameraRequest& camera, Size size) {
    CameraRequest local = camera;
    if (local.eye) *local.eye -= mesh.origin;
    if (local.target) *local.target -= mesh.origin;
    Job job;
    job.model = std::make_shared<const Model>(std::move(mesh));
    job.size = size;
    job.camera =
        place_camera(local, job.model->bounds(), double(size.width) / size.height, job.notes);
    return job;
}

}  // namespace nancast::bench
