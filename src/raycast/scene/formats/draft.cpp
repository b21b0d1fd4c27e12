#include "raycast/scene/formats/draft.h"

#include <algorithm>
#include <cstring>

#include "base/parallel.h"
#include "base/text.h"
#include "raycast/scene/formats/polygon.h"
#include "raycast/scene/formats/precision.h"

namespace nancast {
namespace {

using CornerField = U32 PolygonCorner::*;

void append_fan(std::vector<Corners>& list, std::span<const PolygonCorner> corners,
                CornerField field) {
    for (size_t i = 2; i < corners.size(); ++i) {
        list.push_back({{corners[0].*field, corners[i - 1].*field, corners[i].*field}});
    }
}

/// Extends the list only for a face that has the attribute at all of its corners.
void append_attribute_fan(std::vector<Corners>& list, size_t first_face,
                          std::span<const PolygonCorner> corners, CornerField field) {
    for (const PolygonCorner& corner : corners) {
        if (corner.*field == no_index) return;
    }
    list.resize(first_face, no_corners);
    append_fan(list, corners, field);
}

/// The corners of the polygon that `fan` was made from.
std::vector<U32> outline_of(std::span<const Corners> fan) {
    std::vector<U32> outline{fan[0].index[0], fan[0].index[1]};
    for (const Corners& triangle : fan) outline.push_back(triangle.index[2]);
    return outline;
}

template <class T>
void complete_corners(Attribute<T>& attribute, const Mesh& mesh) {
    if (attribute.values.empty()) attribute.corners.clear();
    if (attribute.corners.empty()) return;
    attribute.corners.resize(mesh.faces.size(), no_corners);
    const size_t bytes = mesh.faces.size() * sizeof(Corners);
    if (attribute.values.size() == mesh.positions.size() && bytes > 0 &&
        std::memcmp(attribute.corners.data(), mesh.faces.data(), bytes) == 0) {
        attribute.corners = std::vector<Corners>();
    }
}

bool all_below(const std::vector<Corners>& list, size_t size) {
    return std::all_of(list.begin(), list.end(), [&](const Corners& c) {
        return c.index[0] == no_index || std::max({c.index[0], c.index[1], c.index[2]}) < size;
    });
}

}  // namespace

MeshDraft::MeshDraft(const Path& path, const ReadOptions& read_options) : options(read_options) {
    mesh.name = path.string();
    mesh.files.push_back(path);
}

void MeshDraft::add_polygon(std::span<const PolygonCorner> corners, Place place) {
    if (corners.size() < 3) {
        return reject_face(place,
                           fmt::format("a face has only {}", counted(corners.size(), "corner")));
    }
    if (corners.size() > max_polygon_corners) {
        refuse(place, fmt::format("a face is past the limit of {} corners",
                                  with_commas(max_polygon_corners)));
    }
    const auto first = static_cast<U32>(mesh.faces.size());
    const auto triangles = static_cast<U32>(corners.size() - 2);
    check_limits(uint64_t{first} + triangles, 0, place);
    append_fan(mesh.faces, corners, &PolygonCorner::position);
    append_attribute_fan(mesh.normals.corners, first, corners, &PolygonCorner::normal);
    append_attribute_fan(mesh.uvs.corners, first, corners, &PolygonCorner::uv);
    place.item = first;
    mesh.face_places.append(place, triangles);
    if (triangles > 1) polygons_.push_back({first, triangles});
}

void MeshDraft::check_limits(uint64_t triangles, uint64_t vertices, Place place) const {
    if (triangles <= max_triangles && vertices <= max_vertices) return;
    const bool by_triangles = triangles > max_triangles;
    refuse(place, fmt::format("{} {} are past the limit of {}",
                              with_commas(by_triangles ? triangles : vertices),
                              by_triangles ? "triangles" : "vertices",
                              with_commas(by_triangles ? max_triangles : max_vertices)));
}

void MeshDraft::reject_face(Place place, const std::string& cause) {
    reject(rejected_faces_, place, cause);
}

void MeshDraft::reject_attribute(Place place, const std::string& cause) {
    reject(rejected_attributes_, place, cause);
}

void MeshDraft::reject(Rejects& rejects, Place place, const std::string& cause) {
    if (!options.skip_bad) refuse(place, cause + " (--skip-bad draws the rest)");
    if (rejects.count++ == 0) rejects.first = fmt::format("{}: {}", mesh.describe(place), cause);
}

void MeshDraft::report(const Rejects& rejects, std::string_view what) {
    if (rejects.count == 0) return;
    warn({}, fmt::format("left out {}{}, {}at {}", what, counted(rejects.count, "face"),
                         rejects.count > 1 ? "the first " : "", rejects.first));
}

void MeshDraft::accept(const Truncation& truncation) {
    // Faces that come before their vertices are no use without them.
    const bool usable = all_below(mesh.faces, mesh.positions.size() + precise_positions.size()) &&
                        all_below(mesh.normals.corners, mesh.normals.values.size()) &&
                        all_below(mesh.uvs.corners, mesh.uvs.values.size());
    if (!usable) fail("{}", truncation.what());
    if (!options.skip_bad) fail("{} (--skip-bad draws the rest)", truncation.what());
    mesh.warnings.push_back(fmt::format("{}; kept {} and left out the rest", truncation.what(),
                                        counted(mesh.faces.size(), "triangle")));
}

std::string MeshDraft::message(Place place, std::string_view text) const {
    const std::string where = mesh.describe(place);
    return fmt::format("{}: {}{}{}", mesh.name, where, where.empty() ? "" : ": ", text);
}

void MeshDraft::refuse(Place place, std::string_view cause) const {
    throw Error(ErrorKind::input, message(place, cause));
}

void MeshDraft::warn(Place place, std::string_view text) {
    mesh.warnings.push_back(message(place, text));
}

void MeshDraft::cut_concave_polygons() {
    parallel_ranges(polygons_.size(), 4096, [&](size_t begin, size_t end) {
        std::vector<Vec3d> points;
        for (const Polygon polygon : std::span(polygons_).subspan(begin, end - begin)) {
            const auto fan_in = [&](std::vector<Corners>& list) {
                return std::span(list).subspan(polygon.first_face, polygon.triangles);
            };
            points.clear();
            for (const U32 index : outline_of(fan_in(mesh.faces))) {
                points.emplace_back(mesh.positions[index]);
            }
            if (fan_covers(points)) continue;
            const std::vector<Corners> cut = cut_polygon(points);
            if (cut.empty()) {
                refuse(mesh.face_places.at(polygon.first_face),
                       fmt::format("a concave face of {} corners takes too long to triangulate",
                                   with_commas(points.size())));
            }
            for (auto* list : {&mesh.faces, &mesh.normals.corners, &mesh.uvs.corners}) {
                if (list->empty()) continue;
                const std::vector<U32> outline = outline_of(fan_in(*list));
                std::transform(cut.begin(), cut.end(), fan_in(*list).begin(), [&](Corners c) {
                    return Corners{{outline[c.index[0]], outline[c.index[1]], outline[c.index[2]]}};
                });
            }
        }
    });
}

Mesh MeshDraft::finish() {
    if (!precise_positions.empty()) {
        round_positions(precise_positions, mesh);
        precise_positions = std::vector<Vec3d>();
    }
    if (mesh.origin != Vec3d{0, 0, 0}) {
        warn({}, fmt::format("floats would lose the shape this far out, "
                             "so kernels see positions relative to ({}, {}, {})",
                             mesh.origin.x, mesh.origin.y, mesh.origin.z));
    }
    complete_corners(mesh.normals, mesh);
    complete_corners(mesh.colors, mesh);
    complete_corners(mesh.uvs, mesh);
    if (!mesh.face_colors.empty()) pad_face_colors(mesh, mesh.faces.size());
    cut_concave_polygons();
    report(rejected_faces_, "");
    report(rejected_attributes_, "the normals or uvs of ");
    return std::move(mesh);
}

}  // namespace nancast
