#include "raycast/scene/inspect.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <mutex>
#include <optional>

#include "base/parallel.h"

namespace nancast {
namespace {

constexpr size_t inspection_grain = 1 << 15;

constexpr auto is_zero_vector = [](Vec3 v) { return v.x == 0 && v.y == 0 && v.z == 0; };
constexpr auto is_non_finite = [](Vec3 v) { return !vector::is_finite(v); };
constexpr auto is_non_finite_uv = [](Vec2 v) { return !std::isfinite(v.x) || !std::isfinite(v.y); };

/// The index of the first of a face's three values that is bad.
template <class T, class IsBad>
std::optional<U32> find_bad(const std::vector<T>& values, Corners corners, IsBad is_bad) {
    for (const U32 index : corners.index) {
        if (index != no_index && is_bad(values[index])) return index;
    }
    return std::nullopt;
}

template <class T, class IsBad>
size_t count_bad(const std::vector<T>& values, IsBad is_bad) {
    std::atomic<size_t> count = 0;
    parallel_ranges(values.size(), inspection_grain, [&](size_t begin, size_t end) {
        count += static_cast<size_t>(std::count_if(&values[begin], values.data() + end, is_bad));
    });
    return count;
}

/// Computes in double, where no product of floats underflows, so a tiny face keeps its area.
bool has_zero_area(const Mesh& mesh, size_t face) {
    const auto corner = [&](int k) { return Vec3d(mesh.positions[mesh.faces[face].index[k]]); };
    // Every corner is tried, since both edges from a far-off one can round to the same vector.
    for (int k = 0; k < 3; ++k) {
        const Vec3d normal =
            math::cross(corner((k + 1) % 3) - corner(k), corner((k + 2) % 3) - corner(k));
        if (normal != Vec3d{0, 0, 0}) return false;
    }
    return true;
}

/// Where the value stands that gives the face a problem of this kind; nothing if it has none.
std::optional<Place> find_bad_value(const Mesh& mesh, size_t face, ProblemKind kind) {
    const auto in = [&](const auto& attribute, auto is_bad) -> std::optional<Place> {
        const auto index = find_bad(attribute.values, mesh.corners_of(attribute, face), is_bad);
        return index ? std::optional(attribute.places.at(*index)) : std::nullopt;
    };
    switch (kind) {
        case ProblemKind::non_finite_vertex: {
            const auto index = find_bad(mesh.positions, mesh.faces[face], is_non_finite);
            return index ? std::optional(mesh.position_places.at(*index)) : std::nullopt;
        }
        case ProblemKind::zero_normal:
            return in(mesh.normals, is_zero_vector);
        case ProblemKind::non_finite_normal:
            return in(mesh.normals, is_non_finite);
        case ProblemKind::non_finite_uv:
            return in(mesh.uvs, is_non_finite_uv);
        case ProblemKind::non_finite_color:
            if (!mesh.face_colors.empty() && is_non_finite(mesh.face_colors[face])) {
                return mesh.face_color_places.at(face);
            }
            return in(mesh.colors, is_non_finite);
        default:
            return std::nullopt;
    }
}

void count_bad_values(const Mesh& mesh, Inspection& inspection) {
    using enum ProblemKind;
    inspection.count(non_finite_vertex) = count_bad(mesh.positions, is_non_finite);
    inspection.count(zero_normal) = count_bad(mesh.normals.values, is_zero_vector);
    inspection.count(non_finite_normal) = count_bad(mesh.normals.values, is_non_finite);
    inspection.count(non_finite_uv) = count_bad(mesh.uvs.values, is_non_finite_uv);
    inspection.count(non_finite_color) =
        count_bad(mesh.colors.values, is_non_finite) + count_bad(mesh.face_colors, is_non_finite);
}

void inspect_faces(const Mesh& mesh, Inspection& inspection) {
    std::vector<ProblemKind> present;
    for (size_t kind = 0; kind < problem_kind_count; ++kind) {
        if (inspection.counts[kind] > 0) present.push_back(static_cast<ProblemKind>(kind));
    }
    inspection.face_problems.resize(mesh.faces.size());
    std::mutex mutex;
    parallel_ranges(mesh.faces.size(), inspection_grain, [&](size_t begin, size_t end) {
        Box bounds = Box::empty();
        size_t zero_areas = 0;
        for (size_t face = begin; face < end; ++face) {
            ProblemMask& problems = inspection.face_problems[face];
            for (const ProblemKind kind : present) {
                if (find_bad_value(mesh, face, kind)) problems |= mask_of(kind);
            }
            if (has_zero_area(mesh, face)) {
                problems |= mask_of(ProblemKind::zero_area);
                ++zero_areas;
            }
            for (const U32 index : mesh.faces[face].index) {
                if (!is_non_finite(mesh.positions[index])) bounds.grow(mesh.positions[index]);
            }
        }
        const std::lock_guard lock(mutex);
        inspection.bounds.grow(bounds);
        inspection.count(ProblemKind::zero_area) += zero_areas;
    });
}

}  // namespace

std::string_view name_of(ProblemKind kind) {
    constexpr std::array<std::string_view, problem_kind_count> names{
        "non-finite-vertex", "zero-area",         "zero-normal",
        "non-finite-normal", "non-finite-color",  "non-finite-uv",
        "flipped-face",      "non-manifold-edge", "open-edge"};
    return names[static_cast<size_t>(kind)];
}

Inspection inspect(const Mesh& mesh) {
    Inspection inspection;
    count_bad_values(mesh, inspection);
    inspect_faces(mesh, inspection);
    if (!mesh.faces.empty()) {
        inspect_topology(mesh, inspection);
        return inspection;
    }
    for (const Vec3 point : mesh.positions) {
        if (!is_non_finite(point)) inspection.bounds.grow(point);
    }
    return inspection;
}

Place place_of_cause(const Mesh& mesh, size_t face, ProblemKind kind) {
    return find_bad_value(mesh, face, kind).value_or(mesh.face_places.at(face));
}

std::vector<uint32_t> non_finite_faces(const Mesh& mesh) {
    std::vector<uint32_t> faces;
    if (count_bad(mesh.positions, is_non_finite) == 0) return faces;
    for (uint32_t face = 0; face < mesh.faces.size(); ++face) {
        if (find_bad(mesh.positions, mesh.faces[face], is_non_finite)) faces.push_back(face);
    }
    return faces;
}

}  // namespace nancast
