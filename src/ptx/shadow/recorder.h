// The observer behind `record_history`.
#pragma once

#include <unordered_map>

#include "ptx/debug/debug_info.h"
#include "ptx/shadow/history.h"

namespace nancast::ptx {

/// For each byte, the event that made it, or `never_stored`.
class ShadowMemory {
public:
    static constexpr EventId never_stored = no_index;

    EventId& at(const Extent& extent, uint64_t offset) {
        const uint64_t address = extent.address + offset;
        const uint64_t key = address / page_size * 8 + static_cast<uint64_t>(extent.space);
        const auto [page, is_new] = pages_.try_emplace(key);
        if (is_new) page->second.fill(never_stored);
        return page->second[address % page_size];
    }

    void clear(const Extent& extent) {
        for (uint64_t i = 0; i < extent.size; ++i) at(extent, i) = never_stored;
    }

    void copy(std::span<const Copy> copies) {
        for (const Copy& copy : copies) {
            for (uint64_t i = 0; i < copy.to.size; ++i) at(copy.to, i) = at(copy.from, i);
        }
    }

private:
    static constexpr uint64_t page_size = 64;
    std::unordered_map<uint64_t, std::array<EventId, page_size>> pages_;
};

class Recorder final : public Observer {
public:
    Recorder(const Module& module, const Contexts& contexts, const DebugInfo& debug);

    void before(const Step& step) override;
    void after(const Step& step) override;
    void enter(const Activation& callee, std::span<const Copy> arguments) override;
    void leave(std::span<const Copy> results) override;
    void print(std::string_view text) override;

    History history;

private:
    /// A 64-bit register may hold two floats.
    struct Shadow {
        EventId low = ShadowMemory::never_stored, high = ShadowMemory::never_stored;
    };

    struct Frame {
        Activation activation;
        std::vector<Shadow> registers;
        uint32_t callers = 0;
    };

    const Function& function() const {
        return module_.functions[frames_.back().activation.function];
    }
    bool is(EventId event, Event::Kind kind) const { return history.events[event].kind == kind; }
    EventId add(const Step& step, Event event);
    EventId add_operation(const Step& step, Event::Kind kind);
    Shadow shadow_of(const Step& step, const Value& source);
    void set(const Step& step, const Value& result, Shadow shadow);

    EventId as_read_by_user(const Step& step, EventId value);

    void add_output(const Step& step, const Value& value, Extent memory = {});
    void copy(const Step& step);
    void load(const Step& step);
    void store(const Step& step);
    void compute(const Step& step);

    // recorder_variables.cpp
    EventId add_unwritten(const Step& step);
    void name_by_register(EventId value, uint32_t reg);
    void name_by_memory(EventId value, const Extent& memory, uint64_t offset);
    void note_copy(const Step& step, EventId value);
    void note_unwritten_uses(const Step& step, EventId use);
    void check_bounds(const Step& step);
    bool is_among_first(const Step& step);

    const Module& module_;
    const Contexts& contexts_;
    const DebugInfo& debug_;
    std::vector<Frame> frames_;
    ShadowMemory memory_;
    std::vector<const Declaration*> addressed_;
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> listed_;
    Site last_call_, last_users_;
};

}  // namespace nancast::ptx
