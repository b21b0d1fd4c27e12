// The observers behind `record_history`.
#pragma once

#include <memory>

#include "ptx/debug/debug_info.h"
#include "ptx/debug/loops.h"
#include "ptx/shadow/history.h"
#include "ptx/shadow/shadow_memory.h"

namespace nancast::ptx {

constexpr EventId never_stored = no_index;

/// Past this many, only what is not finite is kept, so that a long loop can't fill the memory.
constexpr size_t most_plain_events = 1'000'000, most_events = 2'000'000;

/// What is known of a byte of memory.
struct Stored {
    EventId event = never_stored;
    uint16_t thread = 0;      ///< That wrote it, if others could.
    bool is_special = false;  ///< An atomic put a NaN or an Inf there.
};

/// What is known of a register.
struct Shadow {
    static Shadow of(EventId event) { return {{event, event, event, event}}; }

    /// For each 16 bits, from the lowest, since it may hold several numbers. The last fills the
    /// rest.
    std::array<EventId, 4> pieces{never_stored, never_stored, never_stored, never_stored};
    uint32_t label = 0;
};

class Recorder;

/// What the recorders of a block's threads share.
class BlockRecorder final : public BlockObserver {
public:
    BlockRecorder(const Module& module, const Contexts& contexts, const DebugInfo& debug,
                  std::span<const uint32_t> threads, const UnwrittenGlobals& unwritten_globals);

    Observer* observer_of(uint32_t thread) override;
    void access(const Access& access) override;
    void synchronise_block() override { unwritten_reads.clear(); }
    void synchronise_warp(uint32_t /*warp*/, uint32_t /*lanes*/) override {
        unwritten_reads.clear();
    }

    /// Worked out once for each function of a -G module.
    struct SourceFacts {
        Loops loops;
        std::vector<uint32_t> register_labels;
    };
    const SourceFacts& facts_of(uint32_t function);
    uint32_t label_of(const Declaration* variable, uint64_t offset);

    /// For a value in shared or global memory that no thread of the block has stored.
    bool starts_unwritten(const Extent& value, bool by_atomic) const {
        return value.space == Space::global ? !unwritten_globals(value, by_atomic).part.empty()
                                            : value.space == Space::shared;
    }

    const Module& module;
    const Contexts& contexts;
    const DebugInfo& debug;
    const UnwrittenGlobals& unwritten_globals;
    const bool is_debug = module.is_debug();
    History history;
    ShadowMemory<Stored> memory;         ///< Shared and global.
    std::map<uint32_t, Shadow> offered;  ///< By thread, to the shuffle that is under way.
    /// Of shared memory since the last barrier, by address, each with its thread.
    std::multimap<uint64_t, std::pair<uint32_t, EventId>> unwritten_reads;

private:
    std::vector<std::unique_ptr<Recorder>> recorders_;  ///< By thread.
    std::map<uint32_t, SourceFacts> facts_;
    std::map<std::pair<const Declaration*, uint64_t>, uint32_t> labels_;
};

class Recorder final : public Observer {
public:
    Recorder(BlockRecorder& block, uint32_t thread, bool is_first)
        : block_(block), thread_(static_cast<uint16_t>(thread)), is_first_(is_first) {}

    void before(const Step& step) override;
    void after(const Step& step) override;
    void enter(const Activation& callee, std::span<const Copy> arguments) override;
    void leave(std::span<const Copy> results) override;
    void print(std::string_view text) override;

private:
    struct Frame {
        Activation activation;
        std::vector<Shadow> registers;
        uint32_t callers = 0;
        const BlockRecorder::SourceFacts* facts = nullptr;
        std::vector<std::pair<uint32_t, uint32_t>> loops{};  ///< Those under way, with their turns.
        uint32_t callers_turn = 0;

        uint32_t turn() const { return loops.empty() ? callers_turn : loops.back().second; }
    };

    const Function& function() const {
        return module_.functions[frames_.back().activation.function];
    }
    const Context& context_of(const Step& step) const { return contexts_.of(*step.instruction); }
    bool is(EventId event, Event::Kind kind) const { return history_.events[event].kind == kind; }
    bool has_room() const { return history_.events.size() < most_plain_events; }

    void place(Event& event, const Step& step);
    EventId add(const Step& step, Event event);
    EventId add_operation(const Step& step, Event::Kind kind);
    EventId add_literal(const Step& step, uint64_t bits);
    Shadow shadow_of(const Step& step, const Value& source);
    EventId event_of(const Shadow& shadow) const;
    void set(const Step& step, const Value& result, Shadow shadow);
    void add_output(const Step& step, const Value& value, Extent memory = {});
    void add_handover(const Step& step);
    void note_decision(const Step& step);
    void note_swallow(const Step& step, EventId event);
    bool swallows(const Step& step, EventId event);
    void compute(const Step& step);

    // recorder_copies.cpp
    void copy(const Step& step);
    void note_call(const Step& step, Shadow& shadow);
    void shuffle(const Step& step);
    EventId receive(const Step& step, uint32_t sender, EventId sent, uint64_t bits, Extent memory);
    Stored& stored_at(const Extent& memory, uint64_t offset);
    EventId as_read_by_user(const Step& step, EventId value);
    EventId event_in_memory(const Step& step, uint64_t offset, uint64_t bits);
    void note_read(const Extent& memory);
    void load(const Step& step);
    void fetch(const Step& step);
    void store(const Step& step);
    void add_stored_output(const Step& step, const Value& value, const Extent& memory,
                           uint64_t offset);
    void atomic(const Step& step);

    // recorder_variables.cpp
    void count_turns(const Step& step);
    const Declaration* declared_at(const Extent& memory, uint64_t& offset,
                                   const Function** returner);
    uint32_t label_at(const Extent& memory, uint64_t offset);
    EventId add_unwritten(const Step& step);
    void name_by_register(EventId value, uint32_t reg);
    void name_by_memory(EventId value, const Extent& memory, uint64_t offset);
    void note_copy(const Step& step, EventId value);
    void note_unwritten_uses(const Step& step, EventId use);
    void check_bounds(const Step& step);
    bool is_listed(const Step& step);

    BlockRecorder& block_;
    const Module& module_ = block_.module;
    const Contexts& contexts_ = block_.contexts;
    const DebugInfo& debug_ = block_.debug;
    History& history_ = block_.history;
    const uint16_t thread_;
    const bool is_first_;

    std::vector<Frame> frames_;
    ShadowMemory<Stored> local_;
    std::map<EventId, const Declaration*> addressed_;
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> listed_;
    Site last_call_, last_users_;
    EventId last_nan_test_ = unknown_value, last_condition_ = never_stored;
    bool call_was_given_nan_ = false;
    uint32_t latest_named_turn_ = 0;
};

}  // namespace nancast::ptx
