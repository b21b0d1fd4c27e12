// What one thread computed, as a graph: each value, and the values that it was made from.
#pragma once

#include <array>

#include "ptx/emulator.h"
#include "ptx/observer.h"
#include "ptx/watch/context.h"

namespace nancast::ptx {

/// An index into `History::events`. A later event has a higher one.
using EventId = uint32_t;

/// Stands for a value that trusted code made, and for a finite literal.
constexpr EventId unknown_value = 0, plain_literal = 1;

/// Copies make no events: a value keeps its event through moves, memory and calls.
struct Event {
    enum class Kind : uint8_t {
        none,
        operation,
        literal,    ///< Not finite.
        input,      ///< Read from `memory`, which the thread had not written.
        unwritten,  ///< `site` is the last copy of it in the user's code, else the first read.
        argument,   ///< Of an inlined library call; `result` is the value, `detail` its number.
        output,     ///< `detail` counts the outputs before it. A stored one has its `memory`.
        address,    ///< Of a variable.
        overrun,    ///< An access outside the variable that its pointer came from.
    };

    Kind kind = Kind::none;
    uint8_t count = 0;  ///< Of sources.
    Type type = Type::none, source_type = Type::none;
    Site site;
    uint32_t callers = 0;  ///< Into `History::call_stacks`.
    uint32_t detail = 0;   ///< Into `History::names` for `unwritten` and `overrun`.
    std::array<EventId, 3> sources{};
    std::array<uint64_t, 3> operands{};
    uint64_t result = 0;
    Extent memory;
};

struct VariableName {
    std::string part;             ///< "h[2]"; empty if unknown.
    std::string returned_by;      ///< The function that returned it, if it had no name by then.
    uint32_t file = 0, line = 0;  ///< Of the declaration.
    std::string whole;            ///< "h"
    uint64_t size = 0;
};

struct History {
    struct Read {
        EventId before;  ///< It came before this event.
        uint64_t address;
    };

    /// `use` is an operation, an output, or an access through the value.
    struct UnwrittenUse {
        EventId value, use;
        Site last_users;  ///< The last instruction of the user's code to run by then.
    };

    std::vector<Event> events;
    std::vector<std::vector<Site>> call_stacks;  ///< Outermost first.
    std::vector<VariableName> names;
    std::vector<EventId> outputs;
    std::vector<EventId> swallows;  ///< Of a NaN by the user's code; a few for each instruction.
    std::vector<EventId> overruns;
    std::vector<UnwrittenUse> unwritten_uses;
    std::vector<Read> global_reads;
    std::vector<Extent> kernel_parameters;
    std::string printed;
    bool used_approximation = false;
    std::optional<Stop> stop;
};

class DebugInfo;

/// `trace` must run one thread of `module` under the observer that it is given, which keeps shadow
/// state for every register and every byte of memory.
History record_history(const Module& module, const Contexts& contexts, const DebugInfo& debug,
                       const std::function<std::optional<Stop>(Observer&)>& trace);

}  // namespace nancast::ptx
