#include "shapes.h"

__constant__ int scale;
__device__ int shapes_deleted;

namespace {

struct Square : Shape {
    __device__ explicit Square(int side) : side(side) {}
    __device__ ~Square() override { atomicAdd(&shapes_deleted, 1); }
    __device__ int area() const override { return scale * side * side; }
    int side;
};

struct Triangle : Square {
    using Square::Square;
    __device__ int area() const override { return Square::area() / 2; }
};

}  // namespace

__device__ Shape* make_shape(int number) {
    return number % 2 == 0 ? new Square(number) : new Triangle(number);
}
