#include "diagnose/replay/counterpart.h"

#include <algorithm>
#include <cmath>

namespace nancast {
namespace {

/// As a `distance`: what contraction does to a value that doesn't cancel.
constexpr double rounding_distance = 1e-4;

/// 0 for equal magnitudes, and at most 1. Optimisers move signs about.
double distance(const Number& a, const Number& b) {
    const double x = std::abs(a.value()), y = std::abs(b.value());
    if (x == y || (a.is_nan() && b.is_nan())) return 0;
    const double share = std::abs(x - y) / (x + y);
    return share < 1 ? share : 1;
}

const Input* nearest(const std::vector<Input>& inputs, const Number& number) {
    const auto gap = [&](const Input& input) { return distance(input.value, number); };
    return inputs.empty() ? nullptr : &*std::ranges::min_element(inputs, {}, gap);
}

/// Between what two events were given. Above 1 if they are different operations.
double distance(const Replay& own, EventId id, const std::vector<Input>& inputs,
                const Replay& debug, EventId theirs) {
    constexpr double unlike = 2;
    const std::string operation = own.operation(id), other = debug.operation(theirs);
    const double results = distance(own.value(id), debug.value(theirs));
    if (own.is_on_integers(id)) {
        const bool same_operands =
            std::ranges::is_permutation(own.event(id).operands, debug.event(theirs).operands);
        return operation == other && same_operands ? results : unlike;
    }
    std::vector<double> gaps;
    for (const Input& input : debug.inputs(theirs)) {
        // The optimiser folds a constant argument into the function.
        if (inputs.empty() || (own.is_call(id) && input.event == ptx::plain_literal)) continue;
        gaps.push_back(distance(nearest(inputs, input.value)->value, input.value));
    }
    if (gaps.empty()) return operation == other ? results : unlike;
    // The same arguments can't give a NaN or an Inf in only one of the builds.
    if (own.is_call(id) && std::ranges::max(gaps) == 0 && results > 0 &&
        !std::isfinite(own.value(id).value()))
        return unlike;
    if (operation == other || (operation == "fma" && other == "mul")) {
        // The results only decide between equal operands.
        return std::ranges::max(gaps) + results * rounding_distance / 2;
    }
    // A difference may have become a sum, or taken in a product.
    const auto is_sum = [](const std::string& name) { return name == "add" || name == "sub"; };
    return is_sum(other) && (is_sum(operation) || operation == "fma")
               ? std::max(results, std::ranges::min(gaps))
               : unlike;
}

/// The events of an operation on a line. A call under -G counts once, by its result.
std::vector<EventId> events_like(const Replay& replay, const Replay& own, EventId id) {
    std::vector<EventId> found;
    const bool is_debug = replay.build->module().is_debug();
    for (const EventId other : replay.events_on_line(*own.build, own.context(id))) {
        if (replay.event(other).kind == Event::Kind::operation &&
            replay.event(other).thread == own.event(id).thread &&
            replay.context(other).call == own.context(id).call &&
            !(is_debug && replay.is_call(other) && replay.instruction(other).op != ptx::Op::mov)) {
            found.push_back(other);
        }
    }
    return found;
}

/// The event that is as many runs of its operation into the line, if both builds ran it as often.
std::optional<EventId> same_run(const Replay& own, EventId id, const Replay& debug,
                                std::vector<EventId> theirs) {
    if (own.is_on_integers(id)) return std::nullopt;
    if (own.is_call(id)) return theirs.size() == 1 ? std::optional(theirs[0]) : std::nullopt;
    std::vector<EventId> ours = events_like(own, own, id);
    const std::string operation = own.operation(id);
    std::erase_if(ours, [&](EventId other) { return own.operation(other) != operation; });
    std::erase_if(theirs, [&](EventId other) { return debug.operation(other) != operation; });
    const auto index = static_cast<size_t>(std::ranges::find(ours, id) - ours.begin());
    return ours.size() == theirs.size() && index < ours.size() ? std::optional(theirs[index])
                                                               : std::nullopt;
}

Number with_value(Number number, double value) {
    number.bits = number.type == ptx::Type::f64
                      ? std::bit_cast<uint64_t>(value)
                      : std::bit_cast<uint32_t>(static_cast<float>(value));
    return number;
}

/// What the optimised build passed for an argument that the -G build has as `given`.
std::optional<Number> own_argument(const Replay& own, std::vector<Input> inputs,
                                   const Replay& debug, const Input& given,
                                   const std::vector<Input>& all_given) {
    const Input* const near = nearest(inputs, given.value);
    if (near == nullptr || given.event == ptx::plain_literal ||
        distance(near->value, given.value) == 0) {
        return given.value;
    }
    if (distance(near->value, given.value) <= rounding_distance) {
        return with_value(given.value, std::copysign(near->value.value(), given.value.value()));
    }
    // A sum that cancels is far from its fused form, but is still the one input from that line.
    const ptx::Op op = debug.instruction(given.event).op;
    if (op == ptx::Op::neg || op == ptx::Op::abs) return std::nullopt;
    std::erase_if(inputs, [&](const Input& input) {
        const bool is_another_argument =
            distance(nearest(all_given, input.value)->value, input.value) <= rounding_distance;
        return is_another_argument || !own.same_line(input.event, debug, given.event);
    });
    if (inputs.size() != 1) return std::nullopt;
    return with_value(given.value, inputs[0].value.value());
}

/// The optimiser may fold a call's last step into the user's next, so that its last event has only
/// a part of the result, or the wrong sign.
void take_call(Link& link, const Replay& own, EventId id, const Replay& debug, EventId theirs,
               const std::vector<Number>& arguments) {
    const std::vector<Input> inputs = own.inputs(id), given = debug.inputs(theirs);
    const Number result = own.value(id), their_result = debug.value(theirs);
    const bool results_agree = distance(result, their_result) <= rounding_distance;
    link.operands = arguments;
    auto next = given.begin();
    for (Number& argument : link.operands) {
        if (!is_float(argument.type)) continue;
        const std::optional<Number> number = own_argument(own, inputs, debug, *next++, given);
        if (!number && !results_agree) return link.operands.clear();
        if (number) argument.bits = number->bits;
    }
    if (link.operands == arguments) {
        link.result = result.is_nan() && their_result.is_nan() && result.type == their_result.type
                          ? result
                          : their_result;
    } else if (!std::isfinite(result.value()) || results_agree) {
        link.result =
            result.is_nan()
                ? result
                : with_value(their_result, std::copysign(result.value(), their_result.value()));
    }
}

void take_names(Link& link, std::vector<Number> named) {
    for (Number& operand : link.operands) {
        const auto is_alike = [&](const Number& other) {
            return other.type == operand.type && distance(other, operand) <= rounding_distance &&
                   (other.is_nan() || std::signbit(other.value()) == std::signbit(operand.value()));
        };
        const auto found = std::ranges::find_if(named, is_alike);
        if (found == named.end()) continue;
        operand.name = found->name;
        named.erase(found);
    }
}

void keep_shared_names(Link& link, const Link& other) {
    for (Number& operand : link.operands) {
        if (std::ranges::count(other.operands, operand.name, &Number::name) == 0)
            operand.name.clear();
    }
}

/// The user's operations that give a real, each with the magnitude of its result, or -1 for a NaN.
/// Negations are left out, since the optimiser adds its own.
std::vector<std::pair<double, EventId>> users_arithmetic(const Replay& replay) {
    std::vector<std::pair<double, EventId>> found;
    for (EventId id = ptx::plain_literal + 1; id < replay.history.events.size(); ++id) {
        const Event& event = replay.event(id);
        if (event.kind != Event::Kind::operation || !ptx::is_real(event.type) ||
            event.thread != replay.thread_in_block() || !replay.context(id).blames_user ||
            !replay.context(id).call.empty() || replay.instruction(id).op == ptx::Op::neg)
            continue;
        const Number result = replay.value(id);
        found.emplace_back(result.is_nan() ? -1 : std::abs(result.value()), id);
    }
    return found;
}

}  // namespace

bool computes_alike(const Replay& own, EventId id, const Replay& debug, EventId theirs) {
    return debug.is_computed(theirs) &&
           distance(own, id, own.inputs(id), debug, theirs) <= rounding_distance;
}

std::vector<EventId> counterparts(const Replay& own, EventId id, const Replay& debug) {
    const std::vector<EventId> candidates = events_like(debug, own, id);
    const std::vector<Input> inputs = own.inputs(id);
    std::multimap<double, EventId> near;
    for (const EventId theirs : candidates) {
        const double gap = distance(own, id, inputs, debug, theirs);
        if (gap <= rounding_distance) near.emplace(gap, theirs);
    }
    std::vector<EventId> found;
    for (const auto& [gap, theirs] : near) {
        if (gap == 0 || near.begin()->first > 0) found.push_back(theirs);
    }
    const std::optional<EventId> run = same_run(own, id, debug, candidates);
    if (run && (found.empty() || std::ranges::count(found, *run) > 0)) return {*run};
    return found;
}

MovedEvents::MovedEvents(const Replay& own, const Replay& other) : debug(&other) {
    constexpr ptrdiff_t most_tried = 64;
    std::vector<std::pair<double, EventId>> theirs = users_arithmetic(other);
    std::erase_if(theirs, [&](const auto& each) { return other.event(each.second).turn == 0; });
    std::ranges::sort(theirs);
    // An instruction is judged by its first run.
    std::map<const ptx::Instruction*, bool> has_moved;
    for (const auto& [result, event] : users_arithmetic(own)) {
        const EventId id = event;
        const auto [verdict, is_first] = has_moved.try_emplace(&own.instruction(id));
        if (!is_first && !verdict->second) continue;
        const double least = std::min(result, result * (1 - rounding_distance));
        const auto begin = std::ranges::lower_bound(theirs, std::pair(least, EventId{0}));
        const auto end = begin + std::min(theirs.end() - begin, most_tried);
        const auto alike = std::find_if(begin, end, [&](const auto& candidate) {
            return distance(own.value(id), other.value(candidate.second)) <= rounding_distance &&
                   computes_alike(own, id, other, candidate.second);
        });
        if (alike == end || other.same_line(alike->second, own, id)) continue;
        if (is_first) verdict->second = counterparts(own, id, other).empty();
        if (verdict->second) under_debug[id] = alike->second;
    }
}

Link link_with_counterpart(const Replay& own, EventId id, const Replay& debug,
                           std::optional<EventId> known) {
    Link link = own.link(id);
    const std::vector<EventId> found = known ? std::vector{*known} : counterparts(own, id, debug);
    if (found.empty()) return link;
    // Of several that it may be, only what they all share is said.
    constexpr size_t most_compared = 16;
    Link theirs = debug.link(found[0]);
    for (size_t i = 1; i < found.size(); ++i) {
        if (debug.event(found[i]).turn != debug.event(found[0]).turn) theirs.turns.clear();
        if (i <= most_compared) keep_shared_names(theirs, debug.link(found[i]));
    }
    // Equal operations of one turn may run in another order, so only their turn is certain.
    for (const EventId rival : events_like(debug, own, id)) {
        const Event &chosen = debug.event(found[0]), &other = debug.event(rival);
        if (rival == found[0] || other.turn != chosen.turn || other.operands != chosen.operands ||
            other.callers != chosen.callers || own.is_call(id) ||
            debug.operation(rival) != theirs.operation)
            continue;
        keep_shared_names(theirs, debug.link(rival));
    }
    link.turns = theirs.turns;
    if (own.is_call(id)) {
        take_call(link, own, id, debug, found[0], theirs.operands);
    } else {
        take_names(link, theirs.operands);
    }
    return link;
}

}  // namespace nancast
