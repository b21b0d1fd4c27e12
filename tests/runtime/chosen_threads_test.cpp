#include "program/monitor/chosen_threads.h"

#include <gtest/gtest.h>

#include "ptx/small_kernels.h"

namespace nancast::test {
namespace {

using program::RunUnit;

TEST(ChosenThreads, AKernelThatMayWaitForAnotherBlockRunsWhole) {
    const std::pair<const char*, RunUnit> bodies[] = {
        {"ld.global.u32 %r1, [%rd0]; st.global.u32 [%rd0], %r1;", RunUnit::thread},
        {"bar.sync 0;", RunUnit::block},
        {"mov.u32 %r1, %laneid;", RunUnit::block},
        {"mov.u32 %r1, %cluster_ctarank;", RunUnit::grid},
        {"atom.global.add.u32 %r1, [%rd0], 1;", RunUnit::block},
        {"ld.volatile.shared.u32 %r1, [%r0];", RunUnit::block},
        {"atom.global.add.u32 %r1, [%rd0], 1; st.global.u32 [%rd0], %r1;", RunUnit::grid},
        {"ld.volatile.global.u32 %r1, [%rd0];", RunUnit::grid},
        {"ld.acquire.gpu.u32 %r1, [%rd0];", RunUnit::grid},
        {"ld.global.cg.u32 %r1, [%rd0];", RunUnit::grid},
        {"membar.gl;", RunUnit::grid}};
    for (const auto& [body, unit] : bodies)
        EXPECT_EQ(program::run_unit_of(ptx::parse(small_kernel(body))), unit) << body;
}

TEST(ChosenThreads, EachFlaggedThreadBringsItsUnit) {
    const program::FlaggedThread flagged[] = {{33, {}}, {25, {}}, {1, {}}};
    // Each block's offset of numbers, then its thread's x and y, and its own x and y.
    using Blocks = std::vector<std::array<uint32_t, 5>>;
    const auto choose = [&](RunUnit unit, uint32_t rows) {
        const auto chosen = program::choose_threads(flagged, unit, {2, rows}, {4, 3});
        Blocks blocks;
        for (const auto& [offset, thread, block] : chosen.blocks)
            blocks.push_back({offset, thread.x, thread.y, block.x, block.y});
        return std::pair(blocks, volume(chosen.block_size));
    };
    const auto alone =
        std::pair(Blocks{{33, 1, 2, 0, 1}, {24, 1, 0, 0, 1}, {~0U, 1, 0, 0, 0}}, uint64_t{1});
    const auto whole = std::pair(Blocks{{0, 0, 0, 0, 0}, {12, 0, 0, 0, 1}}, uint64_t{12});
    EXPECT_EQ(choose(RunUnit::thread, 4), alone);
    EXPECT_EQ(choose(RunUnit::block, 4), whole);
    EXPECT_EQ(choose(RunUnit::thread, 3), whole) << "three warps are more than the launch has";
    EXPECT_TRUE(choose(RunUnit::block, 1).first.empty());
    EXPECT_TRUE(choose(RunUnit::grid, 4).first.empty());
}

}  // namespace
}  // namespace nancast::test
