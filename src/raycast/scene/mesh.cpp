#include "raycast/scene/mesh.h"

#include <fmt/core.h>

namespace nancast {

std::string Mesh::file_of(Place place) const {
    return place.file == 0 ? name : files.at(place.file).string();
}

std::string Mesh::describe(Place place) const {
    if (place.unit == Place::Unit::none) return {};
    const char* unit = place.unit == Place::Unit::line ? "line" : "byte";
    if (place.file == 0) return fmt::format("{} {}", unit, place.number);
    return fmt::format("{} {} of {}", unit, place.number, file_of(place));
}

}  // namespace nancast
