// For the .cu files, whose launches and CUB calls go through the CUDA runtime.
#pragma once

namespace nancast::cuda {

/// As `check` in driver.h, for a cudaError_t: the two share their codes.
void check_runtime(int status, const char* call);

/// Loads a kernel that nvcc built for the same cards as every other, and returns the cudaError_t.
int load_built_code();

}  // namespace nancast::cuda
