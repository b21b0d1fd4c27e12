#include "raycast/scene/demo.h"

#include "raycast/scene/shapes.h"

namespace nancast {

Mesh demo_mesh() {
    MeshBuilder scene("demo");
    scene.add_floor(3, 10, {0.62, 0.61, 0.58}, {0.36, 0.37, 0.39});
    scene.add_box({0, 0.13, -0.3}, {0.85, 0.12, 0.6}, {0.10, 0.11, 0.14});
    scene.add_knot({0, 1.45, -0.3}, 1.2, {0.85, 0.36, 0.08});
    scene.add_sphere({-1.75, 0.55, 0.6}, 0.55, {0.07, 0.28, 0.68});
    scene.add_sphere({-0.75, 0.24, 1.5}, 0.24, {0.82, 0.80, 0.74}, 32);
    scene.add_torus({1.15, 0.17, 1.35}, 0.45, 0.17, {0.10, 0.50, 0.30});
    scene.add_box({1.95, 0.41, -0.5}, {0.4, 0.4, 0.4}, {0.66, 0.10, 0.09}, 0.1);
    scene.add_sphere({1.95, 1.09, -0.5}, 0.28, {0.85, 0.68, 0.15}, 32);
    return scene.finish();
}

CameraRequest demo_camera() {
    return {Vec3d{1.9, 2.9, 6.6}, Vec3d{0, 0.8, 0}, Vec3d{0, 1, 0}, 36};
}

}  // namespace nancast
