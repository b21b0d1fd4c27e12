// A PyTorch extension with two faults, and one healthy kernel.
#include <ATen/core/Tensor.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/empty_like.h>
#include <torch/library.h>

namespace {

template <size_t rank>
using Floats = at::PackedTensorAccessor32<float, rank, at::RestrictPtrTraits>;

template <size_t rank>
Floats<rank> floats(const at::Tensor& tensor) {
    return tensor.packed_accessor32<float, rank, at::RestrictPtrTraits>();
}

/// The first step of a ray-triangle test: direction . (edge1 x edge2), for each ray.
__global__ void determinants(Floats<2> directions, Floats<2> edges, Floats<1> out) {
    const int ray = threadIdx.x;
    float h[3];
    for (int i = 0; i < 2; ++i) {
        const int j = (i + 1) % 3, k = (i + 2) % 3;
        h[i] = directions[ray][j] * edges[1][k] - directions[ray][k] * edges[1][j];
    }
    out[ray] = edges[0][0] * h[0] + edges[0][1] * h[1] + edges[0][2] * h[2];  // the determinant
}

__global__ void accumulate(const float* x, float* sums) {
    sums[threadIdx.x] += 2 * x[threadIdx.x];  // the sum
}

__global__ void soften(const float* x, float* out, int count) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count) out[i] = x[i] * rsqrtf(1 + x[i] * x[i]);  // the softening
}

TORCH_LIBRARY(intersect, library) {
    library.def("determinants", [](at::Tensor directions, at::Tensor edges) {
        at::Tensor out = at::empty({directions.size(0)}, directions.options());
        determinants<<<1, out.numel()>>>(floats<2>(directions), floats<2>(edges), floats<1>(out));
        return out;
    });
    library.def("accumulate", [](at::Tensor x) {
        at::Tensor sums = at::empty_like(x);
        accumulate<<<1, x.numel()>>>(x.data_ptr<float>(), sums.data_ptr<float>());
        return sums;
    });
    library.def("soften", [](at::Tensor x) {
        at::Tensor out = at::empty_like(x);
        soften<<<x.numel() / 256 + 1, 256>>>(x.data_ptr<float>(), out.data_ptr<float>(), x.numel());
        return out;
    });
}

}  // namespace
