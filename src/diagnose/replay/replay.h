// One pixel, run alone in the emulator, and what its history means in the source.
#pragma once

#include "diagnose/replay/build.h"
#include "diagnose/replay/source_text.h"
#include "ptx/shadow/history.h"

namespace nancast {

using ptx::Event;
using ptx::EventId;

/// A floating-point value that an operation was given.
struct Input {
    EventId event;
    Number value;
};

class Replay {
public:
    /// `tree` replaces the model's own.
    Replay(std::shared_ptr<Build> program, const Job& whole, PixelPosition position,
           const Tree* tree = nullptr);

    const Event& event(EventId id) const { return history.events[id]; }
    const ptx::Instruction& instruction(EventId id) const;
    const ptx::Context& context(EventId id) const;

    /// An operation, or a literal inside a math call, which is that call's result.
    bool is_computed(EventId id) const;
    Number result(EventId id) const;
    std::string operation(EventId id) const;

    /// A math call is one operation: its inputs are those that came from outside it.
    std::vector<Input> inputs(EventId id) const;

    std::vector<CodeLine> stack(EventId id) const;
    bool same_line(EventId id, const Replay& other, EventId others) const;

    /// The one that was being tested, or else the one that was hit.
    int triangle_at(EventId id) const;

    std::shared_ptr<Build> build;
    Job job;
    PixelPosition pixel;
    PixelOutput output{};
    ptx::History history;
    mutable SourceText source;

private:
    std::vector<ptx::Site> sites(EventId id) const;
    const ptx::Instruction& instruction_at(ptx::Site site) const;
    std::vector<Input> own_inputs(EventId id) const;
};

/// The user's lines if there are any, else one of nancast's own; innermost first.
std::vector<CodeLine> source_stack(const Build& build, SourceText& source,
                                   std::span<const ptx::Site> innermost_first);

/// The pixel's place among the job's outputs.
size_t index_in_region(const Job& job, PixelPosition pixel);
PixelPosition pixel_at_index(const Job& job, size_t index);

/// The leaf triangle that a host address lies in, or null.
const LeafTriangle* triangle_at_address(const Job& job, uint64_t address);

}  // namespace nancast
