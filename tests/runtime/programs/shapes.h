#pragma once

struct Shape {
    __device__ virtual ~Shape() {}
    __device__ virtual int area() const = 0;
};

extern __constant__ int scale;
extern __device__ int shapes_deleted;

/// A square for an even number, and else a triangle.
__device__ Shape* make_shape(int number);
