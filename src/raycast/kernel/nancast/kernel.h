// What a kernel for nancast includes. At global scope it defines one of the first two functions,
// the third, or both:
//
//   __device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene);
//   __device__ nancast::Vec3 shade_ray(const nancast::Ray& ray, const nancast::Scene& scene);
//   __device__ bool intersect(const nancast::Ray& ray, const nancast::Triangle& tri,
//                             nancast::Hit& hit);
#pragma once

#include "raycast/kernel/scene.h"

// NANCAST_SCRATCH(type, name, count); declares `type name[count]`, unwritten, where the `scratch`
// switch puts it.
#if defined(NANCAST_SCRATCH_VOLATILE)
#define NANCAST_SCRATCH(type, name, count) type volatile name[count]
#elif defined(NANCAST_SCRATCH_PINNED)
// For code that can't take a volatile array: the optimiser is told that something else uses it.
#define NANCAST_SCRATCH(type, name, count) \
    type name[count];                      \
    asm volatile("" : : "l"(name) : "memory")
#elif defined(NANCAST_SCRATCH_SHARED)
#define NANCAST_SCRATCH(type, name, count)                                             \
    __shared__ ::nancast::Storage<type[count]> name##_of_block[::nancast::block_size]; \
    type(&name)[count] = name##_of_block[::nancast::thread_in_block()].value()
#else
#define NANCAST_SCRATCH(type, name, count) type name[count]
#endif

#ifndef NANCAST_ASSEMBLED
// Compiled without nancast, as by plain nvcc or an editor, a Scene casts with the built-in test.
NANCAST_DEVICE_FN bool nancast::Scene::occluded(const Ray& ray) const {
    return occluded_with<ChosenBuiltIn>(ray);
}
NANCAST_DEVICE_FN nancast::TracedSurface nancast::Scene::trace(const Ray& ray) const {
    return trace_with<ChosenBuiltIn>(ray);
}
#endif
