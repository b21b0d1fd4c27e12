// Smooth shading for a tower that came without normals. The tables repeat sliver.obj.
#include <nancast/kernel.h>

using nancast::Vec3;
using namespace nancast::math;

constexpr int face_count = 14;

__constant__ float3 positions[] = {{0, 0, 0},  {1, 1, 0},  {2, 2, 0},  {2, 0, 2},  {4, 0, 0},
                                   {2, 0, -2}, {0, -3, 0}, {2, -3, 2}, {4, -3, 0}, {2, -3, -2}};
__constant__ int faces[face_count][3] = {{0, 3, 1}, {1, 3, 2}, {3, 4, 2}, {4, 5, 2}, {5, 0, 2},
                                         {0, 1, 2}, {0, 6, 7}, {0, 7, 3}, {3, 7, 8}, {3, 8, 4},
                                         {4, 8, 9}, {4, 9, 5}, {5, 9, 6}, {5, 6, 0}};

__device__ Vec3 vertex_normal(int vertex) {
    Vec3 sum{0, 0, 0};
    for (const auto& face : faces) {
        if (face[0] != vertex && face[1] != vertex && face[2] != vertex) continue;
        const Vec3 a(positions[face[0]]), b(positions[face[1]]), c(positions[face[2]]);
        sum += normalize(cross(b - a, c - a));
    }
    return normalize(sum);
}

__device__ Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene) {
    nancast::Surface smooth = s;
    if (s.triangle < face_count) {
        const int* face = faces[s.triangle];
        smooth.normal =
            normalize((1 - s.hit.u - s.hit.v) * vertex_normal(face[0]) +
                      s.hit.u * vertex_normal(face[1]) + s.hit.v * vertex_normal(face[2]));
    }
    return scene.lit(smooth);
}
