// The rays of ambient occlusion: independent, and cosine-distributed about the face's normal.
#pragma once

#include "raycast/kernel/samples.h"

namespace nancast {

/// How far off the face a ray starts, and how long it is, as fractions of the scene's diagonal.
constexpr float ao_lift = 1e-4F;
constexpr float ao_reach = 0.1F;

/// Where a pixel's rays start.
struct OcclusionSource {
    Vec3 origin;
    Vec3 normal;
    U32 seed;
};

NANCAST_LIBRARY_FN OcclusionSource occlusion_source(const MeshView& mesh,
                                                    const FrameSettings& settings,
                                                    const Ray& primary, PixelHit hit,
                                                    PixelPosition pixel, U32 sample = 0) {
    using namespace scalar;
    const Vec3 outward = exact::face_normal(mesh.triangle(hit.triangle), primary.direction);
    const Vec3 normal = exact::dot(outward, primary.direction) <= 0 ? outward : -outward;
    const Vec3 point = exact::advance(primary.origin, hit.t, primary.direction);
    const float rounding = mul_rn(0x1p-21F, greater(vector::largest_magnitude(primary.origin),
                                                    vector::largest_magnitude(point)));
    const float lift = greater(mul_rn(ao_lift, settings.diagonal), rounding);
    return {exact::advance(point, lift, normal), normal,
            scramble(U32(pixel.y * settings.width + pixel.x)) ^ scramble(sample)};
}

/// A uniform point of the unit sphere. Polynomials stand in for sine and cosine, whose bits differ
/// between devices.
NANCAST_FN Vec3 sphere_point(U32 random) {
    using namespace scalar;
    const float z = fused(float(random >> 16), 0x1p-15F, 0x1p-16F - 1);
    const float angle = fused(float(random & 0x7fff), 3.14159265F * 0x1p-15F, -1.5707484F);
    const float square = mul_rn(angle, angle);
    const float sine = mul_rn(
        angle, fused(square, fused(square, fused(square, -1.8363e-4F, 8.30629e-3F), -0.16664824F),
                     0.9999966F));
    const float cosine = fused(
        square, fused(square, fused(square, -1.2712e-3F, 4.14877e-2F), -0.4999124F), 0.9999933F);
    const float radius = root_rn(fused(-z, z, 1.0F));
    return {mul_rn((random & 0x8000) != 0 ? radius : -radius, cosine), mul_rn(radius, sine), z};
}

/// The normal plus a uniform point of the unit sphere is cosine-distributed. The sphere is shrunk a
/// little so that the sum is never zero. The result is not of unit length.
NANCAST_FN Vec3 occlusion_direction(const OcclusionSource& source, U32 number) {
    return exact::advance(source.normal, 0.9999F,
                          sphere_point(scramble(source.seed + number * 0x9e3779b9U)));
}

NANCAST_LIBRARY_FN Ray occlusion_ray(const OcclusionSource& source, U32 number, float diagonal) {
    return {source.origin, exact::normalize(occlusion_direction(source, number)), 0,
            scalar::mul_rn(ao_reach, diagonal)};
}

}  // namespace nancast
