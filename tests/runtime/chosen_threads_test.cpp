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
    const auto choose = [&](RunUnit unit, uint32_t threads) {
        return program::choose_threads(flagged, unit, 12, threads);
    };
    EXPECT_EQ(choose(RunUnit::thread, 60), (std::vector<uint32_t>{0x2000002, 2}));
    EXPECT_EQ(choose(RunUnit::block, 60), (std::vector<uint32_t>{0xff000fff, 0xf}));
    EXPECT_TRUE(choose(RunUnit::block, 36).empty());
    EXPECT_TRUE(choose(RunUnit::grid, 60).empty());
}

}  // namespace
}  // namespace nancast::test
