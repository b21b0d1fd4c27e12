// The benchmark's scenes and rays.
#pragma once

#include <span>
#include <string>

#include "raycast/job.h"

namespace nancast::bench {

constexpr Size full_hd{1920, 1080};
constexpr U32 ao_rays = 8;

struct SceneRecipe {
    std::string name;
    Path file;
    int splits = 0;
    CameraRequest camera;
};

/// The six standard scenes, with their files in `folder`.
std::vector<SceneRecipe> standard_scenes(const Path& folder);

SceneRecipe standard_scene(const Path& folder, std::string_view name);

/// Cuts each triangle into four at the middles of its edges. Keeps only positions and faces.
Mesh split_triangles(const Mesh& mesh);

Mesh load_scene_mesh(const SceneRecipe& recipe);

/// Primary rays alone; set `ao` for more.
Job scene_job(Mesh mesh, const CameraRequest& camera, Size size = full_hd);

}  // namespace nancast::bench
