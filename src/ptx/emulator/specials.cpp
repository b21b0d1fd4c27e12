#include "ptx/emulator/handlers.h"

namespace nancast::ptx {
namespace {

uint32_t index_in_block(const Launch& launch, const ThreadId& id) {
    return static_cast<uint32_t>(linear_index(id.thread, launch.block));
}

uint32_t lane_bit(const Launch& launch, const ThreadId& id) {
    return 1U << (index_in_block(launch, id) % warp_size);
}

constexpr uint32_t clock_step = 1000;

/// Warps differ, as they do on a GPU, since programs seed their random numbers with the clock.
uint32_t first_tick(const Launch& launch, const ThreadId& id) {
    const uint64_t warp =
        linear_index(id.block, launch.grid) * 32 + index_in_block(launch, id) / warp_size;
    return static_cast<uint32_t>(warp % (1 << 24) * 16 + clock_step);
}

/// It counts reads, not instructions, so that a thread that is replayed alone sees the same times.
const Operation* run_clock(Warp& warp, const Operation& operation) {
    for_lanes(warp.active(), [&](uint32_t lane) {
        const uint64_t now = warp.read(operation.sources[0], lane);
        warp.write(operation.results[0], lane, now);
        warp.write(operation.sources[0], lane, now + clock_step);
    });
    return &operation + 1;
}

uint32_t always_zero(const Launch&, const ThreadId&) {
    return 0;
}

uint32_t always_one(const Launch&, const ThreadId&) {
    return 1;
}

}  // namespace

bool is_clock(std::string_view name) {
    return name == "%clock" || name == "%clock64" || name == "%globaltimer" ||
           name == "%globaltimer_lo";
}

Handler clock_handler(const Operation& operation) {
    return operation.source_count == 1 && operation.result_count == 1 ? run_clock : nullptr;
}

SpecialReader special_reader(std::string_view name) {
    using L = const Launch&;
    using T = const ThreadId&;
    static const std::map<std::string_view, SpecialReader> readers = {
        {"%tid.x", [](L, T id) { return id.thread.x; }},
        {"%tid.y", [](L, T id) { return id.thread.y; }},
        {"%tid.z", [](L, T id) { return id.thread.z; }},
        {"%ctaid.x", [](L, T id) { return id.block.x; }},
        {"%ctaid.y", [](L, T id) { return id.block.y; }},
        {"%ctaid.z", [](L, T id) { return id.block.z; }},
        {"%ntid.x", [](L launch, T) { return launch.block.x; }},
        {"%ntid.y", [](L launch, T) { return launch.block.y; }},
        {"%ntid.z", [](L launch, T) { return launch.block.z; }},
        {"%nctaid.x", [](L launch, T) { return launch.grid.x; }},
        {"%nctaid.y", [](L launch, T) { return launch.grid.y; }},
        {"%nctaid.z", [](L launch, T) { return launch.grid.z; }},
        {"%dynamic_smem_size", [](L launch, T) { return launch.dynamic_shared_bytes; }},
        {"%laneid", [](L launch, T id) { return index_in_block(launch, id) % warp_size; }},
        {"%warpid", [](L launch, T id) { return index_in_block(launch, id) / warp_size; }},
        {"%lanemask_eq", lane_bit},
        {"%lanemask_lt", [](L launch, T id) { return lane_bit(launch, id) - 1; }},
        {"%lanemask_le", [](L launch, T id) { return 2 * lane_bit(launch, id) - 1; }},
        {"%lanemask_gt", [](L launch, T id) { return 0 - 2 * lane_bit(launch, id); }},
        {"%lanemask_ge", [](L launch, T id) { return 0 - lane_bit(launch, id); }},
        {"%nwarpid", [](L, T) { return 64U; }},
        {"%smid", always_zero},
        {"%nsmid", always_one},
        {"%gridid", always_one},
        {"%clock_hi", always_zero},
        {"%globaltimer_hi", always_zero},
        {"%cluster_ctarank", always_zero},
        {"%cluster_nctarank", always_one},
    };
    if (is_clock(name)) return first_tick;
    if (name.starts_with("%envreg")) return always_zero;
    const auto found = readers.find(name);
    return found == readers.end() ? nullptr : found->second;
}

}  // namespace nancast::ptx
