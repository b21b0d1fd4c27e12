#pragma once

#include "raycast/kernel/vector.h"

namespace nancast {

/// The indices of a face's three corners.
struct Corners {
    U32 index[3];
};

/// In all three corners of a face that lacks an attribute which other faces have.
constexpr U32 no_index = 0xffffffffU;

/// Per-corner values, as a kernel sees them. Both pointers are null when the mesh has none.
template <class T>
struct AttributeView {
    const T* values;
    const Corners* corners;  ///< One for each face.
};

}  // namespace nancast
