#include "raycast/scene/formats/polygon.h"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace nancast {
namespace {

Vec3d fan_normal(std::span<const Vec3d> polygon, size_t last) {
    return math::cross(polygon[last - 1] - polygon[0], polygon[last] - polygon[0]);
}

Vec3d area_normal(std::span<const Vec3d> polygon) {
    Vec3d normal{0, 0, 0};
    for (size_t i = 2; i < polygon.size(); ++i) normal += fan_normal(polygon, i);
    return normal;
}

/// The outline that is left, seen along the axis on which it is largest, counter-clockwise.
class EarCutter {
public:
    explicit EarCutter(std::span<const Vec3d> polygon) {
        const Vec3d normal = area_normal(polygon);
        int axis = std::abs(normal.x) > std::abs(normal.y) ? 0 : 1;
        if (std::abs(normal.z) > std::abs(normal[axis])) axis = 2;
        const double mirror = normal[axis] < 0 ? -1 : 1;
        const auto count = static_cast<U32>(polygon.size());
        for (U32 i = 0; i < count; ++i) {
            nodes_.push_back({polygon[i][(axis + 1) % 3], mirror * polygon[i][(axis + 2) % 3],
                              (i + count - 1) % count, (i + 1) % count});
        }
        for (U32 i = 0; i < count; ++i) {
            if (turn_at(i) <= 0) dents_.push_back(i);
        }
    }

    std::vector<Corners> cut() {
        std::vector<Corners> triangles;
        U32 at = 1;
        for (size_t left = nodes_.size(); left >= 3; --left) {
            at = find_ear(at, left);
            if (steps_ > max_steps) return {};
            const Node ear = nodes_[at];
            triangles.push_back({{ear.previous, at, ear.next}});
            nodes_[ear.previous].next = ear.next;
            nodes_[ear.next].previous = ear.previous;
            std::erase_if(dents_, [&](U32 dent) { return dent == at || turn_at(dent) > 0; });
            steps_ += dents_.size();
            at = nodes_[ear.next].next;  // Skipping one spreads the cuts, for fewer slivers.
        }
        return triangles;
    }

private:
    static constexpr uint64_t max_steps = uint64_t{1} << 29;

    struct Node {
        double x, y;
        U32 previous, next;

        bool lies_on(const Node& other) const { return x == other.x && y == other.y; }
    };

    static double turn(const Node& a, const Node& b, const Node& c) {
        return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
    }

    double turn_at(U32 i) const {
        return turn(nodes_[nodes_[i].previous], nodes_[i], nodes_[nodes_[i].next]);
    }

    /// Only a corner that isn't convex can be the first to reach into an ear.
    bool is_ear(U32 i) {
        const Node &b = nodes_[i], &a = nodes_[b.previous], &c = nodes_[b.next];
        ++steps_;
        // A repeated point or a spike has no area, and would hide which way its neighbours turn.
        if (b.lies_on(a) || b.lies_on(c) || a.lies_on(c)) return true;
        if (turn(a, b, c) <= 0) return false;
        return std::ranges::none_of(dents_, [&](U32 dent) {
            const Node& p = nodes_[dent];
            ++steps_;
            return turn(c, a, p) >= 0 && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 &&
                   !p.lies_on(a) && !p.lies_on(b) && !p.lies_on(c);
        });
    }

    /// An outline that crosses itself may have no ear; its flattest corner does least harm.
    U32 find_ear(U32 at, size_t left) {
        U32 flattest = at;
        for (size_t tried = 0; tried < left && steps_ <= max_steps; ++tried) {
            if (is_ear(at)) return at;
            if (std::abs(turn_at(at)) < std::abs(turn_at(flattest))) flattest = at;
            at = nodes_[at].next;
        }
        return flattest;
    }

    std::vector<Node> nodes_;
    std::vector<U32> dents_;
    uint64_t steps_ = 0;
};

}  // namespace

bool fan_covers(std::span<const Vec3d> polygon) {
    const Vec3d normal = area_normal(polygon);
    if (!std::isnormal(vector::largest_magnitude(normal)) ||
        std::isnan(normal.x + normal.y + normal.z)) {
        return true;
    }
    for (size_t i = 2; i < polygon.size(); ++i) {
        if (math::dot(fan_normal(polygon, i), normal) <= 0) return false;
    }
    return true;
}

std::vector<Corners> cut_polygon(std::span<const Vec3d> polygon) {
    return EarCutter(polygon).cut();
}

}  // namespace nancast
