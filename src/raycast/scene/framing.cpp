#include "raycast/scene/framing.h"

#include <algorithm>
#include <mutex>

#include "base/parallel.h"

namespace nancast {
namespace {

/// A stray vertex is this many times further from the middle than three quarters of the others.
constexpr float stray_factor = 64;

std::vector<Vec3> sample_of_vertices(const Mesh& mesh) {
    std::vector<Vec3> sample;
    const size_t stride = mesh.faces.size() / 2048 + 1;
    for (size_t face = 0; face < mesh.faces.size(); face += stride) {
        for (const U32 corner : mesh.faces[face].index) {
            if (vector::is_finite(mesh.positions[corner])) sample.push_back(mesh.positions[corner]);
        }
    }
    return sample;
}

template <class Measure>
float quantile(const std::vector<Vec3>& points, size_t quarters, Measure measure) {
    std::vector<float> values(points.size());
    std::ranges::transform(points, values.begin(), measure);
    const auto chosen = values.begin() + static_cast<ptrdiff_t>((values.size() - 1) * quarters / 4);
    std::ranges::nth_element(values, chosen);
    return *chosen;
}

}  // namespace

Box framing_bounds(const Mesh& mesh) {
    const std::vector<Vec3> sample = sample_of_vertices(mesh);
    Vec3 middle{0, 0, 0};
    const auto distance = [&](Vec3 point) { return vector::largest_magnitude(point - middle); };
    float reach = 0;
    if (!sample.empty()) {
        for (int axis = 0; axis < 3; ++axis)
            middle[axis] = quantile(sample, 2, [axis](Vec3 p) { return p[axis]; });
        reach = stray_factor * quantile(sample, 3, distance);
    }

    Box bounds = Box::empty();
    std::mutex mutex;
    parallel_ranges(mesh.faces.size(), 32768, [&](size_t begin, size_t end) {
        Box part = Box::empty();
        for (size_t face = begin; face < end; ++face) {
            for (const U32 corner : mesh.faces[face].index) {
                const Vec3 point = mesh.positions[corner];
                if (vector::is_finite(point) && (reach == 0 || distance(point) <= reach))
                    part.grow(point);
            }
        }
        const std::lock_guard lock(mutex);
        bounds.grow(part);
    });
    return bounds.is_empty() ? Box{{-1, -1, -1}, {1, 1, 1}} : bounds;
}

}  // namespace nancast
