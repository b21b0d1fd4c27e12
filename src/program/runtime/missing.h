#pragma once

namespace nancast::program::runtime {

/// The body of each function that the stand-in lacks. Returns a cudaError_t. The generated callers
/// don't have CUDA's signatures, so they can't include its header.
int missing_function(const char* name);

}  // namespace nancast::program::runtime
