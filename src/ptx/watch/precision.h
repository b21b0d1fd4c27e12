// A shadow in double precision beside each float of the user's code. The real values stay as they
// are, and decide every branch. The module should be of a shadowed build, or math calls have none.
#pragma once

#include "ptx/watch/passes.h"

namespace nancast::ptx {

/// A global variable of a module that these passes patched, to be filled before each launch.
struct PrecisionMemory {
    static constexpr const char* variable = "nancast_precision";

    /// Of a power of two of 16-byte slots, at first zeros, for the shadows of values in memory. A
    /// slot serves many addresses, and a value whose slot was taken goes on with no shadow.
    uint64_t slots = 0;
    uint64_t outputs = 0;  ///< Of an OutputError for each element, at first zeros.
    /// An error counts if it is more than `tolerance` of the shadow, and of `floor`.
    double tolerance = 0, floor = 0;
    uint32_t slot_mask = 0;

    // Only `trace_precision` needs the rest.
    uint32_t deciding = 0;  ///< The suspect, if any, that goes the way of its operands' shadows.
    uint64_t log = 0;       ///< The address of a PrecisionLog.
};

/// The largest of each among an element's outputs that have a shadow.
struct OutputError {
    float error;  ///< As a share of the shadow, or of the floor.
    float size;   ///< Of the shadow.
};

/// Lists as `reached` a hint of where the error came in, for each output whose error counts. Lists
/// as `noted` each comparison or rounding that the shadows would turn, and each alarm.
Suspects watch_precision(const WatchTarget& target);
constexpr std::string_view alarm_operation = "alarm";

/// Whether `watch_precision` gives anything in memory a shadow.
bool shadows_memory(const Module& module, const Contexts& contexts);

struct ShadowedValue {
    double real, shadow;
    uint32_t step;  ///< The one that made it, counted from `first_step`; else it has no error.
    uint32_t unused;

    static constexpr uint32_t first_step = 2;
};

/// An operation with a shadow, a decision that the shadows would turn, or an output.
struct PrecisionStep {
    enum class Kind : uint32_t { operation, decision, output };

    Kind kind;
    uint32_t thread;  ///< As `Workload::thread_number` has it, within the launch.
    uint32_t function, location, suspect;
    Type type, source_type;
    uint8_t source_count;
    ShadowedValue result;  ///< An output has only its source.
    std::array<ShadowedValue, 3> sources;
};

/// Zeros at first. Steps past its capacity are counted and not kept.
struct PrecisionLog {
    static constexpr uint32_t capacity = 1 << 21;

    uint64_t count;
    PrecisionStep steps[capacity];
};

/// Computes the same shadows, with the same suspects, and logs every step. For a few threads.
Suspects trace_precision(const WatchTarget& target);

}  // namespace nancast::ptx
