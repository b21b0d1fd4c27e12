// A replay's events as numbers, and how those flow from one event to the next.
#include <algorithm>
#include <set>

#include "diagnose/replay/replay.h"
#include "ptx/semantics/evaluate.h"

namespace nancast {
namespace {

/// In events: no math function runs for longer.
constexpr EventId longest_call = 5000;

constexpr uint64_t all_bits = ~uint64_t{0};

/// The bits of an operand that gave those `bits` of an integer operation's result.
uint64_t bits_behind(const Event& event, const ptx::Instruction& instruction, size_t operand,
                     uint64_t bits) {
    using enum ptx::Op;
    if (event.kind != Event::Kind::operation || event.type == ptx::Type::pred) return all_bits;
    const uint64_t shift = event.operands[1] % 64;
    switch (instruction.op) {
        case and_:
        case or_:
            return bits & event.result & event.operands[operand];
        case shl:
            return operand == 0 ? bits >> shift : 0;
        case shr:
            return operand == 0 ? bits << shift : 0;
        case prmt: {
            uint64_t both = 0;
            for (uint32_t byte = 0; byte < 4; ++byte) {
                both |= (bits >> 8 * byte & 0xff) << 8 * (event.operands[2] >> 4 * byte & 7);
            }
            return operand < 2 ? both >> 32 * operand & 0xffffffff : 0;
        }
        default:
            return instruction.op == cvt ? bits : all_bits;
    }
}

bool is_pointer(const Number& argument) {
    return !is_float(argument.type) && std::abs(argument.value()) > 0x1p32;
}

}  // namespace

bool Replay::is_computed(EventId id) const {
    const Event::Kind kind = event(id).kind;
    return kind == Event::Kind::operation || (kind == Event::Kind::literal && context(id).math);
}

void Replay::find_bits_used_as_reals() {
    used_as_.clear();
    for (auto id = static_cast<EventId>(history.events.size()); --id > ptx::plain_literal;) {
        const Event& user = event(id);
        const bool passes_on = user.kind == Event::Kind::received && used_as_.contains(id);
        for (size_t i = 0; i < user.count && (passes_on || ptx::is_real(user.source_type)); ++i) {
            const EventId source = user.sources[i];
            const ptx::Type type = event(source).type;
            if (source <= ptx::plain_literal || ptx::is_real(type) || type == ptx::Type::pred)
                continue;
            used_as_[source] =
                passes_on ? value(id) : Number::of(user.operands[i], user.source_type);
        }
    }
}

Number Replay::value(EventId id) const {
    const auto used = used_as_.find(id);
    return used != used_as_.end() ? used->second : Number::of(event(id).result, event(id).type);
}

std::string Replay::operation(EventId id) const {
    if (event(id).kind == Event::Kind::output) return "output";
    return ptx::operation_name(instruction(id), context(id));
}

Number Replay::operand(EventId id, size_t index) const {
    const Event& made = event(id);
    const ptx::Op op = instruction(id).op;
    const bool is_shift = index == 1 && (op == ptx::Op::shl || op == ptx::Op::shr);
    Number number = Number::of(made.operands[index], is_shift ? ptx::Type::u32 : made.source_type);
    number.is_unwritten = event(made.sources[index]).kind == Event::Kind::unwritten;
    return number;
}

std::vector<Input> Replay::own_inputs(EventId id) const {
    const Event& made = event(id);
    std::vector<Input> found;
    if (made.kind == Event::Kind::received && ptx::is_real(value(id).type)) {
        if (made.count > 0) found.push_back({made.sources[0], value(id)});
    } else if (made.kind != Event::Kind::literal && ptx::is_real(made.source_type)) {
        for (size_t i = 0; i < made.count; ++i) found.push_back({made.sources[i], operand(id, i)});
    } else {
        found = reals_behind(id);
    }
    return found;
}

/// Goes back through integer operations, and from a literal through the test that chose it. One
/// word may pack several numbers, so it follows only the bits that matter.
std::vector<Input> Replay::reals_behind(EventId id) const {
    constexpr size_t most_searched = 64;
    const Number made = value(id);
    const bool is_whole_real =
        ptx::is_real(made.type) && size_of(made.type) == size_of(event(id).type);
    std::map<EventId, uint64_t, std::greater<>> searched{
        {id, is_whole_real ? ptx::infinity_bits(made.type) : all_bits}};
    std::vector<Input> found;
    for (const auto& [at, bits] : searched) {
        for (size_t i = 0; i < event(at).count && searched.size() < most_searched; ++i) {
            const EventId source = event(at).sources[i];
            const Event& from = event(source);
            const uint64_t needed = bits_behind(event(at), instruction(at), i, bits);
            if (source <= ptx::plain_literal || needed == 0) continue;
            if (ptx::is_real(from.type) || (from.count == 0 && used_as_.contains(source))) {
                found.push_back({source, value(source)});
            } else if (!ptx::is_real(from.source_type) || event(id).kind == Event::Kind::literal) {
                searched[source] |= needed;
            }
        }
    }
    return found;
}

/// An unrolled loop has several runs of a call at one location, so only data flow tells them apart.
std::vector<Input> Replay::optimised_call_inputs(EventId id) const {
    const auto is_inside = [&](EventId other) {
        return is_computed(other) && context(other).same_call(context(id)) &&
               event(other).callers == event(id).callers;
    };
    std::set<EventId, std::greater<>> inside{id};
    if (event(id).count == 0) {
        // It came out of a helper, or is a literal that was set before the test for it.
        EventId before = id - 1;
        while (before > ptx::plain_literal && id - before < longest_call && !is_inside(before))
            --before;
        if (is_inside(before)) inside.insert(before);
    }
    std::vector<Input> found;
    for (const EventId at : inside) {
        if (id - at > longest_call) break;
        const Event& part = event(at);
        for (size_t i = 0; i < part.count; ++i) {
            const EventId source = part.sources[i];
            if (is_inside(source)) {
                inside.insert(source);
                continue;
            }
            // An integer operation may take a float's bits.
            const Number number =
                ptx::is_real(part.source_type) && part.kind != Event::Kind::literal ? operand(at, i)
                                                                                    : value(source);
            if (source != ptx::plain_literal && ptx::is_real(number.type) &&
                std::ranges::count(found, number, &Input::value) == 0) {
                found.push_back({source, number});
            }
        }
    }
    return found;
}

std::vector<EventId> Replay::arguments(EventId call) const {
    std::vector<EventId> found;
    for (EventId at = call; at > ptx::plain_literal && call - at < longest_call; --at) {
        if (event(at).kind != Event::Kind::argument || event(at).callers != event(call).callers)
            continue;
        found.insert(found.begin(), at);
        if (event(at).detail == 0) return found;
    }
    return {};
}

std::vector<Input> Replay::inputs(EventId id) const {
    if (!is_call(id)) return own_inputs(id);
    if (!build->module().is_debug()) return optimised_call_inputs(id);
    std::vector<Input> found;
    for (const EventId argument : arguments(id)) {
        if (!ptx::is_real(event(argument).type)) continue;
        found.push_back({event(argument).sources[0], operand(argument, 0)});
    }
    return found;
}

bool Replay::meets(EventId id, NumberTest test) const {
    return std::ranges::any_of(inputs(id), test, &Input::value);
}

std::vector<EventId> Replay::carriers(EventId start, NumberTest test) const {
    // Inputs are earlier events, so they join the set behind the one at hand.
    std::set<EventId, std::greater<>> found{start};
    for (const EventId id : found) {
        for (const Input& input : inputs(id)) {
            if (input.carries(test)) found.insert(input.event);
        }
    }
    return {found.rbegin(), found.rend()};
}

EventId Replay::maker(EventId start, NumberTest test) const {
    return carriers(start, test).front();
}

Link Replay::link(EventId id) const {
    const Event& made = event(id);
    Link link{operation(id), {}, std::nullopt, "", stack(id)};
    const auto add_operand = [&](EventId of, size_t index, Number number) {
        const auto [variable, offset] = history.labels[event(of).labels[index]];
        // Plain bits are shown as unsigned, which would be the wrong value for a negative `int`.
        const bool may_be_negative =
            event(of).source_type == ptx::Type::b32 && number.bits >> 31 != 0;
        if (variable != nullptr && !may_be_negative)
            number.name = build->debug.part_name(*variable, int64_t(offset));
        link.operands.push_back(std::move(number));
    };
    if (is_call(id)) {
        for (const EventId argument : arguments(id)) {
            Number number = operand(argument, 0);
            // Every integer that a math function takes is signed.
            if (!is_float(number.type))
                number.type = size_of(number.type) == 8 ? ptx::Type::s64 : ptx::Type::s32;
            if (!is_pointer(number)) add_operand(argument, 0, number);
        }
        // The last event of an optimised call is not always its result; see counterpart.cpp.
        if (build->module().is_debug() || value(id).is_nan()) link.result = value(id);
    } else if (made.kind == Event::Kind::operation && ptx::source_count(instruction(id)) <= 3 &&
               !instruction(id).has(ptx::Flag::wide)) {
        for (size_t i = 0; i < made.count; ++i) add_operand(id, i, operand(id, i));
        if (made.type != ptx::Type::pred) link.result = Number::of(made.result, made.type);
        // `isnan(x)` and its kin compare x with an Inf that the user never wrote.
        if (!context(id).test.empty() && made.count == 2 && link.operands[1].is_inf())
            link.operands.pop_back();
    }
    for (uint32_t turn = made.turn; turn != 0; turn = history.turns[turn].outer) {
        const ptx::Turn& at = history.turns[turn];
        const ptx::Location& loop = build->module().locations[at.location];
        const std::string& file = build->module().files.at(loop.file);
        const bool is_own = link.stack.empty() || link.stack[0].file == file;
        link.turns.insert(link.turns.begin(), {is_own ? "" : file, loop.line, at.number});
    }
    link.library = library_frames(id);
    if (made.thread != thread_in_block()) link.thread = position_in_block(made.thread);
    return link;
}

}  // namespace nancast
