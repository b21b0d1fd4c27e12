// Two builds of a line need not have the same instructions, so lines are compared by their values.
#include <algorithm>
#include <cmath>
#include <set>

#include "diagnose/explain.h"
#include "diagnose/replay/line_values.h"
#include "diagnose/replay/replays.h"
#include "diagnose/survey/passes.h"

namespace nancast {
namespace {

/// Equal for values that differ only in sign, which optimisers move about, in a NaN's payload, or
/// in the digits that a float lacks.
int64_t value_key(const Replay& replay, EventId id) {
    const Number value = replay.result(id);
    return value.is_nan() ? ~0U : scalar::bits_of(static_cast<float>(std::abs(value.value())));
}

/// In units of a float's last place: about one part in a hundred.
constexpr int64_t rounding_gap = 1 << 16;

using ValueKeys = std::set<int64_t>;

bool has_near(const ValueKeys& keys, int64_t key, int64_t gap) {
    const auto next = keys.lower_bound(key - gap);
    return next != keys.end() && *next <= key + gap;
}

struct Side {
    Side(const Job& job, PixelPosition pixel)
        : replays(job), replay(replays.own(pixel)), lines(line_values(replay)) {
        for (const LineValues& line : lines) everywhere.merge(keys_of(line));
    }

    ValueKeys keys_of(const LineValues& line) const {
        ValueKeys keys;
        for (const EventId id : line.all) keys.insert(value_key(replay, id));
        return keys;
    }

    /// The first few values that `line` passed on, and that are further than `gap` from all `keys`.
    std::vector<EventId> values_apart(const LineValues& line, const ValueKeys& keys,
                                      int64_t gap) const {
        constexpr size_t most = 64;
        std::vector<EventId> values = line.passed_on;
        std::erase_if(values,
                      [&](EventId id) { return has_near(keys, value_key(replay, id), gap); });
        values.resize(std::min(values.size(), most));
        return values;
    }

    Replays replays;
    const Replay& replay;
    std::vector<LineValues> lines;
    ValueKeys everywhere;
};

struct EventPair {
    EventId ours, theirs;
};

/// Each side must have a value that the other's line lacks, and one of the two must be new to the
/// other side altogether: else the optimiser only moved or dropped a computation.
std::optional<EventPair> parting_in(const Side& a, const LineValues& ours, const Side& b,
                                    const LineValues& theirs, int64_t least_gap) {
    std::vector<EventId> others = b.values_apart(theirs, a.keys_of(ours), least_gap);
    if (others.empty()) return std::nullopt;
    for (const EventId id : a.values_apart(ours, b.keys_of(theirs), least_gap)) {
        const int64_t key = value_key(a.replay, id);
        const auto gap = [&](EventId other) { return std::abs(key - value_key(b.replay, other)); };
        // Rounding leaves the two close. Else the likeliest pair are the same operation.
        EventId other = *std::ranges::min_element(others, {}, gap);
        if (gap(other) > rounding_gap) {
            other = *std::ranges::max_element(others, {}, [&](EventId candidate) {
                return b.replay.operation(candidate) == a.replay.operation(id);
            });
        }
        if (!b.everywhere.contains(key) || !a.everywhere.contains(value_key(b.replay, other))) {
            return EventPair{id, other};
        }
    }
    return std::nullopt;
}

std::optional<EventPair> first_parting(const Side& a, const Side& b, bool built_in,
                                       int64_t least_gap) {
    std::optional<EventPair> first;
    for (const LineValues& ours : a.lines) {
        const auto theirs = std::ranges::find_if(b.lines, [&](const LineValues& line) {
            return line.line == ours.line && line.file == ours.file && line.is_built_in == built_in;
        });
        if (ours.is_built_in != built_in || theirs == b.lines.end()) continue;
        const std::optional<EventPair> pair = parting_in(a, ours, b, *theirs, least_gap);
        if (pair && (!first || pair->ours < first->ours)) first = pair;
    }
    return first;
}

bool flows_into(const Replay& replay, EventId source, EventId target) {
    std::set<EventId, std::greater<>> found{target};
    for (const EventId id : found) {
        if (id <= source) return id == source;
        const Event& event = replay.event(id);
        found.insert(event.sources.begin(), event.sources.begin() + event.count);
    }
    return false;
}

}  // namespace

Parting find_parting(Device& device, const Job& job, PixelPosition pixel, const Variant& other) {
    Job ours = job_around(job, pixel);
    ours.show = Show::shaded;
    Job theirs = ours;
    theirs.variant = other;
    Side a(ours, pixel), b(theirs, pixel);
    Parting parting{other, b.replay.output.pixel.color, {}, {}, {}, {}, {}};
    if (WatchingDevice* gpu = as_gpu(device)) {
        gpu->render_untouched(theirs);
        parting.other_color = gpu->untouched_pixel(index_in_region(theirs, pixel)).pixel.color;
    }
    const std::optional<EventPair> users = first_parting(a, b, false, 0),
                                   own = first_parting(a, b, true, 0);
    if (const std::optional<EventPair> far =
            first_parting(a, b, job.kernel == nullptr, rounding_gap)) {
        parting.ours_far = a.replays.link(a.replay, far->ours);
        parting.theirs_far = b.replays.link(b.replay, far->theirs);
    }
    if (const std::optional<EventPair> pair = users ? users : own) {
        parting.ours = a.replays.link(a.replay, pair->ours);
        parting.theirs = b.replays.link(b.replay, pair->theirs);
    }
    if (users && own && flows_into(a.replay, own->ours, users->ours)) {
        const std::vector<CodeLine> stack = a.replay.stack(own->ours);
        if (!stack.empty()) parting.earlier = stack[0];
    }
    return parting;
}

}  // namespace nancast
