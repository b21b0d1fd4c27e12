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
uint32_t value_key(const Replay& replay, EventId id) {
    const Number value = replay.result(id);
    return value.is_nan() ? ~0U : scalar::bits_of(static_cast<float>(std::abs(value.value())));
}

class Side {
public:
    Side(const Job& job, PixelPosition pixel)
        : replays(job), replay(replays.own(pixel)), lines(line_values(replay)) {
        for (const LineValues& line : lines) {
            for (const EventId id : line.all) everywhere_.insert(value_key(replay, id));
        }
    }

    bool has(uint32_t key) const { return everywhere_.contains(key); }

    /// What `line` passed on here that it never computed on the other side.
    std::vector<EventId> own_values(const LineValues& line, const Side& other,
                                    const LineValues& others) const {
        std::set<uint32_t> keys;
        for (const EventId id : others.all) keys.insert(value_key(other.replay, id));
        std::vector<EventId> values = line.passed_on;
        std::erase_if(values, [&](EventId id) { return keys.contains(value_key(replay, id)); });
        return values;
    }

    Replays replays;
    const Replay& replay;
    std::vector<LineValues> lines;

private:
    std::set<uint32_t> everywhere_;
};

struct EventPair {
    EventId ours, theirs;
};

/// Each side must have a value that the other's line lacks, and one of the two must be new to the
/// other side altogether: else the optimiser only moved or dropped a computation.
std::optional<EventPair> parting_in(const Side& a, const LineValues& ours, const Side& b,
                                    const LineValues& theirs) {
    constexpr size_t most_paired = 64;
    std::vector<EventId> mine = a.own_values(ours, b, theirs),
                         others = b.own_values(theirs, a, ours);
    mine.resize(std::min(mine.size(), most_paired));
    others.resize(std::min(others.size(), most_paired));
    if (others.empty()) return std::nullopt;
    for (const EventId id : mine) {
        const auto gap = [&](EventId other) {
            return std::abs(int64_t{value_key(a.replay, id)} - value_key(b.replay, other));
        };
        // Rounding leaves the two close. Else the first of each are the likeliest pair.
        constexpr int64_t close = 1 << 16;
        EventId other = *std::ranges::min_element(others, {}, gap);
        if (gap(other) > close) other = others[0];
        if (!b.has(value_key(a.replay, id)) || !a.has(value_key(b.replay, other)))
            return EventPair{id, other};
    }
    return std::nullopt;
}

std::optional<EventPair> first_parting(const Side& a, const Side& b, bool in_users_code) {
    std::optional<EventPair> first;
    for (const LineValues& ours : a.lines) {
        const auto theirs = std::ranges::find_if(b.lines, [&](const LineValues& line) {
            return line.line == ours.line && line.file == ours.file;
        });
        if (ours.is_users != in_users_code || theirs == b.lines.end()) continue;
        const std::optional<EventPair> pair = parting_in(a, ours, b, *theirs);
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
    Parting parting{other, b.replay.output.pixel.color, {}, {}, {}};
    if (WatchingDevice* gpu = as_gpu(device)) {
        gpu->render_untouched(theirs);
        parting.other_color = gpu->untouched_pixel(index_in_region(theirs, pixel)).pixel.color;
    }
    const std::optional<EventPair> users = first_parting(a, b, true),
                                   own = first_parting(a, b, false);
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
