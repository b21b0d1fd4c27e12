#pragma once

#include <cstdio>

#define BOTH __host__ __device__
#define buffer "a macro with a name that a reproducer uses too"
#define UNUSED_MACRO 1

struct Shape {
    __device__ virtual float height(float x) const = 0;
};

struct Dome : Shape {
    __device__ explicit Dome(float r) : radius{r} {}
    __device__ float height(float x) const override;
    float radius;
};

// This comment belongs to square.
BOTH inline float square(float x) {
    return x * x;
}

// This comment belongs to cube.
BOTH inline float cube(float x) {
    return x * x * x;
}

BOTH inline const char* title() {
    return buffer;
}
