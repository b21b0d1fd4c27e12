#include "diagnose/causes/walk.h"

#include <algorithm>
#include <set>

namespace nancast {
namespace {

bool is_followed(const Input& input, NumberTest test) {
    return input.event > ptx::plain_literal && test(input.value);
}

}  // namespace

bool is_nan_number(const Number& number) {
    return number.is_nan();
}

bool is_inf_number(const Number& number) {
    return number.is_inf();
}

bool is_zero_number(const Number& number) {
    return number.value() == 0;
}

std::vector<EventId> carriers(const Replay& replay, EventId start, NumberTest test) {
    // Inputs are earlier events, so they join the set behind the one at hand.
    std::set<EventId, std::greater<>> found{start};
    for (const EventId id : found) {
        for (const Input& input : replay.inputs(id)) {
            if (is_followed(input, test)) found.insert(input.event);
        }
    }
    return {found.rbegin(), found.rend()};
}

std::vector<EventId> makers(const Replay& replay, EventId start, NumberTest test) {
    std::vector<EventId> found = carriers(replay, start, test);
    std::erase_if(found, [&](EventId id) {
        return std::ranges::any_of(replay.inputs(id),
                                   [&](const Input& input) { return is_followed(input, test); });
    });
    return found;
}

bool reaches_output(const Replay& replay, EventId value) {
    const std::vector<Event>& events = replay.history.events;
    std::vector<bool> depends(events.size());
    depends[value] = true;
    for (size_t id = value; id < events.size(); ++id) {
        const Event& event = events[id];
        for (size_t i = 0; i < event.count && event.type != ptx::Type::pred; ++i) {
            if (depends[event.sources[i]]) depends[id] = true;
        }
        if (depends[id] && event.kind == Event::Kind::output) return true;
    }
    return false;
}

}  // namespace nancast
