#include "cuda/runtime.h"

namespace nancast::cuda {
namespace {

__global__ void empty_kernel() {}

}  // namespace

int load_built_code() {
    cudaFuncAttributes attributes;
    cudaFuncGetAttributes(&attributes, empty_kernel);
    return cudaGetLastError();
}

}  // namespace nancast::cuda
