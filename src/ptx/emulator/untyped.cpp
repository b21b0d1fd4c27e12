// Instructions that no pass needs to understand. They are `Op::unknown`, and are found by name.
#include <algorithm>

#include "ptx/emulator/handlers.h"

namespace nancast::ptx {
namespace {

/// A 128-bit register has two slots, so every form of the move copies two words.
const Operation* run_wide_move(Warp& warp, const Operation& operation) {
    for_lanes(warp.active(), [&](uint32_t lane) {
        const uint64_t high = warp.read(operation.sources[1], lane);
        warp.write(operation.results[0], lane, warp.read(operation.sources[0], lane));
        warp.write(operation.results[1], lane, high);
    });
    return &operation + 1;
}

/// Lanes share one layout of the stack, so each gets as much as the one that asks for most.
const Operation* run_stack_allocation(Warp& warp, const Operation& operation) {
    uint64_t size = 0;
    for_lanes(warp.active(),
              [&](uint32_t lane) { size = std::max(size, warp.read(operation.sources[0], lane)); });
    const uint64_t alignment = operation.source_count > 1 ? warp.read(operation.sources[1], 0) : 0;
    const uint64_t address = warp.grow_frame(operation, size, std::max<uint64_t>(alignment, 8));
    for_lanes(warp.active(),
              [&](uint32_t lane) { warp.write(operation.results[0], lane, address); });
    return &operation + 1;
}

/// A policy for the cache, which nothing here looks at.
const Operation* run_policy(Warp& warp, const Operation& operation) {
    for_lanes(warp.active(), [&](uint32_t lane) { warp.write(operation.results[0], lane, 0); });
    return &operation + 1;
}

}  // namespace

bool changes_nothing(const Instruction& instruction) {
    // Launches never overlap, and `contract` has made each asynchronous copy a plain one.
    constexpr std::string_view names[] = {
        "griddepcontrol.", "cp.async.commit_group", "cp.async.wait_", "pmevent",
        "prefetch",        "applypriority.",        "discard.",       "fence.proxy."};
    return std::ranges::any_of(
        names, [&](std::string_view name) { return instruction.text.starts_with(name); });
}

Handler untyped_handler(const Operation& operation) {
    const std::string& text = operation.instruction->text;
    if (text == "brkpt") return Warp::run_trap;
    if (text == "mov.b128")
        return operation.source_count == 2 && operation.result_count == 2 ? run_wide_move : nullptr;
    if (text.starts_with("alloca."))
        return operation.source_count > 0 ? run_stack_allocation : nullptr;
    return text.starts_with("createpolicy.fractional.") ? run_policy : nullptr;
}

}  // namespace nancast::ptx
