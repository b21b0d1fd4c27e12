#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "raycast/kernel/vector.h"

namespace nancast::test {

constexpr int gltf_i8 = 5120, gltf_u8 = 5121, gltf_i16 = 5122, gltf_u16 = 5123, gltf_u32 = 5125,
              gltf_float = 5126;

template <class T>
std::string bytes_of(const std::vector<T>& values) {
    return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

/// Puts a glTF file together from pieces of JSON, which may be as wrong as a test needs.
/// Views and accessors are numbered in the order in which they are added.
struct GltfWriter {
    std::string binary;
    std::vector<std::string> views, accessors;
    /// The other top-level members, each on its own line.
    std::map<std::string, std::string> members{{"asset", R"({"version": "2.0"})"},
                                               {"nodes", R"([{"mesh": 0}])"}};

    /// `more` is JSON members, each after a comma.
    void add_view(std::string_view bytes, std::string_view more = "");

    /// With a view of its own; a `T` is one element.
    template <class T>
    void add_accessor(const std::vector<T>& values, std::string_view type, int component,
                      std::string_view more = "") {
        add_view(bytes_of(values));
        add_accessor_of_last_view(values.size(), type, component, more);
    }
    void add_accessor_of_last_view(size_t count, std::string_view type, int component,
                                   std::string_view more = "");

    /// Compresses with meshopt: triangle indices, or else attributes.
    void add_meshopt_view(std::string_view bytes, size_t stride, bool indices,
                          std::string_view more = "");

    /// Those of mesh 0, with commas between.
    void set_primitives(std::string_view primitives);

    std::string json(std::string_view uri) const;
    std::string gltf() const;  ///< With a data URI.
    std::string glb() const;
};

/// The triangle (0,0,0) (1,0,0) (0,1,0) in accessor 0, as mesh 0 of node 0.
GltfWriter gltf_triangle();

/// Accessors 0 and 1 are the positions and the indices of two triangles.
GltfWriter gltf_meshopt_square();
GltfWriter gltf_draco_square();

std::string pack_glb(std::string json, std::string binary);

}  // namespace nancast::test
