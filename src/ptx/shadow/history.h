// What a thread computed, as a graph: each value, and the values that it was made from. Those may
// lie in other threads of its block.
#pragma once

#include <array>

#include "ptx/emulator.h"
#include "ptx/observer.h"
#include "ptx/watch/context.h"

namespace nancast::ptx {

class DebugInfo;
struct Declaration;

/// An index into `History::events`. A later event has a higher one.
using EventId = uint32_t;

/// Stands for a value that trusted code made, and for a finite literal.
constexpr EventId unknown_value = 0, plain_literal = 1;

/// Copies within a thread make no events: a value keeps its event through moves, memory and calls.
struct Event {
    enum class Kind : uint8_t {
        none,
        operation,
        literal,    ///< Not finite. Its source is a test that met a NaN just before, if one did.
        input,      ///< Read from `memory`, which the block had not written.
        received,   ///< From the thread `detail`. It has a source only if that thread is followed.
        unwritten,  ///< `site` is the last copy of it in the user's code, else the first read.
        argument,   ///< Of an inlined library call; `result` is the value, `detail` its number.
        output,     ///< `detail` counts the outputs before it. A stored one has its `memory`.
        handover,   ///< See `Conventions::handover_mark`.
        address,    ///< Of a variable.
        overrun,    ///< An access outside the variable that its pointer came from.
    };

    bool is_in_global_memory() const { return memory.space == Space::global && memory.size > 0; }

    Kind kind = Kind::none;
    uint8_t count = 0;  ///< Of sources.
    Type type = Type::none, source_type = Type::none;
    bool holds_nan = false;  ///< Its result is a NaN, or an integer that still has a NaN's bits.
    uint16_t thread = 0;     ///< Within the block.
    Site site;
    uint32_t callers = 0;  ///< Into `History::call_stacks`; each call of a function has its own.
    uint32_t turn = 0;     ///< Into `History::turns`.
    uint32_t detail = 0;   ///< Into `History::names` for `unwritten` and `overrun`.
    std::array<EventId, 3> sources{};
    std::array<uint32_t, 3> labels{};  ///< Of the sources, into `History::labels`.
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
    Site left_by{};  ///< The last instruction of the user's code to run before it was first read.
};

/// One turn of a loop of the user's. Only a -G module has them, since the optimiser unrolls loops.
struct Turn {
    uint32_t outer = 0;  ///< The turn that it lies in. Turn 0 stands for no loop.
    uint32_t location = no_index;
    uint32_t number = 0;
};

/// The variable that an operand was read from. Label 0 stands for none.
struct VariableLabel {
    const Declaration* variable = nullptr;
    uint64_t offset = 0;
};

/// The lists of events are of the first thread alone.
struct History {
    struct Read {
        EventId before;  ///< It came before this event.
        uint64_t address;
    };

    struct Write {
        uint64_t address;
        Type type;
    };

    /// `use` is an operation, an output, or an access through the value.
    struct UnwrittenUse {
        EventId value, use;
        Site last_users;  ///< The last instruction of the user's code to run by then.
    };

    std::vector<Event> events;
    std::vector<std::vector<Site>> call_stacks;  ///< Outermost first.
    std::vector<VariableName> names;
    std::vector<Turn> turns{1};
    std::vector<VariableLabel> labels{1};
    std::vector<EventId> outputs;
    std::vector<EventId> swallows;  ///< Of a NaN by the user's code; a few for each instruction.
    std::vector<EventId> handovers;
    std::vector<EventId> last_decisions;  ///< The conditions of the last few branches.
    std::vector<EventId> overruns;
    std::vector<UnwrittenUse> unwritten_uses;
    std::vector<Read> global_reads;
    std::vector<Write> global_writes;  ///< By plain stores of values that were written.
    std::vector<Extent> kernel_parameters;
    std::string printed;
    bool used_approximation = false;
    std::optional<Stop> stop;
};

/// Names a value in global memory that nothing had written when the block began; empty for any
/// other. `by_atomic`: an atomic reads it, so other blocks' atomics before it don't count as
/// writes.
using UnwrittenGlobals = std::function<VariableName(const Extent& value, bool by_atomic)>;

/// `trace` must run a block of `module` under the observer that it is given, which keeps shadow
/// state for every register of `threads`, and for every byte of memory.
History record_history(const Module& module, const Contexts& contexts, const DebugInfo& debug,
                       std::span<const uint32_t> threads, const UnwrittenGlobals& unwritten_globals,
                       const std::function<std::optional<Stop>(BlockObserver&)>& trace);

}  // namespace nancast::ptx
