import cupy

SOURCE = """
extern "C" __global__ void leg(const float* a, const float* b, float* out) {
    const int i = threadIdx.x;
    out[i] = sqrtf(a[i] * a[i] - b[i] * b[i]);
}
"""

sides = cupy.asarray([1.1 + 0.37 * i for i in range(32)], "float32")
legs = cupy.empty_like(sides)
cupy.RawKernel(SOURCE, "leg")((1,), (32,), (sides, sides, legs))
legs.get()
