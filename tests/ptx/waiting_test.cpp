// Threads that wait for each other: at barriers, on locks, and for an earlier block.
#include <gtest/gtest.h>

#include <algorithm>

#include "ptx/observer.h"
#include "small_kernels.h"
#include "support/files.h"

namespace nancast::test {
namespace {

/// Checks that a trace gives the same words as a full run.
std::vector<uint32_t> words_after_waiting(const std::string& body, uint32_t threads) {
    SmallLaunch small(small_kernel(".shared .u32 cells[4];" + body), threads);
    small.launch.step_limit = 1000000;
    EXPECT_EQ(small.run().value_or(ptx::Stop()).message, "");
    std::vector<uint32_t> words = small.words;
    std::ranges::fill(small.words, 0);
    ptx::BlockObserver nobody;
    EXPECT_FALSE(small.program.trace(small.launch, {}, nobody));
    EXPECT_EQ(small.words, words);
    return words;
}

TEST(Waiting, NamedBarriersPassValuesFromALaterWarpToAnEarlierOne) {
    // Warp 1 gives warp 0 three numbers through one cell. Warp 2 has no part in it.
    const std::vector<uint32_t> words = words_after_waiting(R"(
        shr.u32 %r1, %r0, 5; setp.eq.u32 %p1, %r1, 1; setp.eq.u32 %p2, %r1, 2; @%p2 bra end;
    next:
        add.u32 %r2, %r2, 1; @%p1 bra give;
        bar.arrive 1, 64; bar.sync 2, 64; ld.shared.u32 %r3, [cells]; mad.lo.u32 %r4, %r4, 10, %r3; bra turn;
    give:
        bar.sync 1, 64; st.shared.u32 [cells], %r2; bar.arrive 2, 64;
    turn:
        setp.lt.u32 %p3, %r2, 3; @%p3 bra next;
        bar.red.popc.u32 %r5, 3, 64, %p1; mad.lo.u32 %r4, %r4, 100, %r5;
    end:
        bar.sync 0; st.u32 [%rd0], %r4;)",
                                                            96);
    EXPECT_EQ(std::vector({words[0], words[32], words[64]}), std::vector<uint32_t>({12332, 32, 0}));
}

TEST(Waiting, ABarrierForgetsEndedWarpsAndStopsAtADeadlock) {
    EXPECT_EQ(words_after_waiting(
                  "setp.ge.u32 %p1, %r0, 32; @%p1 ret; bar.sync 0; st.u32 [%rd0], 1;", 64)[0],
              1U);
    SmallLaunch small(small_kernel("shr.u32 %r1, %r0, 5; bar.sync %r1;"), 64);
    EXPECT_CONTAINS(small.run().value_or(ptx::Stop()).message, "others that wait at another");
}

TEST(Waiting, EveryThreadOfABlockGetsALockAndMeetsTheOthersAfterIt) {
    const std::vector<uint32_t> words = words_after_waiting(R"(
    lock:
        atom.shared.cas.b32 %r1, [cells], 0, 1; setp.ne.u32 %p1, %r1, 0; @%p1 bra lock;
    work:
        ld.shared.u32 %r2, [cells+4]; add.u32 %r2, %r2, 1; st.shared.u32 [cells+4], %r2;
        add.u32 %r3, %r3, 1; setp.lt.u32 %p2, %r3, 2; @%p2 bra work;
        atom.shared.exch.b32 %r1, [cells], 0; bra together;
    together:
        vote.sync.ballot.b32 %r4, !%p1, -1; popc.b32 %r4, %r4;
        bar.sync 0; ld.shared.u32 %r2, [cells+4]; mad.lo.u32 %r2, %r4, 1000, %r2; st.u32 [%rd0], %r2;)",
                                                            64);
    EXPECT_EQ(words, std::vector<uint32_t>(64, 32128));
}

TEST(Waiting, AWarpSpinsForALaterOne) {
    EXPECT_EQ(words_after_waiting(R"(
        setp.ge.u32 %p1, %r0, 32; @%p1 st.volatile.shared.u32 [cells], 7;
    spin:
        ld.acquire.cta.shared.u32 %r1, [cells]; setp.eq.u32 %p2, %r1, 0; @%p2 bra spin;
        st.u32 [%rd0], %r1;)",
                                  64),
              std::vector<uint32_t>(64, 7));
}

TEST(Waiting, EachBlockSeesTheWholeWordOfTheOneBefore) {
    SmallLaunch small(small_kernel(R"(
        mov.u32 %r1, %ctaid.x; mov.u64 %rd1, chain; mad.wide.u32 %rd1, %r1, 16, %rd1;
    spin:
        ld.relaxed.gpu.v2.u64 {%rd2, %rd3}, [%rd1]; setp.eq.u64 %p1, %rd2, 0; @%p1 bra spin;
        setp.ne.u64 %p1, %rd2, %rd3; @%p1 trap;
        add.u64 %rd2, %rd2, 1; st.u32 [%rd0], %rd2; st.release.gpu.v2.u64 [%rd1+16], {%rd2, %rd2};)",
                                   ".global .align 16 .u64 chain[202] = {1, 1};"),
                      1);
    small.launch.grid.x = 100;
    ASSERT_FALSE(small.run());
    EXPECT_EQ(small.words[0], 101U);
}

}  // namespace
}  // namespace nancast::test
