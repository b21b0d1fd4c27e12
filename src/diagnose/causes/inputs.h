// Values that came into a kernel from outside.
#pragma once

#include "diagnose/replay/replay.h"

namespace nancast {

struct OutsideValue {
    std::string description;  ///< "the normal of vertex 3 is (0, 0, 0)"
    std::optional<MeshItem> item;
    std::vector<Number> values;
};

/// For a read of the mesh, of a param or of other memory; else nothing.
std::optional<OutsideValue> outside_value(const Replay& replay, EventId id);

/// Makes it a finding about that value. One about the mesh moves to its place in the file.
void blame_input(Finding& finding, const OutsideValue& input, const Mesh& mesh);

/// One for each of the first few vertices that are not finite.
std::vector<Finding> left_out_faces(const Mesh& mesh);

}  // namespace nancast
