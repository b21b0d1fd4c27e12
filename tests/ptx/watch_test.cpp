// The three watch passes, each on a few lines of PTX.
#include <gtest/gtest.h>

#include <cmath>

#include "watched_kernel.h"

namespace nancast::test {
namespace {

using ByThread = std::array<WatchedKernel::Lines, 4>;

TEST(NanPass, NamesTheFirstPartOfAnExpressionThatIsNan) {
    const WatchedKernel run(ptx::watch_nans, R"(sub.f32 %f1, %f0, 0f3F800000;
        sqrt.rn.f32 %f2, %f1;
        div.rn.f32 %f3, %f1, %f1;
        add.f32 %f9, %f2, %f3;)");
    EXPECT_EQ(run.reached, (ByThread{{{2}, {3}, {}, {}}}));
    EXPECT_EQ(run.noted, ByThread{});
    EXPECT_TRUE(std::isnan(run.results[0]));
    EXPECT_EQ(run.results[2], 2);
}

TEST(NanPass, FollowsANanThroughMemoryAndADouble) {
    const WatchedKernel run(ptx::watch_nans, R"(.local .align 4 .b8 kept[4];
        sub.f32 %f1, 0f40000000, %f0; sqrt.rn.f32 %f2, %f1;
        st.local.f32 [kept], %f2; ld.local.f32 %f3, [kept];
        .reg .f64 %fd<2>; cvt.f64.f32 %fd0, %f3; add.f64 %fd1, %fd0, %fd0;
        cvt.rn.f32.f64 %f9, %fd1;)");
    EXPECT_EQ(run.reached, (ByThread{{{}, {}, {}, {2}}}));
}

TEST(NanPass, NotesASwallowedNanButNoneThatIsThrownAway) {
    const WatchedKernel run(ptx::watch_nans, R"(sub.f32 %f1, %f0, 0f40000000;
        sqrt.rn.f32 %f2, %f1;
        max.f32 %f3, %f2, 0f00000000;
        setp.eq.u32 %p1, %r0, 0; selp.f32 %f9, 0f40A00000, %f3, %p1;)");
    EXPECT_EQ(run.reached, ByThread{});
    EXPECT_EQ(run.noted, (ByThread{{{}, {2}, {}, {}}}));
    EXPECT_EQ(run.results, (std::array<float, 4>{5, 0, 0, 1}));
}

TEST(NanPass, RecordsFromInsideACall) {
    const WatchedKernel run(ptx::watch_nans, R"({ .param .f32 x; st.param.f32 [x], %f0;
        call.uni test, (x); }
        mov.f32 %f9, %f0;)",
                            R"(.func test(.param .f32 given) { .reg .f32 %g<3>; .reg .pred %q;
        .loc 1 50 1
        ld.param.f32 %g0, [given]; div.rn.f32 %g1, %g0, %g0;
        .loc 1 51 1
        setp.gt.f32 %q, %g1, 0f40000000; @%q trap; ret; })");
    EXPECT_FALSE(run.stop);
    EXPECT_EQ(run.noted, (ByThread{{{50}, {}, {}, {}}}));
}

TEST(InfinityPass, NotesWhereAnInfWasMadeAndNotWhereItPassed) {
    const WatchedKernel run(ptx::watch_infinities, R"(rcp.rn.f32 %f1, %f0;
        mul.rn.f32 %f2, %f0, 0f7F000000;
        add.f32 %f9, %f1, %f2;)");
    EXPECT_EQ(run.noted, (ByThread{{{1}, {}, {2}, {2}}}));
    EXPECT_EQ(run.reached_numbers,
              (ByThread{{{ptx::inf_output}, {}, {ptx::inf_output}, {ptx::inf_output}}}));
}

TEST(UnwrittenPass, NotesTheUseOfARegisterAndNotItsCopy) {
    const WatchedKernel run(ptx::watch_unwritten, R"(setp.lt.u32 %p1, %r0, 2; @%p1 bra skipped;
        mov.f32 %f1, 0f40400000;
        skipped: mov.f32 %f2, %f1;
        add.f32 %f9, %f2, %f0;)");
    EXPECT_EQ(run.noted, (ByThread{{{4}, {4}, {}, {}}}));
    EXPECT_EQ(run.results, (std::array<float, 4>{0, 1, 5, 6}));
}

TEST(UnwrittenPass, FindsUnwrittenLocalAndSharedMemory) {
    const WatchedKernel run(ptx::watch_unwritten, R"(.local .align 4 .b8 __local_depot0[16];
        mul.lo.u32 %r1, %r0, 4; mov.u32 %r2, __local_depot0; add.u32 %r2, %r2, %r1;
        mov.u32 %r3, row; add.u32 %r3, %r3, %r1;
        setp.ne.u32 %p1, %r0, 1; @%p1 st.local.f32 [%r2], %f0;
        setp.ne.u32 %p2, %r0, 3; @%p2 st.shared.f32 [%r3], %f0;
        ld.local.f32 %f1, [%r2]; ld.shared.f32 %f2, [%r3];
        neg.f32 %f3, %f1;
        add.f32 %f9, %f2, %f3;)",
                            ".shared .align 4 .b8 row[16];");
    EXPECT_EQ(run.noted, (ByThread{{{}, {7}, {}, {8}}}));
}

}  // namespace
}  // namespace nancast::test
