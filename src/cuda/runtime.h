// For the .cu files, whose launches and CUB calls go through the CUDA runtime.
#pragma once

namespace nancast::cuda {

/// As `check` in driver.h, for a cudaError_t: the two share their codes.
void check_runtime(int status, const char* call);

}  // namespace nancast::cuda
