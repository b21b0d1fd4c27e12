// From what the user gave to the bytes that a kernel reads. Each function fails with the cause
// alone.
#pragma once

#include "ptx/debug/debug_info.h"
#include "ptx/texture.h"
#include "raycast/values/given_value.h"

namespace nancast {

/// The scalars of one value, and its size with all padding.
struct ElementType {
    std::vector<ptx::Scalar> scalars;
    size_t size = 0;
};

/// One value of the type; or, for what a pointer points to, as many as were given.
std::string encode_elements(const GivenValue& given, const ElementType& type, bool is_array);

/// Returns the texels, and describes them in `texture`.
std::string encode_texture(const GivenValue& given, ptx::Texture& texture);

}  // namespace nancast
