// The examples' generated meshes, and where each is seen from.
#pragma once

#include "raycast/scene/camera.h"
#include "raycast/scene/mesh.h"

namespace nancast {

struct ExampleScene {
    Mesh (*mesh)();  ///< Null where the mesh is the example's OBJ file.
    CameraRequest camera;
};

namespace example_scene {

extern const ExampleScene still_life, miniature, collapsed_faces, balls, crystals, nanoparticles,
    framed_quad, vase, tower;
}  // namespace example_scene
}  // namespace nancast
