#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "raycast/scene/formats/scalar.h"
#include "raycast/scene/formats/scanner.h"

namespace nancast {

struct PlyProperty {
    std::string name;  ///< In lower case.
    ScalarType type;
    std::optional<ScalarType> length_type;  ///< Set for a list.
};

struct PlyElement {
    std::string name;  ///< In lower case.
    uint64_t count;
    Place place;
    std::vector<PlyProperty> properties;

    /// The first list, or the first scalar, that has one of the names.
    std::optional<size_t> find(std::initializer_list<std::string_view> names, bool list) const;
};

struct PlyHeader {
    std::optional<std::endian> byte_order;  ///< Not set for ASCII.
    std::vector<PlyElement> elements;
    size_t body_offset = 0;
};

/// Leaves `scanner` at the end of the header's last line.
PlyHeader read_ply_header(std::string_view bytes, TextScanner& scanner, const MeshDraft& draft);

}  // namespace nancast
