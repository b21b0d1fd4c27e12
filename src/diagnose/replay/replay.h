// One element's thread, run again in the emulator, and what its history means in the source.
#pragma once

#include <unordered_map>

#include "diagnose/replay/build.h"

namespace nancast {

using ptx::Event;
using ptx::EventId;

/// `&Number::is_nan`, `is_inf` or `is_zero`.
using NumberTest = bool (Number::*)() const;

/// A floating-point value that an operation was given.
struct Input {
    /// Whether its value passes the test, and has an event to go back to.
    bool carries(NumberTest test) const { return event > ptx::plain_literal && (value.*test)(); }

    EventId event;
    Number value;
};

/// A value that a thread stored in a buffer, as its replay left it.
struct StoredValue {
    size_t buffer, offset;
    Number value;

    std::span<std::byte> bytes() {
        return std::as_writable_bytes(std::span(&value.bits, 1)).first(size_of(value.type));
    }
};

class Replay : public Replayed {
public:
    /// `build` must be of that scope. Where a NaN or an Inf came from another thread of the block,
    /// the history has that thread's events too.
    Replay(const Subject& subject, const Scope& scope, std::shared_ptr<Build> build,
           size_t element);

    const Event& event(EventId id) const { return history.events[id]; }
    const ptx::Instruction& instruction(EventId id) const;
    const ptx::Context& context(EventId id) const;

    uint32_t thread_in_block() const {
        return uint32_t(linear_index(thread.id.thread, block_size_));
    }
    ptx::Dim3 position_in_block(uint32_t number) const {
        return spatial_index(number, block_size_);
    }

    std::vector<CodeLine> stack(EventId id) const;
    /// The frames of a C++ library between the event and the user's line, innermost first.
    std::vector<CodeLine> library_frames(EventId id) const;
    bool same_line(EventId id, const Replay& other, EventId others) const;
    /// Those on the line that an instruction of `other` is blamed on, in order.
    std::span<const EventId> events_on_line(const Build& other, const ptx::Context& place) const;
    /// What the thread was working on at that event. For `unknown_value`, what it ended with.
    Label primitive_at(EventId id) const;
    /// For a read of memory that the block had not written, or a literal that the subject knows.
    std::optional<NamedInput> outside_value(EventId id) const;
    /// "the pixel's red", or "byte 12 of the sums", for an output event.
    std::string output_name(EventId id) const;

    // ---- replay_values.cpp ----

    /// An operation, or a literal inside a math call, which is that call's result.
    bool is_computed(EventId id) const;
    /// Whether it is computed inside a math call.
    bool is_call(EventId id) const { return context(id).math != nullptr && is_computed(id); }
    bool is_on_integers(EventId id) const {
        return !is_call(id) && !ptx::is_real(event(id).source_type);
    }
    /// The event's value. Bits that went on to be used as a floating-point number are that number.
    Number value(EventId id) const;
    std::string operation(EventId id) const;
    /// A math call is one operation: its inputs are those that came from outside it. Those of an
    /// integer operation are the numbers whose bits it works on.
    std::vector<Input> inputs(EventId id) const;
    bool meets(EventId id, NumberTest test) const;
    /// `start`, and every event whose value passed `test` and flowed into it by such values alone.
    /// The earliest comes first.
    std::vector<EventId> carriers(EventId start, NumberTest test) const;
    /// The earliest carrier: where the NaN, Inf or zero was made, or came in.
    EventId maker(EventId start, NumberTest test) const;
    /// The events that pass a math call its arguments, in order. Only a -G build has them.
    std::vector<EventId> arguments(EventId call) const;
    /// The event as a link of a chain, with no more than this build knows.
    Link link(EventId id) const;

    const Subject& subject;
    std::shared_ptr<Build> build;
    Thread thread;
    mutable SourceText source;
    std::vector<StoredValue> stores;  ///< In place of `written`, where there is no picture.
    /// False once its outputs are known to differ from the device's. Nothing may be said from it.
    bool is_faithful = true;

private:
    void run(const Workload& workload, std::span<const uint32_t> threads);
    std::vector<uint32_t> unfollowed_senders() const;
    std::vector<ptx::Site> sites(EventId id) const;
    /// The buffer that an address lies in, and the offset there.
    std::optional<std::pair<size_t, size_t>> locate(uint64_t address) const;

    void find_bits_used_as_reals();
    std::vector<Input> own_inputs(EventId id) const;
    std::vector<Input> reals_behind(EventId id) const;
    std::vector<Input> optimised_call_inputs(EventId id) const;
    Number operand(EventId id, size_t index) const;

    ptx::Dim3 block_size_;
    size_t buffer_count_ = 0;
    std::unordered_map<EventId, Number> used_as_;
    mutable std::map<std::pair<std::string_view, uint32_t>, std::vector<EventId>> by_line_;
};

/// The user's lines if there are any, else one of nancast's own; innermost first.
std::vector<CodeLine> source_stack(const Build& build, SourceText& source,
                                   std::span<const ptx::Site> innermost_first);

Written read_written(const Run& run, size_t buffer, size_t offset, Layout layout);
/// That element of each output.
std::vector<Written> read_element(const Workload& workload, const Run& run, size_t element);
bool same_written(const Written& a, const Written& b);

}  // namespace nancast
