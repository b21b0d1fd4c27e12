#pragma once

#include <array>
#include <memory>
#include <optional>

#include "compile/source.h"
#include "raycast/kernel/order.h"
#include "raycast/model.h"
#include "raycast/rays.h"
#include "raycast/request/request.h"
#include "raycast/values/given_value.h"

namespace nancast {

/// A request with its files read and its defaults filled in. Cheap to copy and change.
/// Points are in the mesh's own coordinates: the file's, less `Mesh::origin`.
struct Job {
    std::shared_ptr<const Model> model;
    std::shared_ptr<const UserKernel> kernel;               ///< Null for the built-in one.
    std::shared_ptr<const std::vector<GivenValue>> values;  ///< For the kernel; null for none.
    std::shared_ptr<const RayImage> rays;                   ///< Null to use the camera.
    Size size{640, 480};
    std::optional<Region> part;  ///< Renders only this much of the image.
    Camera camera;
    std::array<float, param_count> params{};
    Variant variant;
    std::string arch = "sm_90";
    std::optional<double> timeout;  ///< Seconds, for a user's kernel. Each device has a default.
    Show show = Show::shaded;
    U32 ao = 0;
    U32 samples = 1;
    /// Set to look for lost precision too: the share by which a colour may be off.
    std::optional<double> tolerance;

    /// What the user should hear, a sentence each: a changed up, faces left out.
    std::vector<std::string> notes;

    Region region() const { return part.value_or(Region{0, 0, size.width, size.height}); }
    Order order() const { return static_cast<Order>(variant.order); }
    Size region_size() const { return {region().width, region().height}; }
};

FrameSettings frame_settings(const Job& job);

/// The inputs, in host memory; the outputs are null.
FrameData host_frame_data(const Job& job);

}  // namespace nancast
