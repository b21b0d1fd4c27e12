#include "ptx/emulator/handlers.h"

namespace nancast::ptx {
namespace {

/// Finds every lane's results before it writes any, since a result may replace a source.
template <Results (*of_lane)(const Warp&, const Operation&, uint32_t)>
const Operation* run_collective(Warp& warp, const Operation& operation) {
    std::array<Results, warp_size> results;
    for_lanes(warp.active(),
              [&](uint32_t lane) { results[lane] = of_lane(warp, operation, lane); });
    for_lanes(warp.active(), [&](uint32_t lane) {
        warp.write(operation.results[0], lane, results[lane].first);
        warp.write(operation.results[1], lane, results[lane].second);
    });
    return &operation + 1;
}

/// The lanes that take part. The last source is their mask.
uint32_t members(const Warp& warp, const Operation& operation, uint32_t lane) {
    const uint64_t mask = warp.read(operation.sources[operation.source_count - 1], lane);
    return warp.active() & (static_cast<uint32_t>(mask) | 1U << lane);
}

/// The lane that a shuffle names, unless that lies outside its segment.
std::optional<uint32_t> named_lane(const Warp& warp, const Operation& operation, uint32_t lane) {
    const Instruction& instruction = *operation.instruction;
    const auto field = [&](size_t source, int shift) {
        return static_cast<int>((warp.read(operation.sources[source], lane) >> shift) & 31);
    };
    const int self = static_cast<int>(lane);
    const int step = field(1, 0);
    const int segment = field(2, 8);
    const int bound = (self & segment) | (field(2, 0) & ~segment);
    int other = (self & segment) | (step & ~segment);
    if (instruction.has(Flag::up)) other = self - step;
    if (instruction.has(Flag::down)) other = self + step;
    if (instruction.has(Flag::bfly)) other = self ^ step;
    const bool in_range = instruction.has(Flag::up) ? other >= bound : other <= bound;
    return in_range ? std::optional(static_cast<uint32_t>(other)) : std::nullopt;
}

Results shuffled(const Warp& warp, const Operation& operation, uint32_t lane) {
    const std::optional<uint32_t> named = named_lane(warp, operation, lane);
    const uint32_t from = named.value_or(lane);
    const bool is_active = ((warp.active() >> from) & 1) != 0;
    return {is_active ? warp.read(operation.sources[0], from) : 0, named.has_value()};
}

Results voted(const Warp& warp, const Operation& operation, uint32_t lane) {
    const Instruction& instruction = *operation.instruction;
    const uint32_t voters = members(warp, operation, lane);
    const uint32_t votes = warp.lanes_where(operation.sources[0]) & voters;
    if (instruction.has(Flag::ballot)) return {votes};
    if (instruction.has(Flag::any)) return {votes != 0};
    return {votes == voters || (instruction.has(Flag::uni) && votes == 0)};
}

Results matched(const Warp& warp, const Operation& operation, uint32_t lane) {
    const uint32_t all = members(warp, operation, lane);
    uint32_t alike = 0;
    for_lanes(all, [&](uint32_t other) {
        if (warp.read(operation.sources[0], other) == warp.read(operation.sources[0], lane))
            alike |= 1U << other;
    });
    return {operation.instruction->has(Flag::any) || alike == all ? alike : 0, alike == all};
}

Results reduced(const Warp& warp, const Operation& operation, uint32_t lane) {
    uint64_t total = warp.read(operation.sources[0], lane);
    for_lanes(members(warp, operation, lane) & ~(1U << lane), [&](uint32_t other) {
        total = reduce(*operation.instruction, total, warp.read(operation.sources[0], other))
                    .value_or(0);
    });
    return {total};
}

Results active_lanes(const Warp& warp, const Operation&, uint32_t) {
    return {warp.active()};
}

}  // namespace

uint32_t shuffle_source(const Warp& warp, const Operation& shuffle, uint32_t lane) {
    return named_lane(warp, shuffle, lane).value_or(lane);
}

Handler collective_handler(const Operation& operation) {
    const Instruction& instruction = *operation.instruction;
    const auto with_sources = [&](uint32_t count, Handler handler) {
        return operation.source_count == count ? handler : nullptr;
    };
    switch (instruction.op) {
        case Op::shfl:
            return with_sources(4, run_collective<shuffled>);
        case Op::vote:
            return operation.sources[0].is_wide() ? nullptr
                                                  : with_sources(2, run_collective<voted>);
        case Op::match:
            return with_sources(2, run_collective<matched>);
        case Op::redux:
            return reduce(instruction, 0, 0) ? with_sources(2, run_collective<reduced>) : nullptr;
        case Op::activemask:
            return run_collective<active_lanes>;
        default:
            return barrier_handler(operation);
    }
}

}  // namespace nancast::ptx
