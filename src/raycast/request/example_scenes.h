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

ExampleScene still_life();
ExampleScene miniature();        ///< The still life, 2 cm across.
ExampleScene collapsed_faces();  ///< Balls, some of whose faces have shrunk to a point.
ExampleScene balls();
ExampleScene crystals();
ExampleScene nanoparticles();
ExampleScene framed_quad();  ///< Its diagonal runs through pixel centres, at an even size.
ExampleScene vase();
ExampleScene tower();

}  // namespace example_scene
}  // namespace nancast
