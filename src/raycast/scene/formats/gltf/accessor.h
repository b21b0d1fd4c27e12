#pragma once

#include <vector>

#include "raycast/scene/formats/gltf/buffers.h"

namespace nancast {

/// An accessor's elements. Doubles hold every component type exactly.
struct GltfArray {
    size_t width = 1;  ///< Components in an element.
    std::vector<double> values;
    PlaceTable places;

    size_t size() const { return values.size() / width; }
    const double* at(size_t element) const { return &values[element * width]; }
    Vec3d vector(size_t element) const { return {at(element)[0], at(element)[1], at(element)[2]}; }
};

/// Fails unless the accessor's type has `least` to `most` components.
size_t accessor_width(const GltfValue& accessor, size_t least, size_t most);

/// Maps the integers of a normalised accessor to [0, 1] or [-1, 1].
void normalize_components(const GltfValue& accessor, GltfArray& array);

/// `reference` is the index of an accessor. The array is short if the file was truncated.
GltfArray read_accessor(const GltfValue& reference, size_t least_width, size_t most_width,
                        GltfBuffers& buffers);

}  // namespace nancast
