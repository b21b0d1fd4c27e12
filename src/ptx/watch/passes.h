// PTX-to-PTX passes that make a kernel record, for each element, where things went wrong. They
// change no value but a NaN's payload and an unwritten one, so `contract` the module first.
#pragma once

#include <array>
#include <tuple>

#include "ptx/debug/debug_info.h"
#include "ptx/emulator.h"
#include "ptx/watch/context.h"
#include "ptx/watch/writable_range.h"

namespace nancast::ptx {

/// Numbers the places that a pass can name, from 1: one for each operation of each line.
class Suspects {
public:
    struct Suspect {
        uint32_t location;
        std::string operation;
    };

    /// `operation` stands in for the instruction's own name, if it is given.
    uint32_t add(const Module& module, const Instruction& instruction, const Context& context,
                 std::string_view operation = {});

    /// 0 if it has none.
    uint32_t find(const Module& module, const Instruction& instruction,
                  const Context& context) const;

    /// Null for a number that names none.
    const Suspect* at(uint32_t number) const;

private:
    using Key = std::tuple<uint32_t, uint32_t, std::string>;
    static Key key_of(const Module& module, const Instruction& instruction, const Context& context);

    std::map<Key, uint32_t> numbers_;
    std::vector<Suspect> suspects_;
};

/// What a pass records for one element: two lists of suspects, which must start out as zeros. A
/// list takes each number once, and when it is full its last entry is replaced.
struct alignas(16) Record {
    std::array<uint16_t, 3> reached;
    std::array<uint16_t, 5> noted;

    auto operator<=>(const Record&) const = default;  // NOLINT(modernize-use-nullptr)
};

/// A block of a smaller launch, in one row, that stands for a block or a thread of the real one.
struct ChosenBlock {
    uint32_t number_offset;  ///< Added to a thread's own `thread_number`, modulo 2^32.
    Dim3 thread_offset;      ///< Added to %tid.
    Dim3 position;           ///< Read as %ctaid.
};

/// A global variable of a patched module, to be filled before each launch.
struct WatchMemory {
    static constexpr const char* variable = "nancast_watch";

    uint64_t records = 0;  ///< The address of a Record for each element.
    /// That of 32 bits for each thread's element, by `thread_number`. Only an element mark needs
    /// it.
    uint64_t elements = 0;

    // Only `watch_confined` needs the rest.
    uint64_t ranges = 0;  ///< That of at least one WritableRange, by rising address.
    uint32_t range_count = 0;
    uint32_t first_stamp = 0;  ///< A thread stamps with this and its number.
    uint64_t heap_next = 0, heap_end = 0;
    /// That of a ChosenBlock for each block; or 0, if this is the real launch.
    uint64_t chosen = 0;
    Dim3 block{}, grid{};  ///< Of the real launch, if this is not.
};

/// A module to patch, and what is known about it.
struct WatchTarget {
    Module& module;
    const Contexts& contexts;
    const DebugInfo& debug;
};

/// Lists as `reached` the origin of each NaN among the outputs, and as `noted` that of each NaN
/// that the user's code may have swallowed. A NaN carries its origin in its payload, so blame
/// follows it through memory and calls at no cost. A NaN from outside gets the first place that met
/// it.
Suspects watch_nans(const WatchTarget& target);

/// Lists as `noted` each place that made a NaN or an Inf, and each math call that held one.
/// `reached` is `inf_output` or `nan_output` for each such output. It is slower than `watch_nans`
/// and follows nothing, but changes no bit.
Suspects watch_origins(const WatchTarget& target);
constexpr uint32_t inf_output = 1, nan_output = 2;

/// For a -G module. Fills variables with a pattern, and lists as `noted` each place that does more
/// than copy it, or that overruns an array of its own function. A written value may have the
/// pattern by chance, so replay must confirm these.
Suspects watch_unwritten(const WatchTarget& target);
/// The caller fills unwritten global memory with it.
constexpr uint64_t unwritten_pattern = 0xa5a5a5a5a5a5a5a5;

/// `watch_nans` for a bound copy that runs inside a user's program, and so must leave no trace
/// there. It writes only the memory that `WatchMemory` lists, and stamps each word that it writes.
/// It prints nothing, has a heap of its own, and ends a thread where the original would end the
/// launch. Those events are listed as `reached` too, under the operations below. Fails if the code
/// has some other effect, with a reason that starts with "it".
Suspects watch_confined(const WatchTarget& target);
constexpr std::string_view stored_inf = "stored Inf", stray_write = "stray write",
                           thread_stopped = "stop", unknown_pointer = "unknown pointer";

/// Whether the watch gives the instruction the real launch's value of a special register, when it
/// runs as a ChosenBlock.
bool reads_chosen_position(const Instruction& instruction, std::string_view special);

/// A quick screen also flags a thread that swallows a NaN and then throws the result away.
enum class Screen { quick, exact };

/// Confined likewise, and several times as fast: it leaves a record that is not empty for the same
/// threads, but tests only where a NaN is stored or swallowed, and names no suspect.
void screen_confined(const WatchTarget& target, Screen screen);

/// The top half of a NaN that carries blame; the suspect is in the lower half.
constexpr uint32_t blame_pattern = 0x7ffd0000;

}  // namespace nancast::ptx
