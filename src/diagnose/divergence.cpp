// Two builds of a line need not have the same instructions, so lines are compared by their values.
#include <algorithm>
#include <cmath>
#include <set>

#include "diagnose/explain.h"
#include "diagnose/replay/replayer.h"

namespace nancast {
namespace {

/// Equal for values that differ only in sign, which optimisers move about, in a NaN's payload, or
/// in the digits that a float lacks.
int64_t value_key(const Replay& replay, EventId id) {
    const Number value = replay.value(id);
    return value.is_nan() ? ~0U
                          : std::bit_cast<uint32_t>(static_cast<float>(std::abs(value.value())));
}

/// In units of a float's last place: about one part in a hundred.
constexpr int64_t rounding_gap = 1 << 16;

using ValueKeys = std::set<int64_t>;

bool has_near(const ValueKeys& keys, int64_t key, int64_t gap) {
    const auto next = keys.lower_bound(key - gap);
    return next != keys.end() && *next <= key + gap;
}

struct Side {
    Side(const Subject& subject, const Scope& scope, Executor& executor, size_t element)
        : workload(untouched_workload(subject, scope, executor)),
          run(executor.run(workload)),
          replayer(subject, scope, {executor, *run}, false),
          replay(replayer.own(element)),
          lines(line_values(replay)) {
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

    /// A pixel's colour, or a thread's first stores.
    std::vector<Number> results() const {
        constexpr size_t most_stores = 8;
        if (replay.subject.picture_size())
            return color_of(run->stop ? replay.written
                                      : read_element(workload, *run, replay.element));
        std::vector<Number> values;
        for (const StoredValue& stored : distinct_stores(replay)) {
            if (values.size() < most_stores) values.push_back(stored.value);
        }
        return values;
    }

    Workload workload;
    std::unique_ptr<Run> run;
    Replayer replayer;
    const Replay& replay;
    std::vector<LineValues> lines;
    ValueKeys everywhere;
};

struct EventPair {
    EventId ours, theirs;
};

/// Two values of one line that differ. Each must be missing from the other side's line, and one of
/// them from the other side's whole replay; otherwise the optimiser only moved or dropped some
/// work.
std::optional<EventPair> divergence_in(const Side& a, const LineValues& ours, const Side& b,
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

std::optional<EventPair> first_divergence(const Side& a, const Side& b, bool built_in,
                                          int64_t least_gap) {
    std::optional<EventPair> first;
    for (const LineValues& ours : a.lines) {
        const auto theirs = std::ranges::find_if(b.lines, [&](const LineValues& line) {
            return line.line == ours.line && line.file == ours.file && line.is_built_in == built_in;
        });
        if (ours.is_built_in != built_in || theirs == b.lines.end()) continue;
        const std::optional<EventPair> pair = divergence_in(a, ours, b, *theirs, least_gap);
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

std::vector<StoredValue> distinct_stores(const Replay& replay) {
    // A constant float is stored as an integer, so another store there may know the type better.
    std::vector<StoredValue> stores = replay.stores;
    std::stable_partition(stores.begin(), stores.end(), [](const StoredValue& stored) {
        return ptx::is_real(stored.value.type);
    });
    std::vector<StoredValue> distinct;
    std::set<std::pair<size_t, size_t>> places;
    for (const StoredValue& stored : stores) {
        if (places.emplace(stored.buffer, stored.offset).second) distinct.push_back(stored);
    }
    return distinct;
}

Divergence find_divergence(const Subject& subject, const Scope& scope, Executor& executor,
                           Point pixel, const Variant& other) {
    const Scope ours = scope_around(subject, scope, pixel);
    Scope theirs = ours;
    theirs.variant = other;
    const size_t element = subject.element_at(ours, pixel);
    return find_divergence({subject, ours, element}, {subject, theirs, element}, executor);
}

Divergence find_divergence(const ElementOf& ours, const ElementOf& theirs, Executor& executor) {
    const Subject& subject = ours.subject;
    Side a(subject, ours.scope, executor, ours.element),
        b(theirs.subject, theirs.scope, executor, theirs.element);

    Divergence divergence{theirs.scope.variant, b.results(),
                          a.replay.is_faithful && b.replay.is_faithful};
    divergence.is_of_thread = !subject.picture_size();
    if (!divergence.is_replayed) return divergence;
    const std::optional<EventPair> users = first_divergence(a, b, false, 0),
                                   own = first_divergence(a, b, true, 0);
    if (const std::optional<EventPair> far =
            first_divergence(a, b, !subject.has_users_code(), rounding_gap)) {
        divergence.ours_far = a.replayer.link(a.replay, far->ours);
        divergence.theirs_far = b.replayer.link(b.replay, far->theirs);
    }
    if (const std::optional<EventPair> pair = users ? users : own) {
        divergence.ours = a.replayer.link(a.replay, pair->ours);
        divergence.theirs = b.replayer.link(b.replay, pair->theirs);
    }
    if (users && own && flows_into(a.replay, own->ours, users->ours)) {
        const std::vector<CodeLine> stack = a.replay.stack(own->ours);
        if (!stack.empty()) divergence.earlier = stack[0];
    }
    return divergence;
}

}  // namespace nancast
