#include "raydebug/ray_faults.h"

#include <algorithm>

#include "base/error.h"
#include "diagnose/causes/causes.h"
#include "raycast/kernel/pixel.h"
#include "raycast/subject.h"

namespace nancast {
namespace {

/// The handovers of one ray.
using RayMarks = std::span<const EventId>;

bool is_users_step(const Replay& replay, EventId id) {
    return id > ptx::plain_literal && replay.context(id).kind == ptx::FileKind::user &&
           replay.is_computed(id);
}

/// At the line that last moved the ray's origin, or else at the one that cast it.
Finding self_intersection(const Replay& replay, RayMarks ray, int64_t triangle) {
    EventId moved = ptx::unknown_value;
    for (const EventId coordinate : ray.subspan(1, 3)) {
        const EventId source = replay.event(coordinate).sources[0];
        if (is_users_step(replay, source)) moved = std::max(moved, source);
    }
    const Link cast =
        Link::saying(fmt::format("the ray hits triangle {}, which it has just left", triangle),
                     replay.stack(ray[0]));
    const bool was_moved = moved != ptx::unknown_value;
    Finding finding = finding_at(
        replay, ray[0],
        was_moved ? Link::saying("gives the ray its origin", replay.stack(moved)) : cast);
    if (was_moved) finding.chain.push_back(cast);
    finding.cause = Cause::self_intersection;
    finding.operation = "cast";
    finding.summary = "a ray hits the face that it left";
    finding.fix =
        "Make the ray with s.ray_toward(direction), which starts just off the face at any scale.";
    return finding;
}

/// The comparison that made a condition what it is. Of an `and` or an `or`, an operand that has the
/// result's value decided it.
EventId deciding_comparison(const Replay& replay, EventId condition) {
    for (;;) {
        const Event& event = replay.event(condition);
        if (event.source_type != ptx::Type::pred || event.count == 0) return condition;
        const bool is_second = event.count == 2 && (event.operands[0] != event.result ||
                                                    event.sources[0] <= ptx::plain_literal);
        const EventId source = event.sources[is_second ? 1 : 0];
        if (source <= ptx::plain_literal) return condition;
        condition = source;
    }
}

/// At the last condition that the user's `intersect` worked out for the triangle.
std::optional<Finding> hole(const Replay& replay, RayMarks ray, int64_t triangle) {
    const std::optional<uint32_t> sample = replay.subject.sample_of(replay, ray[0]);
    EventId last = ptx::unknown_value;
    for (EventId id = ray[0]; id > ptx::plain_literal && last == ptx::unknown_value; --id) {
        if (is_users_step(replay, id) && replay.event(id).type == ptx::Type::pred &&
            replay.primitive_at(id).number == triangle)
            last = id;
    }
    if (last == ptx::unknown_value || replay.subject.sample_of(replay, last) != sample)
        return std::nullopt;
    const EventId test = deciding_comparison(replay, last);
    Link link = replay.link(test);
    link.remark = fmt::format("rejects triangle {}, which the watertight test hits", triangle);
    Finding finding = finding_at(replay, test, link);
    finding.cause = Cause::hole;
    finding.summary = "intersect misses a face that the ray hits";
    finding.fix =
        "Let an edge count for the faces on both sides, and work it out alike in both. Put no "
        "fixed "
        "bound on what shrinks with the face. If the miss is meant, as in culling, nothing is "
        "wrong.";
    return finding;
}

}  // namespace

std::optional<Finding> judge_ray_alarm(Replayer& replayer, size_t element) {
    const Replay& replay = replayer.own(element);
    for (RayMarks marks = replay.history.handovers; marks.size() >= marks_for_a_ray;
         marks = marks.subspan(marks_for_a_ray)) {
        const RayMarks ray = marks.first(marks_for_a_ray);
        std::vector<Number> values;
        for (const EventId id : ray) values.push_back(replay.value(id));
        const auto purpose = static_cast<CastPurpose>(values[0].bits);
        if (purpose != CastPurpose::self_intersection && purpose != CastPurpose::hole) continue;
        const auto triangle = static_cast<int64_t>(values.back().value());
        std::optional<Finding> finding = purpose == CastPurpose::hole
                                             ? hole(replay, ray, triangle)
                                             : self_intersection(replay, ray, triangle);
        if (!finding) continue;
        finding->primitive = {"triangle", triangle};
        finding->requests = replay.subject.request_facts(values);
        if (!replay.is_faithful) {
            finding->inferred = true;
            finding->notes.emplace_back(
                "This is of the build with the checks, whose bits differ here from the frame's.");
        }
        return finding;
    }
    return std::nullopt;
}

}  // namespace nancast
