// Meshes, rays and jobs for the tests of the built-in kernel.
#pragma once

#include <random>

#include "support/devices.h"

namespace nancast::test {

/// Seeded, with the same numbers under every standard library.
class Dice {
public:
    explicit Dice(U32 seed) : engine_(seed) {}

    float between(float low, float high) {
        return low + (high - low) * float(engine_() >> 8) * 0x1p-24F;
    }
    Vec3 in_cube(float half) {
        return {between(-half, half), between(-half, half), between(-half, half)};
    }
    size_t below(size_t count) { return engine_() % count; }

private:
    std::mt19937 engine_;
};

/// Three corners for each face.
Mesh mesh_of(std::vector<Vec3> corners);

Mesh moved(Mesh mesh, float scale, Vec3 shift = {0, 0, 0});

/// Large, small, thin, axis-aligned and repeated triangles in the cube of half-width 1.
Mesh triangle_soup(U32 seed, int count);

/// Pixels whose flags, hit or colour differ in any bit; any NaN equals any NaN.
size_t differing_pixels(const Frame& a, const Frame& b);

class BuiltIn : public OnDevice {
protected:
    static Job camera_job(Mesh mesh, const CameraRequest& camera = {}, Size size = {45, 31});
    static Job ray_job(Mesh mesh, const std::vector<StoredRay>& rays);
    static Frame render_as(Job job, std::string_view variant);

    /// The emulator is many times slower than the others.
    static size_t fewer_if_emulated(size_t count) {
        return GetParam() == DeviceKind::emulator ? count / 50 : count;
    }
};

}  // namespace nancast::test
