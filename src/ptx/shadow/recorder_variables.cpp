// The recorder's part that deals in the source's variables: unwritten ones, and overruns.
#include <algorithm>

#include "base/demangle.h"
#include "ptx/shadow/recorder.h"
#include "ptx/watch/unwritten_rules.h"

namespace nancast::ptx {
namespace {

VariableName name_of_part(const DebugInfo& debug, const Declaration& variable, int64_t offset) {
    return {debug.part_name(variable, offset),
            "",
            variable.file,
            variable.line,
            variable.name,
            variable.size};
}

}  // namespace

bool Recorder::is_among_first(const Step& step) {
    constexpr uint32_t most = 16;
    return listed_[{step.site.function, step.site.instruction}]++ < most;
}

EventId Recorder::add_unwritten(const Step& step) {
    Event event;
    event.kind = Event::Kind::unwritten;
    event.memory = step.memory.value_or(Extent{});
    event.detail = static_cast<uint32_t>(history.names.size());
    const EventId value = add(step, event);
    if (value != unknown_value) history.names.emplace_back();
    return value;
}

void Recorder::name_by_register(EventId value, uint32_t reg) {
    if (value == unknown_value) return;
    VariableName& name = history.names[history.events[value].detail];
    if (!name.part.empty() || !name.returned_by.empty()) return;
    name.whole = name.part = unwritten::unfolded_variable(function().registers[reg]);
    if (!name.part.empty()) return;
    const Declaration* variable =
        debug_.in_register(frames_.back().activation.function, function().registers[reg].name);
    if (variable != nullptr && contexts_.is_users(variable->file)) {
        name = name_of_part(debug_, *variable, 0);
    }
}

void Recorder::name_by_memory(EventId value, const Extent& memory, uint64_t offset) {
    if (value == unknown_value) return;
    VariableName& name = history.names[history.events[value].detail];
    if (!name.part.empty() || !name.returned_by.empty()) return;
    for (const Frame& frame : frames_) {
        const Function& owner = module_.functions[frame.activation.function];
        for (uint32_t i = 0; i < owner.variables.size(); ++i) {
            const Extent& extent = frame.activation.variables[i];
            const uint64_t inside = memory.address + offset - extent.address;
            if (extent.space != memory.space || inside >= extent.size) continue;
            if (std::ranges::count(owner.results, i) > 0) {
                name.returned_by = plain_function_name(owner.name);
            } else if (const Declaration* variable = debug_.at(owner.variables[i].name, inside)) {
                name = name_of_part(debug_, *variable,
                                    static_cast<int64_t>(inside - variable->offset));
            }
            return;
        }
    }
}

void Recorder::note_copy(const Step& step, EventId value) {
    Event& event = history.events[value];
    if (contexts_.of(*step.instruction).kind != FileKind::user) return;
    // A function's result keeps the place where the function ended.
    const std::string& returner = history.names[event.detail].returned_by;
    if (!returner.empty() && returner != plain_function_name(function().name)) return;
    event.site = step.site;
    event.callers = frames_.back().callers;
}

void Recorder::note_unwritten_uses(const Step& step, EventId use) {
    const auto may_be_unwritten = [&](const Value& source) {
        if (!source.operand->is_reg()) return false;
        const EventId value = frames_.back().registers[source.operand->index].low;
        return value == ShadowMemory::never_stored || is(value, Event::Kind::unwritten);
    };
    if (std::ranges::none_of(step.sources, may_be_unwritten)) return;
    const std::vector<uint32_t> used =
        unwritten::registers_used(contexts_, function(), *step.instruction);
    for (const Value& source : step.sources) {
        if (!may_be_unwritten(source) || std::ranges::count(used, source.operand->index) == 0 ||
            !is_among_first(step)) {
            continue;
        }
        if (use == unknown_value) use = add_operation(step, Event::Kind::operation);
        const auto position = static_cast<size_t>(&source - step.sources.data());
        const Event& event = history.events[use];
        const EventId value =
            position < event.count ? event.sources[position] : shadow_of(step, source).low;
        if (value != unknown_value) history.unwritten_uses.push_back({value, use, last_users_});
    }
}

void Recorder::check_bounds(const Step& step) {
    if (step.sources.empty() || !step.sources[0].operand->is_reg()) return;
    const EventId pointer = frames_.back().registers[step.sources[0].operand->index].low;
    if (pointer == ShadowMemory::never_stored || !is(pointer, Event::Kind::address)) return;
    const Event base = history.events[pointer];
    const Declaration& variable = *addressed_[base.detail];
    const uint64_t offset = step.sources[0].bits + step.sources[0].operand->value - base.result;
    if (offset < variable.size || !is_among_first(step)) return;
    Event overrun;
    overrun.kind = Event::Kind::overrun;
    overrun.detail = static_cast<uint32_t>(history.names.size());
    history.names.push_back(name_of_part(debug_, variable, static_cast<int64_t>(offset)));
    if (const EventId event = add(step, overrun)) history.overruns.push_back(event);
}

}  // namespace nancast::ptx
