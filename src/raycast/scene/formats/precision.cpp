#include "raycast/scene/formats/precision.h"

#include <algorithm>
#include <cmath>

#include "base/parallel.h"

namespace nancast {
namespace {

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

Vec3d choose_origin(const std::vector<Vec3d>& points) {
    const std::vector<Vec3d> sample = finite_sample(points);
    if (sample.empty()) return {0, 0, 0};
    Vec3d middle{0, 0, 0};
    double size = 0;
    double error = 0;
    for (int axis = 0; axis < 3; ++axis) {
        std::vector<double> values(sample.size());
        for (size_t i = 0; i < sample.size(); ++i) values[i] = sample[i][axis];
        std::sort(values.begin(), values.end());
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

}  // namespace

void round_positions(const std::vector<Vec3d>& precise, Mesh& mesh) {
    mesh.origin = choose_origin(precise);
    mesh.positions.resize(precise.size());
    parallel_ranges(precise.size(), 1 << 16, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) mesh.positions[i] = Vec3(precise[i] - mesh.origin);
    });
}

}  // namespace nancast
