#pragma once

#include "raycast/scene/camera.h"
#include "raycast/scene/mesh.h"

namespace nancast {

/// What every command shows when it is given no mesh: closed solids, with nothing wrong.
Mesh demo_mesh();

CameraRequest demo_camera();

}  // namespace nancast
