// Why a workload's outputs, or one pixel of them, are as they are.
#pragma once

#include "diagnose/watch.h"

namespace nancast {

/// One pixel, or one thread of a program, replayed.
struct PixelStory {
    Point pixel;
    std::vector<Written> written;   ///< As the device gave it.
    std::vector<Number> outputs;    ///< The replay's marked outputs.
    std::vector<Number> handovers;  ///< Likewise.
    Facts facts;
    std::string printed;  ///< By the user's printf.

    /// A few values that each line of the user's code gave, in the order that they ran. Empty if
    /// the replay gave other bits than the device.
    std::vector<Link> values;

    std::optional<Thread>
        thread{};  ///< A program's. Only `facts`, `printed` and `values` are then set.
};

class Replay;
struct StoredValue;

/// For `PixelStory::values`.
std::vector<Link> values_by_line(Replayer& replayer, const Replay& replay);

/// One for each place that the thread stored to, reals first.
std::vector<StoredValue> distinct_stores(const Replay& replay);

/// The floats of a pixel's main output; zeros if it was never written.
std::vector<Number> color_of(std::span<const Written> written);

/// Where two variants first compute different values, in one pixel or thread.
struct Divergence {
    Variant other;
    std::vector<Number> other_color;  ///< For a thread, the first few values that it stores.
    bool is_replayed = true;          ///< False if either replay gave other bits than the device.
    std::optional<Link> ours{}, theirs{};          ///< Unset if no line's values differ.
    std::optional<Link> ours_far{}, theirs_far{};  ///< The first to differ by more than rounding.
    std::optional<CodeLine>
        earlier{};  ///< A line of nancast's own that diverged before the user's.
    bool is_of_thread = false;
};

/// Whether the replays gave the GPU's own bits.
enum class Agreement { no_gpu, not_replayed, same, different };

struct Explanation : Diagnosis {
    Executor* executor = nullptr;  ///< The one that ran it in the end.
    Variant variant;
    std::optional<Size> size;  ///< Of the picture.
    Counts counts;
    bool has_stopped = false;  ///< The first finding then says why, and the counts are 0.
    Agreement agreement = Agreement::no_gpu;
    std::optional<PixelStory> story;
    std::optional<Divergence> divergence;
};

/// A kernel that faults, asserts or never ends gives a finding, not an error. The GPU does not say
/// where a fault was, so the emulator then takes over.
Explanation explain(const Subject& subject, const Scope& scope, Executor& executor,
                    const WatchOptions& options = {});

/// The findings of that pixel alone, and its story. Fails if it lies outside the picture.
Explanation explain_pixel(const Subject& subject, const Scope& scope, Executor& executor,
                          Point pixel, const WatchOptions& options = {});

struct ElementOf {
    const Subject& subject;
    Scope scope;
    size_t element;
};

Divergence find_divergence(const ElementOf& ours, const ElementOf& theirs, Executor& executor);
Divergence find_divergence(const Subject& subject, const Scope& scope, Executor& executor,
                           Point pixel, const Variant& other);

/// A heading, and then the `explanation_body`.
std::string explanation_text(const Explanation& explanation);
std::string explanation_body(const Explanation& explanation);
nlohmann::ordered_json explanation_json(const Explanation& explanation);

}  // namespace nancast
