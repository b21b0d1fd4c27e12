#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace nancast {

/// Where something stands in a mesh file.
struct Place {
    enum class Unit : uint8_t { none, line, byte };
    Unit unit = Unit::none;
    uint64_t number = 0;  ///< Lines count from 1, bytes from 0.
    uint32_t file = 0;    ///< An index into `Mesh::files`.
    /// What the file calls a vertex, normal, colour or uv: OBJ and STL count from 1, PLY from 0,
    /// and glTF from 0 in each accessor.
    uint32_t item = 0;

    Place with_item(size_t index) const {
        return {unit, number, file, static_cast<uint32_t>(index)};
    }
    bool operator==(const Place&) const = default;
};

/// The places of an array's elements. Evenly spaced records cost no memory.
class PlaceTable {
public:
    /// `records` records, `step` apart, that each gave `elements` elements, `inner_step` apart.
    struct Spacing {
        size_t records = 1;
        uint64_t step = 0;
        uint32_t elements = 1;
        uint32_t inner_step = 0;
    };

    /// Appends the elements of one record.
    void append(Place place, uint32_t elements = 1);
    void append(Place first, Spacing spacing);
    void append(const PlaceTable& other);

    /// For an element that was never appended, as in a generated mesh: no unit, and item `index`.
    Place at(size_t index) const;

private:
    struct Run {
        size_t first_index;
        Place first;
        uint64_t step;
        uint32_t elements;
        uint32_t inner_step;
    };

    std::vector<Run> runs_;
    size_t size_ = 0;
    size_t last_run_records_ = 0;
};

}  // namespace nancast
