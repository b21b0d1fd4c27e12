// Vector operations whose bits no compiler switch but `ftz` changes.
#pragma once

#include "raycast/kernel/ray.h"

namespace nancast::exact {

NANCAST_FN Vec3 scale(Vec3 a, float factor) {
    using scalar::mul_rn;
    return {mul_rn(a.x, factor), mul_rn(a.y, factor), mul_rn(a.z, factor)};
}

/// `start + distance * step`
NANCAST_FN Vec3 advance(Vec3 start, float distance, Vec3 step) {
    using scalar::fused;
    return {fused(distance, step.x, start.x), fused(distance, step.y, start.y),
            fused(distance, step.z, start.z)};
}

NANCAST_FN float dot(Vec3 a, Vec3 b) {
    return scalar::fused(a.x, b.x, scalar::fused(a.y, b.y, scalar::mul_rn(a.z, b.z)));
}

NANCAST_FN Vec3 cross(Vec3 a, Vec3 b) {
    using namespace scalar;
    return {sub_rn(mul_rn(a.y, b.z), mul_rn(a.z, b.y)), sub_rn(mul_rn(a.z, b.x), mul_rn(a.x, b.z)),
            sub_rn(mul_rn(a.x, b.y), mul_rn(a.y, b.x))};
}

NANCAST_FN Vec3 normalize(Vec3 a) {
    return scale(a, scalar::reciprocal_rn(scalar::root_rn(exact::dot(a, a))));
}

/// Scaled by a power of two to a length near 1, so that its square is in range. Zero stays zero.
NANCAST_FN Vec3 rescale(Vec3 a) {
    const U32 exponent = scalar::bits_of(vector::largest_magnitude(a)) & 0x7f800000U;
    return scale(a,
                 scalar::from_bits(exponent >= 0x7f000000U ? 0x00800000U : 0x7f000000U - exponent));
}

/// The unit normal on the side from which the corners run anticlockwise, at any scale. A face too
/// thin to have one gets `fallback`.
NANCAST_FN Vec3 face_normal(const Triangle& t, Vec3 fallback) {
    const Vec3 normal = exact::cross(rescale(t.v1 - t.v0), rescale(t.v2 - t.v0));
    return exact::normalize(rescale(exact::dot(normal, normal) > 0 ? normal : fallback));
}

}  // namespace nancast::exact
