// One element's thread, run alone in the emulator, and what its history means in the source.
#pragma once

#include "diagnose/replay/build.h"

namespace nancast {

using ptx::Event;
using ptx::EventId;

/// A floating-point value that an operation was given.
struct Input {
    EventId event;
    Number value;
};

/// `&Number::is_nan`, `is_inf` or `is_zero`.
using NumberTest = bool (Number::*)() const;

class Replay : public Replayed {
public:
    /// `build` must be of that scope.
    Replay(const Subject& subject, const Scope& scope, std::shared_ptr<Build> build,
           size_t element);

    const Event& event(EventId id) const { return history.events[id]; }
    const ptx::Instruction& instruction(EventId id) const;
    const ptx::Context& context(EventId id) const;

    /// An operation, or a literal inside a math call, which is that call's result.
    bool is_computed(EventId id) const;

    Number result(EventId id) const;
    std::string operation(EventId id) const;

    /// A math call is one operation: its inputs are those that came from outside it.
    std::vector<Input> inputs(EventId id) const;

    /// `start`, and every event whose value passed `test` and flowed into it by such values alone.
    /// The earliest comes first.
    std::vector<EventId> carriers(EventId start, NumberTest test) const;
    /// The earliest carrier: where the NaN, Inf or zero was made, or came in.
    EventId maker(EventId start, NumberTest test) const;

    std::vector<CodeLine> stack(EventId id) const;
    bool same_line(EventId id, const Replay& other, EventId others) const;

    /// What the thread was working on at that event. For `unknown_value`, what it ended with.
    Label primitive_at(EventId id) const;

    /// For a read of memory that the thread had not written, or a literal that the subject knows.
    std::optional<NamedInput> outside_value(EventId id) const;

    /// "the pixel's red", or "byte 12 of the sums", for an output event.
    std::string output_name(EventId id) const;

    const Subject& subject;
    std::shared_ptr<Build> build;
    Thread thread;
    mutable SourceText source;

private:
    std::vector<ptx::Site> sites(EventId id) const;
    const ptx::Instruction& instruction_at(ptx::Site site) const;
    std::vector<Input> own_inputs(EventId id) const;
    /// The buffer that an address lies in, and the offset there.
    std::optional<std::pair<size_t, size_t>> locate(uint64_t address) const;

    std::vector<ptx::Buffer> buffers_;  ///< Where they lay during the run.
};

/// The user's lines if there are any, else one of nancast's own; innermost first.
std::vector<CodeLine> source_stack(const Build& build, SourceText& source,
                                   std::span<const ptx::Site> innermost_first);

Written read_written(const Run& run, size_t buffer, size_t offset, Layout layout);
/// That element of each output.
std::vector<Written> read_element(const Workload& workload, const Run& run, size_t element);
bool same_written(const Written& a, const Written& b);

}  // namespace nancast
