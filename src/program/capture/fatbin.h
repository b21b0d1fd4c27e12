// The PTX inside the images that a program hands to the CUDA runtime or to the driver.
#pragma once

#include <string>
#include <vector>

namespace nancast::program {

/// `image` is what `__cudaRegisterFatBinary` or `cuModuleLoadData` is given: a fatbin or its
/// wrapper, a cubin, or PTX text. A fatbin gives its PTX for the highest architecture that is not
/// above `highest_arch`, such as 90, if it has any; code that -rdc linked has a fatbin for each
/// translation unit. NVIDIA doesn't document the layout, so this fails on any other version of it.
std::vector<std::string> ptx_units_of(const void* image, int highest_arch);

/// The whole of an image that is a cubin; empty for any other.
std::string_view cubin_at(const void* image);

}  // namespace nancast::program
