// The recorder's part that deals in steps which compute.
#include "ptx/shadow/recorder.h"

#include <algorithm>

#include "ptx/semantics/evaluate.h"
#include "ptx/semantics/numbers.h"
#include "ptx/watch/unwritten_rules.h"

namespace nancast::ptx {
namespace {

using EventKind = Event::Kind;

constexpr size_t most_printed = 1 << 20;

/// The real type in which an integer of this size is a NaN or an Inf, if it is.
Type special_type(uint64_t bits, uint32_t size) {
    for (const Type type : {Type::bf16, Type::f16, Type::f32, Type::f64}) {
        if (size_of(type) == size && is_nan_or_inf(bits, type)) return type;
    }
    return Type::none;
}

/// Whether an integer has a NaN's bits, or those of a NaN's top part alone.
bool has_nan_bits(uint64_t bits, Type type) {
    if (type == Type::pred) return false;
    bits = low_bits(bits, 8 * size_of(type));
    return is_nan(bits, bits >> 32 != 0 ? Type::f64 : bits >> 16 != 0 ? Type::f32 : Type::f16);
}

/// Whether a condition is that test, or was computed from it in a few steps.
bool rests_on(const History& history, EventId condition, EventId test, int steps = 4) {
    if (condition == test) return true;
    if (condition == never_stored || condition < test || steps == 0) return false;
    const Event& event = history.events[condition];
    return std::ranges::any_of(std::span(event.sources).first(event.count), [&](EventId source) {
        return rests_on(history, source, test, steps - 1);
    });
}

}  // namespace

void Recorder::enter(const Activation& callee, std::span<const Copy> arguments) {
    const Function& entered = module_.functions[callee.function];
    Frame frame{callee, std::vector<Shadow>(entered.registers.size())};
    std::vector<Site> callers;
    if (!frames_.empty()) {
        callers = history_.call_stacks[frames_.back().callers];
        callers.push_back(last_call_);
        frame.callers_turn = frames_.back().turn();
    } else if (is_first_) {
        for (const uint32_t i : entered.parameters) {
            history_.kernel_parameters.push_back(callee.variables[i]);
        }
    }
    if (history_.call_stacks.size() < most_events)
        history_.call_stacks.push_back(std::move(callers));
    frame.callers = static_cast<uint32_t>(history_.call_stacks.size() - 1);
    if (block_.is_debug) frame.facts = &block_.facts_of(callee.function);
    frames_.push_back(std::move(frame));
    for (const Extent& variable : callee.variables) {
        if (variable.space == Space::local) local_.fill(variable, {});
    }
    local_.copy(arguments);
}

void Recorder::leave(std::span<const Copy> results) {
    local_.copy(results);
    frames_.pop_back();
}

void Recorder::print(std::string_view text) {
    if (is_first_ && history_.printed.size() < most_printed) history_.printed += text;
}

void Recorder::before(const Step& step) {
    count_turns(step);
    if (step.instruction->op == Op::bra) note_decision(step);
    if (!step.executes) return;
    const FileKind kind = context_of(step).kind;
    if (kind == FileKind::user) last_users_ = step.site;
    if (step.instruction->op == Op::call) last_call_ = step.site;
    if (step.sender != no_index) block_.offered[thread_] = shadow_of(step, step.sources[0]);
    if (!step.memory || kind == FileKind::trusted) return;
    // These are checked before the step, since an access that faults has no `after`.
    note_unwritten_uses(step, unknown_value);
    if (kind == FileKind::user) check_bounds(step);
}

void Recorder::after(const Step& step) {
    if (!step.executes) return;
    const Instruction& instruction = *step.instruction;
    const Op op = instruction.op;
    if (contexts_.marks_output(function(), instruction)) {
        add_output(step, step.sources[0]);
    } else if (contexts_.marks_handover(function(), instruction)) {
        add_handover(step);
    } else if (op == Op::mov || op == Op::selp) {
        copy(step);
    } else if (step.sender != no_index) {
        shuffle(step);
    } else if (!step.texels.empty() && !step.results.empty()) {
        fetch(step);
    } else if (!step.texels.empty()) {
        const std::span values = std::span(step.sources).last(instruction.elements);
        for (size_t i = 0; i < values.size(); ++i)
            add_stored_output(step, values[i], step.texels[0], i * size_of(instruction.type));
    } else if (step.memory) {
        op == Op::st ? store(step) : op == Op::atom || op == Op::red ? atomic(step) : load(step);
    } else if (op == Op::call) {
        // An external function leaves its result here; `leave` overwrites it for any other.
        for (const Operand& result : instruction.operands[0].elements) {
            local_.fill(frames_.back().activation.variables[result.index], {unknown_value});
        }
    } else if (!step.results.empty()) {
        compute(step);
    }
}

void Recorder::place(Event& event, const Step& step) {
    event.thread = thread_;
    event.site = step.site;
    event.callers = frames_.back().callers;
    event.turn = frames_.back().turn();
    latest_named_turn_ = std::max(latest_named_turn_, event.turn);
}

EventId Recorder::add(const Step& step, Event event) {
    if (history_.events.size() >= most_events && event.kind != EventKind::output) {
        return unknown_value;
    }
    event.holds_nan = event.holds_nan || is_nan(event.result, event.type);
    place(event, step);
    history_.events.push_back(event);
    return static_cast<EventId>(history_.events.size() - 1);
}

EventId Recorder::add_operation(const Step& step, EventKind kind) {
    Event event;
    event.kind = kind;
    event.type = step.instruction->type;
    event.source_type = step.memory ? Type::u64 : step.instruction->source_type;
    const Op op = step.instruction->op;
    if (op == Op::setp || op == Op::testp) event.type = Type::pred;
    const size_t count = op == Op::setp || op == Op::set ? 2 : event.sources.size();
    for (; event.count < std::min(count, step.sources.size()); ++event.count) {
        const Shadow shadow = shadow_of(step, step.sources[event.count]);
        event.sources[event.count] = event_of(shadow);
        event.labels[event.count] = shadow.label;
        event.operands[event.count] = step.sources[event.count].bits;
    }
    if (!step.results.empty()) event.result = step.results[0].bits;
    return add(step, event);
}

EventId Recorder::add_literal(const Step& step, uint64_t bits) {
    const Instruction& instruction = *step.instruction;
    Event literal;
    literal.kind = EventKind::literal;
    literal.type = instruction.source_type;
    literal.result = bits;
    // An integer that is only copied may be a float's bits. One that is computed with is none.
    const bool is_special = is_float(literal.type)
                                ? is_nan_or_inf(bits, literal.type)
                                : (unwritten::is_copy(instruction) || instruction.op == Op::st) &&
                                      special_type(bits, size_of(literal.type)) != Type::none;
    if (!is_special) return plain_literal;
    const Operand& last = instruction.operands.back();
    const bool selects = instruction.op == Op::selp && last.is_reg();
    const EventId condition =
        selects ? frames_.back().registers[last.index].pieces[0] : last_condition_;
    if (context_of(step).math) {
        // The condition that chose it ties it to one run of the call.
        if (condition != never_stored) literal.sources[literal.count++] = condition;
        return add(step, literal);
    }
    // Code that tests for a NaN and then gives one, all on one line, passes it on.
    const Event& test = history_.events[last_nan_test_];
    const bool is_chosen_by_test =
        context_of(step).kind != FileKind::user || rests_on(history_, condition, last_nan_test_);
    if (last_nan_test_ != unknown_value && is_chosen_by_test &&
        test.callers == frames_.back().callers && test.turn == frames_.back().turn() &&
        contexts_.of(module_.instruction_at(test.site)).blamed == context_of(step).blamed) {
        literal.sources[literal.count++] = last_nan_test_;
    }
    return add(step, literal);
}

Shadow Recorder::shadow_of(const Step& step, const Value& source) {
    const Operand& operand = *source.operand;
    if (!operand.is_reg()) {
        const bool is_literal = operand.kind == Operand::Kind::immediate;
        return Shadow::of(is_literal ? add_literal(step, source.bits) : plain_literal);
    }
    const Shadow& shadow = frames_.back().registers[operand.index];
    if (shadow.pieces[0] != never_stored) return shadow;
    const EventId value = add_unwritten(step);
    name_by_register(value, operand.index);
    return Shadow::of(value);
}

/// The piece that stands for the whole. A number's kind lies in its top piece, but that of a small
/// integer may be unwritten padding.
EventId Recorder::event_of(const Shadow& shadow) const {
    const EventId low = shadow.pieces.front(), top = shadow.pieces.back();
    const bool low_matters = is(low, EventKind::unwritten) || is(top, EventKind::unwritten) ||
                             (history_.events[low].holds_nan && !history_.events[top].holds_nan);
    return low_matters ? low : top;
}

void Recorder::set(const Step& step, const Value& result, Shadow shadow) {
    if (!result.operand->is_reg()) return;
    const uint32_t reg = result.operand->index;
    Frame& frame = frames_.back();
    if (frame.facts && frame.facts->register_labels[reg] != 0) {
        shadow.label = frame.facts->register_labels[reg];
    }
    frame.registers[reg] = shadow;
    if (is(shadow.pieces[0], EventKind::unwritten)) {
        name_by_register(shadow.pieces[0], reg);
        note_copy(step, shadow.pieces[0]);
    }
}

void Recorder::add_output(const Step& step, const Value& value, Extent memory) {
    if (!is_first_) return;
    Event output;
    output.kind = EventKind::output;
    output.count = 1;
    output.type = output.source_type = step.instruction->type;
    output.detail = static_cast<uint32_t>(history_.outputs.size());
    output.sources[0] = event_of(shadow_of(step, value));
    output.operands[0] = output.result = value.bits;
    output.memory = memory;
    history_.outputs.push_back(add(step, output));
    // What one buffer lacks may be copied to another, as the padding of a struct is.
    const Event& source = history_.events[output.sources[0]];
    if (source.kind == EventKind::unwritten && !source.is_in_global_memory() && is_listed(step)) {
        history_.unwritten_uses.push_back(
            {output.sources[0], history_.outputs.back(), last_users_});
    }
}

void Recorder::add_handover(const Step& step) {
    if (!is_first_) return;
    const bool is_swallowed = is_nan(step.sources[0].bits, step.instruction->type);
    // The framework's own requests are few and part the thread's work, so they are always kept.
    const bool is_kept =
        has_room() || !context_of(step).blames_user ||
        history_.handovers.size() % contexts_.conventions.handovers_in_a_request != 0;
    if (!is_swallowed && !is_kept) return;
    const EventId event = add_operation(step, EventKind::handover);
    if (is_kept) history_.handovers.push_back(event);
    if (is_swallowed && context_of(step).blames_user) note_swallow(step, event);
}

void Recorder::note_decision(const Step& step) {
    constexpr size_t most = 8;
    const Operand& guard = step.instruction->guard;
    if (!guard.is_reg() || !context_of(step).is_watched()) return;
    last_condition_ = frames_.back().registers[guard.index].pieces[0];
    if (!is_first_ || !context_of(step).blames_user || last_condition_ == never_stored) return;
    std::vector<EventId>& decisions = history_.last_decisions;
    decisions.push_back(last_condition_);
    if (decisions.size() > most) decisions.erase(decisions.begin());
}

void Recorder::note_swallow(const Step& step, EventId event) {
    if (event != unknown_value && is_listed(step)) history_.swallows.push_back(event);
}

/// Whether a NaN ends at this operation. Integer operations carry one for as long as its bits last.
bool Recorder::swallows(const Step& step, EventId id) {
    Event& event = history_.events[id];
    const std::span sources = std::span(event.sources).first(event.count);
    if (is_float(event.source_type)) {
        const auto is_nan_operand = [&](uint64_t bits) { return is_nan(bits, event.source_type); };
        return !event.holds_nan && swallows_nan(*step.instruction) &&
               std::ranges::any_of(std::span(event.operands).first(event.count), is_nan_operand);
    }
    const auto holds_nan = [&](EventId source) { return history_.events[source].holds_nan; };
    if (std::ranges::none_of(sources, holds_nan)) return false;
    event.holds_nan = !is_float(event.type) && has_nan_bits(event.result, event.type);
    return !event.holds_nan;
}

void Recorder::compute(const Step& step) {
    const Instruction& instruction = *step.instruction;
    const Context& context = context_of(step);
    const auto is_nan_source = [&](const Value& source) {
        return is_nan(source.bits, instruction.source_type);
    };
    EventId value = unknown_value;
    if (context.kind == FileKind::trusted) {
        // Its values have no history.
    } else if (const Declaration* variable = addressed_variable(function(), instruction, debug_)) {
        value = add_operation(step, EventKind::address);
        addressed_[value] = variable;
    } else {
        history_.used_approximation = history_.used_approximation || is_approximate(instruction);
        const bool meets_nan = std::ranges::any_of(step.sources, is_nan_source);
        if (context.is_watched() &&
            (has_room() || meets_nan || is_nan_or_inf(step.results[0].bits, instruction.type))) {
            value = add_operation(step, EventKind::operation);
        }
        if (swallows(step, value)) {
            last_nan_test_ = value;
            if (context.may_hide()) note_swallow(step, value);
        }
        // An optimised call has no step that gives its result, so this is only a candidate.
        if (meets_nan && context.call_may_hide() && !block_.is_debug) note_swallow(step, value);
        note_unwritten_uses(step, value);
        const EventId first = history_.events[value].sources[0];
        if (instruction.op == Op::add && is(first, EventKind::address)) value = first;
    }
    for (const Value& result : step.results) set(step, result, Shadow::of(value));
}

}  // namespace nancast::ptx
