// Code as people already have it.
#include <cuda_runtime.h>
#include <nancast/kernel.h>

#include <algorithm>
#include <array>
#include <cassert>
#include <cfloat>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <type_traits>

#include "helpers/vector_math.h"

// Names that nancast's own code uses too.
#define origin 7
#define pixel(x) (x + 1)
#define Code "text"
#define right 2
#define data 0
#define trace(x)
struct Ray {
    float_t length;
};
typedef float3 Vec3;
typedef unsigned int uint;

__constant__ float weights[3] = {1, 2, 4};

template <class T, int count>
__host__ __device__ T total(const T (&values)[count]) {
    static_assert(std::is_floating_point<T>::value, "");
    T sum = 0;
    for (uint i = 0; i < count; ++i) sum += values[i];
    return sum;
}

__device__ __noinline__ float weighted(const float v[3], uint32_t index) {
    assert(index < 3);
    return v[index] * weights[index];
}

__host__ void report(int32_t count) {
    printf("%d of %d\n", count, RAND_MAX);
}

namespace {

__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene) {
    static_assert(sizeof(pow(1.0f, 2)) == sizeof(double), "");
    static_assert(sizeof(std::pow(1.0f, 2.0f)) == sizeof(float), "");
    const Ray ray{std::sqrt(scene.param(0))};
    const float v[3] = {ray.length, FLT_EPSILON * 8388608, float(M_PI > 3)};
    printf("at %d: %f\n", s.triangle, v[0]);
    std::printf("done\n");
    const std::array<float, 2> tiny{1e-40f, 1};
    assert(!std::isnormal(tiny[0]) && std::fpclassify(tiny[1]) == FP_NORMAL);
    const Vec3 doubled = make_float3(1, 2, 3) + make_float3(1, 2, 3);
    const float limited = fminf(INFINITY, std::numeric_limits<float>::max()) == FLT_MAX;
    return {dot(s.normal, s.view), total(v) + weighted(v, s.triangle + 2) + doubled.z,
            std::max(limited, 0.0f) + std::isnan(NAN) + float(pow(scene.param(0), 2.0)) + OFFSET};
}

}  // namespace
