#include "ptx/shadow/recorder.h"
#include "ptx/watch/unwritten_rules.h"

namespace nancast::ptx {

BlockRecorder::BlockRecorder(const Module& module, const Contexts& contexts, const DebugInfo& debug,
                             std::span<const uint32_t> threads,
                             const UnwrittenGlobals& unwritten_globals)
    : module(module), contexts(contexts), debug(debug), unwritten_globals(unwritten_globals) {
    history.events.resize(plain_literal + 1);
    for (const uint32_t thread : threads) {
        if (recorders_.size() <= thread) recorders_.resize(thread + 1);
        recorders_[thread] = std::make_unique<Recorder>(*this, thread, thread == threads[0]);
    }
}

Observer* BlockRecorder::observer_of(uint32_t thread) {
    return thread < recorders_.size() ? recorders_[thread].get() : nullptr;
}

void BlockRecorder::access(const Access& access) {
    if (!access.writes()) return;
    Stored stored{unknown_value, static_cast<uint16_t>(access.thread)};
    if (unwritten::uses_memory(*access.instruction)) {
        // A sum that is unwritten, or that a NaN or an Inf went into, stays so whatever is added.
        const Stored& before = memory.at(access.memory, 0);
        stored.is_special = is_nan_or_inf(access.operand, access.instruction->type);
        const bool is_unwritten =
            before.event == never_stored && starts_unwritten(access.memory, true);
        if (is_unwritten ||
            (before.is_special && !is_nan(access.operand, access.instruction->type)))
            return;
    }
    memory.fill(access.memory, stored);
    if (access.memory.space != Space::shared) return;
    // A read that only came before another thread's write is a race, and no unwritten value.
    const auto end = unwritten_reads.lower_bound(access.memory.address + access.memory.size);
    for (auto read = unwritten_reads.lower_bound(access.memory.address); read != end; ++read) {
        const auto [reader, event] = read->second;
        if (reader != access.thread) history.events[event].kind = Event::Kind::none;
    }
}

const BlockRecorder::SourceFacts& BlockRecorder::facts_of(uint32_t index) {
    if (const auto known = facts_.find(index); known != facts_.end()) return known->second;
    const Function& function = module.functions[index];
    SourceFacts facts{Loops(function), {}};
    for (const Register& reg : function.registers) {
        // A register that holds a part of a variable doesn't say which.
        const Declaration* variable = debug.in_register(index, reg.name);
        const bool is_whole = variable != nullptr && variable->size <= size_of(reg.type);
        facts.register_labels.push_back(is_whole ? label_of(variable, 0) : 0);
    }
    return facts_.emplace(index, std::move(facts)).first->second;
}

uint32_t BlockRecorder::label_of(const Declaration* variable, uint64_t offset) {
    // A function's shared variable has no file.
    if (variable == nullptr || (variable->line != 0 && !contexts.is_users(variable->file)))
        return 0;
    const auto [found, is_new] = labels_.try_emplace({variable, offset}, history.labels.size());
    if (is_new) history.labels.push_back({variable, offset});
    return found->second;
}

History record_history(const Module& module, const Contexts& contexts, const DebugInfo& debug,
                       std::span<const uint32_t> threads, const UnwrittenGlobals& unwritten_globals,
                       const std::function<std::optional<Stop>(BlockObserver&)>& trace) {
    BlockRecorder recorder(module, contexts, debug, threads, unwritten_globals);
    recorder.history.stop = trace(recorder);
    History& history = recorder.history;
    std::erase_if(history.unwritten_uses, [&](const History::UnwrittenUse& use) {
        return history.events[use.value].kind != Event::Kind::unwritten;
    });
    return std::move(history);
}

}  // namespace nancast::ptx
