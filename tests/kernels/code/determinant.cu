// The first steps of Moller-Trumbore, with a cross product that never writes element 2. The
// determinant comes back as the hit's distance.
#include <nancast/kernel.h>

__device__ void sub(float out[3], nancast::Vec3 a, nancast::Vec3 b) {
    for (int i = 0; i < 3; ++i) out[i] = a[i] - b[i];
}

template <class Element>
__device__ void cross(Element out[3], const float a[3], const float b[3]) {
    out[0] = a[1] * b[2] - a[2] * b[1];
    out[1] = a[2] * b[0] - a[0] * b[2];
    out[1] = a[0] * b[1] - a[1] * b[0];
}

template <class Element>
__device__ float dot(const float a[3], const Element b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

__device__ bool intersect(const nancast::Ray& ray, const nancast::Triangle& tri,
                          nancast::Hit& hit) {
    const float direction[3] = {ray.direction.x, ray.direction.y, ray.direction.z};
    float edge1[3], edge2[3];
    sub(edge1, tri.v1, tri.v0);
    sub(edge2, tri.v2, tri.v0);
#ifdef PLAIN_ARRAY
    float h[3];
#else
    NANCAST_SCRATCH(float, h, 3);
#endif
    cross(h, direction, edge2);
    const float det = dot(edge1, h);
    hit = {det, 0.25f, 0.25f};
#ifdef REJECT_NAN
    return fabsf(det) > 1e-6f;
#else
    return !(fabsf(det) <= 1e-6f);
#endif
}
