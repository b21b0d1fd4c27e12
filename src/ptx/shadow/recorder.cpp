#include "ptx/shadow/recorder.h"

#include <algorithm>

#include "ptx/debug/inlining.h"
#include "ptx/semantics/evaluate.h"
#include "ptx/watch/unwritten_rules.h"

namespace nancast::ptx {
namespace {

using EventKind = Event::Kind;

/// Past this many, only what is not finite is kept, so that a long loop can't fill the memory.
constexpr size_t most_plain_events = 1'000'000, most_events = 2'000'000;
constexpr size_t most_printed = 1 << 20;

bool is_special(uint64_t bits, Type type) {
    return is_nan(bits, type) || is_inf(bits, type);
}

Type real_type_of_size(uint32_t size) {
    return size == 8 ? Type::f64 : size == 4 ? Type::f32 : Type::none;
}

}  // namespace

Recorder::Recorder(const Module& module, const Contexts& contexts, const DebugInfo& debug)
    : module_(module), contexts_(contexts), debug_(debug) {
    history.events.resize(plain_literal + 1);
}

void Recorder::enter(const Activation& callee, std::span<const Copy> arguments) {
    const Function& entered = module_.functions[callee.function];
    std::vector<Site> callers;
    if (frames_.empty()) {
        for (const uint32_t i : entered.parameters) {
            history.kernel_parameters.push_back(callee.variables[i]);
        }
    } else {
        callers = history.call_stacks[frames_.back().callers];
        callers.push_back(last_call_);
    }
    if (history.call_stacks.size() < most_events) history.call_stacks.push_back(std::move(callers));
    frames_.push_back({callee, std::vector<Shadow>(entered.registers.size()),
                       static_cast<uint32_t>(history.call_stacks.size() - 1)});
    for (const Extent& variable : callee.variables) {
        if (variable.space == Space::local) memory_.clear(variable);
    }
    memory_.copy(arguments);
}

void Recorder::leave(std::span<const Copy> results) {
    memory_.copy(results);
    frames_.pop_back();
}

void Recorder::print(std::string_view text) {
    if (history.printed.size() < most_printed) history.printed += text;
}

EventId Recorder::add(const Step& step, Event event) {
    if (history.events.size() >= most_events && event.kind != EventKind::output) {
        return unknown_value;
    }
    event.site = step.site;
    event.callers = frames_.back().callers;
    history.events.push_back(event);
    return static_cast<EventId>(history.events.size() - 1);
}

EventId Recorder::add_operation(const Step& step, EventKind kind) {
    Event event;
    event.kind = kind;
    event.type = step.instruction->type;
    event.source_type = step.instruction->source_type;
    const Op op = step.instruction->op;
    if (op == Op::setp || op == Op::testp) event.type = Type::pred;
    const size_t count = op == Op::setp || op == Op::set ? 2 : event.sources.size();
    for (; event.count < std::min(count, step.sources.size()); ++event.count) {
        event.sources[event.count] = shadow_of(step, step.sources[event.count]).low;
        event.operands[event.count] = step.sources[event.count].bits;
    }
    if (!step.results.empty()) event.result = step.results[0].bits;
    return add(step, event);
}

Recorder::Shadow Recorder::shadow_of(const Step& step, const Value& source) {
    const Operand& operand = *source.operand;
    if (operand.is_reg()) {
        Shadow& shadow = frames_.back().registers[operand.index];
        if (shadow.low != ShadowMemory::never_stored) return shadow;
        const EventId value = add_unwritten(step);
        name_by_register(value, operand.index);
        return {value, value};
    }
    Event literal;
    literal.kind = EventKind::literal;
    literal.type = real_type_of_size(size_of(step.instruction->source_type));
    literal.result = source.bits;
    const bool is_kept =
        operand.kind == Operand::Kind::immediate && is_special(source.bits, literal.type);
    const EventId value = is_kept ? add(step, literal) : plain_literal;
    return {value, value};
}

void Recorder::set(const Step& step, const Value& result, Shadow shadow) {
    if (!result.operand->is_reg()) return;
    frames_.back().registers[result.operand->index] = shadow;
    if (is(shadow.low, EventKind::unwritten)) {
        name_by_register(shadow.low, result.operand->index);
        note_copy(step, shadow.low);
    }
}

void Recorder::before(const Step& step) {
    if (!step.executes) return;
    const FileKind kind = contexts_.of(*step.instruction).kind;
    if (kind == FileKind::user) last_users_ = step.site;
    if (step.instruction->op == Op::call) last_call_ = step.site;
    if (!step.memory || kind == FileKind::trusted) return;
    // These are checked before the step, since an access that faults has no `after`.
    note_unwritten_uses(step, unknown_value);
    if (kind == FileKind::user) check_bounds(step);
}

void Recorder::after(const Step& step) {
    if (!step.executes) return;
    const Instruction& instruction = *step.instruction;
    if (contexts_.marks_output(function(), instruction)) {
        add_output(step, step.sources[0]);
    } else if (instruction.op == Op::mov || instruction.op == Op::selp) {
        copy(step);
    } else if (instruction.op == Op::ld && step.memory) {
        load(step);
    } else if (instruction.op == Op::st && step.memory) {
        store(step);
    } else if (instruction.op == Op::call) {
        // An external function leaves its result here; `leave` overwrites it for any other.
        for (const Operand& result : instruction.operands[0].elements) {
            const Extent& extent = frames_.back().activation.variables[result.index];
            for (uint64_t i = 0; i < extent.size; ++i) memory_.at(extent, i) = unknown_value;
        }
    } else if (!step.results.empty()) {
        compute(step);
    }
}

void Recorder::add_output(const Step& step, const Value& value, Extent memory) {
    Event output;
    output.kind = EventKind::output;
    output.count = 1;
    output.type = output.source_type = step.instruction->type;
    output.detail = static_cast<uint32_t>(history.outputs.size());
    output.sources[0] = shadow_of(step, value).low;
    output.operands[0] = output.result = value.bits;
    output.memory = memory;
    history.outputs.push_back(add(step, output));
    if (is(output.sources[0], EventKind::unwritten) && is_among_first(step)) {
        history.unwritten_uses.push_back({output.sources[0], history.outputs.back(), last_users_});
    }
}

void Recorder::copy(const Step& step) {
    const bool second = step.instruction->op == Op::selp && step.sources[2].bits == 0;
    Shadow shadow = shadow_of(step, step.sources[second ? 1 : 0]);
    if (step.instruction->op == Op::mov && step.sources.size() > 1) {
        shadow.high = shadow_of(step, step.sources.back()).low;
    }
    if (step.results.size() > 1) {
        for (size_t i = 0; i < step.results.size(); ++i) {
            const EventId half = 2 * i < step.results.size() ? shadow.low : shadow.high;
            set(step, step.results[i], {half, half});
        }
        return;
    }
    const Operand& target = *step.results[0].operand;
    const std::string& name = function().registers[target.index].name;
    if (name.starts_with(argument_stem) && contexts_.of(*step.instruction).is_watched() &&
        history.events.size() < most_plain_events) {
        const EventId argument = add_operation(step, EventKind::argument);
        history.events[argument].detail = static_cast<uint32_t>(name[argument_stem.size()] - '0');
    }
    set(step, step.results[0], shadow);
}

/// Under -G the kernel first copies its arguments; the read to name is the user's.
EventId Recorder::as_read_by_user(const Step& step, EventId value) {
    if (!is(value, EventKind::input) || !contexts_.of(*step.instruction).blames_user) return value;
    const Event input = history.events[value];
    const Instruction& first = module_.functions[input.site.function].body[input.site.instruction];
    return contexts_.of(first).blames_user ? value : add(step, input);
}

void Recorder::load(const Step& step) {
    const Extent& memory = *step.memory;
    const uint32_t size = size_of(step.instruction->type);
    const bool is_own = memory.space == Space::local || memory.space == Space::shared;
    if (memory.space == Space::global && history.global_reads.size() < 4 * most_events) {
        history.global_reads.push_back(
            {static_cast<EventId>(history.events.size()), memory.address});
    }
    for (size_t i = 0; i < step.results.size(); ++i) {
        const auto event_at = [&](uint64_t offset) {
            const EventId stored = memory_.at(memory, offset);
            if (stored != ShadowMemory::never_stored) return as_read_by_user(step, stored);
            if (is_own) {
                const EventId value = add_unwritten(step);
                name_by_memory(value, memory, offset);
                return value;
            }
            if (!contexts_.of(*step.instruction).is_watched()) return unknown_value;
            Event input;
            input.kind = EventKind::input;
            input.type = step.instruction->type == Type::f64 ? Type::f64 : Type::f32;
            input.result = step.results[i].bits >> (8 * (offset - i * size));
            input.memory = {memory.space, memory.address + offset, size};
            return add(step, input);
        };
        const EventId low = event_at(i * size);
        const bool is_split = size == 8 && step.instruction->type != Type::f64;
        set(step, step.results[i], {low, is_split ? event_at(i * size + 4) : low});
    }
}

void Recorder::store(const Step& step) {
    const uint32_t size = size_of(step.instruction->type);
    for (size_t i = 1; i < step.sources.size(); ++i) {
        const Shadow shadow = shadow_of(step, step.sources[i]);
        const uint64_t start = (i - 1) * size;
        for (uint32_t byte = 0; byte < size; ++byte) {
            memory_.at(*step.memory, start + byte) = byte < 4 ? shadow.low : shadow.high;
        }
        if (is(shadow.low, EventKind::unwritten)) {
            name_by_memory(shadow.low, *step.memory, start);
            note_copy(step, shadow.low);
        }
        const Value& value = step.sources[i];
        if (step.memory->space == Space::global &&
            contexts_.may_store_output(function(), *step.instruction) &&
            history.events.size() < (is_special(value.bits, step.instruction->type)
                                         ? most_events
                                         : most_plain_events)) {
            add_output(step, value, {Space::global, step.memory->address + start, size});
        }
    }
}

void Recorder::compute(const Step& step) {
    const Instruction& instruction = *step.instruction;
    const Context& context = contexts_.of(instruction);
    const auto is_nan_source = [&](const Value& source) {
        return is_nan(source.bits, instruction.source_type);
    };
    EventId value = unknown_value;
    if (context.kind == FileKind::trusted) {
        // Its values have no history.
    } else if (const Declaration* variable = addressed_variable(function(), instruction, debug_)) {
        value = add_operation(step, EventKind::address);
        history.events[value].detail = static_cast<uint32_t>(addressed_.size());
        addressed_.push_back(variable);
    } else {
        history.used_approximation = history.used_approximation || is_approximate(instruction);
        const bool meets_nan = std::ranges::any_of(step.sources, is_nan_source);
        if (context.is_watched() && (history.events.size() < most_plain_events || meets_nan ||
                                     is_special(step.results[0].bits, instruction.type))) {
            value = add_operation(step, EventKind::operation);
        }
        if (meets_nan && context.may_hide() && swallows_nan(instruction) && is_among_first(step)) {
            history.swallows.push_back(value);
        }
        note_unwritten_uses(step, value);
        const EventId first = history.events[value].sources[0];
        if (instruction.op == Op::add && is(first, EventKind::address)) value = first;
    }
    for (const Value& result : step.results) set(step, result, {value, value});
}

History record_history(const Module& module, const Contexts& contexts, const DebugInfo& debug,
                       const std::function<std::optional<Stop>(Observer&)>& trace) {
    Recorder recorder(module, contexts, debug);
    recorder.history.stop = trace(recorder);
    return std::move(recorder.history);
}

}  // namespace nancast::ptx
