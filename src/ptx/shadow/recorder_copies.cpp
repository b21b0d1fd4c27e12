// The recorder's part that deals in steps which move values: between registers, memory and threads.
#include <algorithm>

#include "ptx/debug/inlining.h"
#include "ptx/shadow/recorder.h"
#include "ptx/watch/unwritten_rules.h"

namespace nancast::ptx {
namespace {

/// The shadow of a value of `size` bytes. `at` gives the event of the byte at an offset.
template <class At>
Shadow shadow_from(uint32_t size, At at) {
    Shadow shadow;
    for (uint32_t i = 0; i < shadow.pieces.size(); ++i) {
        shadow.pieces[i] = i == 0 || 2 * i < size ? at(2 * i) : shadow.pieces[i - 1];
    }
    return shadow;
}

EventId piece_at(const Shadow& shadow, size_t byte) {
    return shadow.pieces[std::min(byte / 2, shadow.pieces.size() - 1)];
}

/// Whether a `selp` is how a condition becomes a `bool`, or the `int` that `isnan` returns.
bool makes_bool(const Step& select) {
    const Type type = select.instruction->type;
    return type == Type::u16 || type == Type::u32 ||
           (type == Type::b32 && select.sources[0].bits == 1 && select.sources[1].bits == 0);
}

}  // namespace

void Recorder::copy(const Step& step) {
    const Instruction& instruction = *step.instruction;
    const uint32_t size = size_of(instruction.type);
    const bool selects = instruction.op == Op::selp;
    Shadow shadow = shadow_of(step, step.sources[selects && step.sources[2].bits == 0 ? 1 : 0]);
    if (selects && shadow.pieces[0] == plain_literal && makes_bool(step)) {
        shadow = shadow_of(step, step.sources[2]);
    } else if (!selects && step.sources.size() > 1) {
        std::vector<Shadow> parts{shadow};
        for (const Value& part : std::span(step.sources).subspan(1)) {
            parts.push_back(shadow_of(step, part));
        }
        const size_t part_size = size / parts.size();
        shadow = shadow_from(size, [&](uint32_t byte) {
            return piece_at(parts[byte / part_size], byte % part_size);
        });
    }
    if (step.results.size() == 1) {
        if (block_.is_debug) note_call(step, shadow);
        return set(step, step.results[0], shadow);
    }
    const auto part_size = static_cast<uint32_t>(size / step.results.size());
    for (size_t i = 0; i < step.results.size(); ++i) {
        const auto at = [&](uint32_t byte) { return piece_at(shadow, i * part_size + byte); };
        Shadow part = shadow_from(part_size, at);
        // A word that was read as a whole may be a pair of halves, each an input of its own.
        if (Event input = history_.events[part.pieces[0]]; input.kind == Event::Kind::input &&
                                                           input.memory.size == 4 &&
                                                           part_size == 2 && has_room()) {
            input.type = Type::b16;
            input.result = step.results[i].bits;
            input.memory = {input.memory.space, input.memory.address + i * part_size, part_size};
            history_.events.push_back(input);
            part = Shadow::of(static_cast<EventId>(history_.events.size() - 1));
        }
        set(step, step.results[i], part);
    }
}

/// Gives events to the arguments and the result of an inlined library call.
void Recorder::note_call(const Step& step, Shadow& shadow) {
    const Context& context = context_of(step);
    const Instruction& move = *step.instruction;
    if (!context.is_watched() || !step.results[0].operand->is_reg()) return;
    const std::string& name = function().registers[step.results[0].operand->index].name;
    const uint64_t bits = step.results[0].bits;
    // File 0 is the inside of the math library, where it calls its own helpers.
    const Location& at = module_.locations[move.location];
    const bool caller_has_source =
        at.inlined_at != no_index && module_.locations[at.inlined_at].file != 0;
    if (name.starts_with(argument_stem) && at.file != 0) {
        const auto number = static_cast<uint32_t>(name[argument_stem.size()] - '0');
        call_was_given_nan_ = (number > 0 && call_was_given_nan_) || is_nan(bits, move.type);
        if (has_room()) history_.events[add_operation(step, Event::Kind::argument)].detail = number;
    } else if (name.starts_with(result_stem) && context.math && caller_has_source &&
               (has_room() || is_nan_or_inf(bits, move.type))) {
        const EventId result = add_operation(step, Event::Kind::operation);
        shadow = Shadow::of(result);
        if (call_was_given_nan_ && context.call_may_hide() && !is_nan(bits, move.type)) {
            note_swallow(step, result);
        }
    }
}

void Recorder::shuffle(const Step& step) {
    const auto offered = block_.offered.find(step.sender);
    Shadow shadow = offered == block_.offered.end() ? Shadow::of(unknown_value) : offered->second;
    if (step.sender != thread_) {
        EventId sent = never_stored, received = unknown_value;
        shadow = shadow_from(4, [&, theirs = shadow](uint32_t byte) {
            if (std::exchange(sent, piece_at(theirs, byte)) == piece_at(theirs, byte))
                return received;
            return received = receive(step, step.sender, sent, step.results[0].bits, {});
        });
    }
    set(step, step.results[0], shadow);
    if (step.results.size() > 1) set(step, step.results[1], Shadow::of(unknown_value));
}

EventId Recorder::receive(const Step& step, uint32_t sender, EventId sent, uint64_t bits,
                          Extent memory) {
    if (is(sent, Event::Kind::unwritten)) return sent;
    Event event;
    event.kind = Event::Kind::received;
    event.type = event.source_type = step.instruction->type;
    event.holds_nan = history_.events[sent].holds_nan;
    event.detail = sender;
    if (sent != unknown_value) event.sources[event.count++] = sent;
    event.operands[0] = event.result = bits;
    event.memory = memory;
    return add(step, event);
}

Stored& Recorder::stored_at(const Extent& memory, uint64_t offset) {
    return (memory.space == Space::local ? local_ : block_.memory).at(memory, offset);
}

/// Under -G the kernel first copies its arguments; the read to name is the user's.
EventId Recorder::as_read_by_user(const Step& step, EventId value) {
    if (!is(value, Event::Kind::input) || !context_of(step).blames_user) return value;
    const Event input = history_.events[value];
    return contexts_.of(module_.instruction_at(input.site)).blames_user ? value : add(step, input);
}

/// For a load's bytes from `offset` on, which have these bits.
EventId Recorder::event_in_memory(const Step& step, uint64_t offset, uint64_t bits) {
    const Extent& memory = *step.memory;
    const Extent piece{memory.space, memory.address + offset, size_of(step.instruction->type)};
    const Stored stored = stored_at(memory, offset);
    if (stored.event != never_stored) {
        const bool is_own = memory.space == Space::local || stored.thread == thread_;
        return is_own ? as_read_by_user(step, stored.event)
                      : receive(step, stored.thread, stored.event, bits, piece);
    }
    const bool by_atomic = step.instruction->writes_memory();
    if (memory.space == Space::local || block_.starts_unwritten(piece, by_atomic)) {
        const EventId value = add_unwritten(step);
        if (memory.space == Space::global && value != unknown_value)
            history_.names.back() = block_.unwritten_globals(piece, by_atomic);
        name_by_memory(value, memory, offset);
        if (memory.space == Space::shared && has_room())
            block_.unwritten_reads.insert({piece.address, {thread_, value}});
        return value;
    }
    if (!context_of(step).is_watched()) return unknown_value;
    Event input;
    input.kind = Event::Kind::input;
    input.type = step.instruction->type;
    if (!is_float(input.type) && size_of(input.type) > 4) input.type = Type::b32;
    input.result = bits;
    input.memory = piece;
    return add(step, input);
}

void Recorder::note_read(const Extent& memory) {
    if (is_first_ && memory.space == Space::global &&
        history_.global_reads.size() < 4 * most_events) {
        history_.global_reads.push_back(
            {static_cast<EventId>(history_.events.size()), memory.address});
    }
}

void Recorder::load(const Step& step) {
    const Extent& memory = *step.memory;
    const Type type = step.instruction->type;
    note_read(memory);
    // What a math function gets from a helper that it calls is a part of that function.
    if (step.instruction->space == Space::param && context_of(step).math &&
        memory.space == Space::local) {
        return compute(step);
    }
    for (size_t i = 0; i < step.results.size(); ++i) {
        const uint64_t start = i * size_of(type);
        EventId last = unknown_value;
        Shadow shadow = shadow_from(size_of(type), [&](uint32_t byte) {
            // Bytes with one past are one value, but a 64-bit integer may be a pair of floats.
            const bool goes_on =
                byte > 0 && (byte != 4 || is_float(type)) &&
                stored_at(memory, start + byte).event == stored_at(memory, start + byte - 2).event;
            if (goes_on) return last;
            return last = event_in_memory(step, start + byte, step.results[i].bits >> 8 * byte);
        });
        if (block_.is_debug && context_of(step).blames_user) shadow.label = label_at(memory, start);
        set(step, step.results[i], shadow);
    }
}

/// Each channel that a texture or a surface gives is an input, whatever was done to filter it.
void Recorder::fetch(const Step& step) {
    for (const Extent& texel : step.texels) note_read(texel);
    note_unwritten_uses(step, unknown_value);
    for (const Value& result : step.results) {
        Event input;
        input.kind = Event::Kind::input;
        input.type = size_of(step.instruction->type) > 4 ? Type::b32 : step.instruction->type;
        input.result = result.bits;
        input.memory = step.texels[0];
        set(step, result,
            Shadow::of(context_of(step).is_watched() ? add(step, input) : unknown_value));
    }
}

void Recorder::store(const Step& step) {
    const Extent& memory = *step.memory;
    const Type type = step.instruction->type;
    if (step.instruction->space == Space::param && context_of(step).math) {
        add_operation(step, Event::Kind::operation);
    }
    for (size_t i = 1; i < step.sources.size(); ++i) {
        const Value& value = step.sources[i];
        const Shadow shadow = shadow_of(step, value);
        const uint64_t start = (i - 1) * size_of(type);
        for (uint32_t byte = 0; byte < size_of(type); ++byte) {
            Stored& stored = stored_at(memory, start + byte);
            // Of the lanes that store to one place together, only the last counts.
            if (memory.space == Space::local || stored.thread == thread_) {
                stored.event = piece_at(shadow, byte);
            }
        }
        if (is(shadow.pieces[0], Event::Kind::unwritten)) {
            name_by_memory(shadow.pieces[0], memory, start);
            note_copy(step, shadow.pieces[0]);
        } else if (memory.space == Space::global && is_first_ &&
                   history_.global_writes.size() < most_plain_events) {
            history_.global_writes.push_back({memory.address + start, type});
        }
        add_stored_output(step, value, memory, start);
    }
}

void Recorder::add_stored_output(const Step& step, const Value& value, const Extent& memory,
                                 uint64_t offset) {
    const Type type = step.instruction->type;
    const size_t most = is_nan_or_inf(value.bits, type) ? most_events : most_plain_events;
    if (memory.space == Space::global && history_.events.size() < most &&
        contexts_.may_store_output(function(), *step.instruction)) {
        add_output(step, value, {Space::global, memory.address + offset, size_of(type)});
    }
}

void Recorder::atomic(const Step& step) {
    const Extent& memory = *step.memory;
    const Stored stored = stored_at(memory, 0);
    add_stored_output(step, step.sources[1], memory, 0);
    if (stored.event == never_stored && block_.starts_unwritten(memory, true) &&
        unwritten::uses_memory(*step.instruction) && is_listed(step)) {
        const EventId value = event_in_memory(step, 0, 0);
        const EventId use = add_operation(step, Event::Kind::operation);
        if (use != unknown_value) history_.unwritten_uses.push_back({value, use, last_users_});
    } else if (stored.event == unknown_value && stored.thread == thread_ &&
               (stored.is_special || step.instruction->has(Flag::exch))) {
        const EventId operand = event_of(shadow_of(step, step.sources[1]));
        block_.memory.fill(memory, {operand, thread_, stored.is_special});
    }
    for (const Value& result : step.results) set(step, result, Shadow::of(unknown_value));
}

}  // namespace nancast::ptx
