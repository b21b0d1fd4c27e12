#include "raycast/scene/formats/draft.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/parallel.h"
#include "base/text.h"
#include "raycast/scene/formats/polygon.h"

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

std::vector<Vec3d> finite_sample(const std::vector<Vec3d>& points) {
    std::vector<Vec3d> sample;
    const size_t step = points.size() / 4096 + 1;
    for (size_t i = 0; i < points.size(); i += step) {
        // The jitter keeps the sample from falling on one column of a grid.
        const Vec3d point = points[std::min(i + sample.size() % step, points.size() - 1)];
        if (vector::is_finite(Vec3(point))) sample.push_back(point);
    }
    return sample;
}

/// Zero, unless rounding to floats would move vertices by more than 2^-18 of the mesh's size,
/// stray vertices aside.
Vec3d choose_origin(const std::vector<Vec3d>& points) {
    const std::vector<Vec3d> sample = finite_sample(points);
    if (sample.empty()) return {0, 0, 0};
    Vec3d middle{0, 0, 0};
    double size = 0;
    double error = 0;
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<double> values(sample.size());
        for (size_t i = 0; i < sample.size(); ++i) values[i] = sample[i][axis];
        std::ranges::sort(values);
        const size_t strays = values.size() < 5 ? 0 : values.size() / 10 + 1;
        const size_t last = values.size() - 1 - strays;
        middle[axis] = values[values.size() / 2];
        size = std::max(size, values[last] - values[strays]);
        for (size_t i = strays; i <= last; ++i) {
            error = std::max(error, std::abs(values[i] - static_cast<float>(values[i])));
        }
    }
    // A mesh this small is beyond a float's range, and moving the origin would not help.
    if (size < 1e-30 || error <= size * 0x1p-18) return {0, 0, 0};

    // A round origin is easy to read, and to add back by hand.
    const double exponent = std::floor(std::log10(size));
    const double power = std::pow(10.0, std::abs(exponent));
    for (int axis = 0; axis < 3; ++axis) {
        double& value = middle[axis];
        if (std::abs(value) <= size) value = 0;
        value =
            exponent < 0 ? std::round(value * power) / power : std::round(value / power) * power;
    }
    return middle;
}

void round_positions(const std::vector<Vec3d>& precise, Mesh& mesh) {
    mesh.origin = choose_origin(precise);
    mesh.positions.resize(precise.size());
    parallel_ranges(precise.size(), 1 << 16, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) mesh.positions[i] = Vec3(precise[i] - mesh.origin);
    });
}

}  // namespace

MeshDraft::MeshDraft(const Path& path, const ReadOptions& read_options) : options(read_options) {
    mesh.name = path.string();
    mesh.files.push_back(path);
}

void MeshDraft::add_polygon(std::span<const PolygonCorner> corners, Place place) {
    if (corners.size() < 3) {
        return omit("this face", place, "a face has only {}", counted(corners.size(), "corner"));
    }
    if (corners.size() > max_polygon_corners) {
        refuse(place, "a face is past the limit of {} corners", with_commas(max_polygon_corners));
    }
    const auto first = static_cast<U32>(mesh.faces.size());
    const auto triangles = static_cast<U32>(corners.size() - 2);
    check_limits(uint64_t{first} + triangles, 0, place);
    append_fan(mesh.faces, corners, &PolygonCorner::position);
    append_attribute_fan(mesh.normals.corners, first, corners, &PolygonCorner::normal);
    append_attribute_fan(mesh.uvs.corners, first, corners, &PolygonCorner::uv);
    mesh.face_places.append(place.with_item(first), triangles);
    if (triangles > 1) polygons_.push_back({first, triangles});
}

void MeshDraft::check_limits(uint64_t triangles, uint64_t vertices, Place place) const {
    if (triangles <= max_triangles && vertices <= max_vertices) return;
    const bool by_triangles = triangles > max_triangles;
    refuse(place, "{} {} are past the limit of {}",
           with_commas(by_triangles ? triangles : vertices),
           by_triangles ? "triangles" : "vertices",
           with_commas(by_triangles ? max_triangles : max_vertices));
}

std::string MeshDraft::message(Place place, std::string_view text) const {
    const std::string where = mesh.describe(place);
    return fmt::format("{}: {}{}{}", mesh.name, where, where.empty() ? "" : ": ", text);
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
                       "a concave face of {} corners takes too long to triangulate",
                       with_commas(points.size()));
            }
            for (auto* list : {&mesh.faces, &mesh.normals.corners, &mesh.uvs.corners}) {
                if (list->empty()) continue;
                const std::vector<U32> outline = outline_of(fan_in(*list));
                std::ranges::transform(cut, fan_in(*list).begin(), [&](Corners c) {
                    return Corners{{outline[c.index[0]], outline[c.index[1]], outline[c.index[2]]}};
                });
            }
        }
    });
}

void MeshDraft::apply_textures() {
    for (const auto& [first, end, use] : textured_) {
        mesh.textures.faces.resize(mesh.faces.size(), untextured_face);
        for (size_t face = first; face < end; ++face)
            mesh.textures.faces[face] =
                use.on_face(mesh.uvs.values, mesh.corners_of(mesh.uvs, face));
        if (first < end && mesh.corners_of(mesh.uvs, first).index[0] == no_index)
            omit("the texture of this material", mesh.face_places.at(first), "a face has no uvs");
    }
    complete_textures(mesh);
}

Mesh MeshDraft::finish() {
    if (!precise_positions.empty()) {
        round_positions(precise_positions, mesh);
        precise_positions = std::vector<Vec3d>();
    }
    if (mesh.origin != Vec3d{0, 0, 0}) {
        warn({},
             "floats would lose the shape this far out, "
             "so kernels see positions relative to ({}, {}, {})",
             mesh.origin.x, mesh.origin.y, mesh.origin.z);
    }
    complete_corners(mesh.normals, mesh);
    complete_corners(mesh.colors, mesh);
    complete_corners(mesh.uvs, mesh);
    if (!mesh.face_colors.empty()) pad_face_colors(mesh, mesh.faces.size());
    cut_concave_polygons();
    drop_unread_values();
    apply_textures();
    report_faults();
    return std::move(mesh);
}

}  // namespace nancast
