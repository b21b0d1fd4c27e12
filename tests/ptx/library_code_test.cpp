// Instructions that CUDA's libraries use, and modules as large as theirs.
#include <gtest/gtest.h>

#include <bit>

#include "assembling.h"
#include "base/error.h"
#include "ptx/contraction.h"
#include "ptx/observer.h"
#include "small_kernels.h"

namespace nancast::test {
namespace {

constexpr const char* library_variables = R"(
.global .align 16 .u32 data[8] = {0x04030201, 2, 3, 4, 0x3F800000, 0x40000000};
.shared .align 16 .u32 cells[4];)";

ptx::Module contracted_library_code(const std::string& body) {
    ptx::Module module = ptx::parse(small_kernel(body + "st.u32 [%rd0], %r1;", library_variables));
    ptx::contract(module);
    return module;
}

/// What one thread leaves in %r1, under an observer.
uint32_t library_result(const std::string& body) {
    struct : ptx::Observer, ptx::BlockObserver {
        Observer* observer_of(uint32_t) override { return this; }
    } observer;
    SmallLaunch small(ptx::print(contracted_library_code(body)), 1);
    EXPECT_EQ(small.program.trace(small.launch, {}, observer).value_or(ptx::Stop()).message, "")
        << body;
    return small.words[0];
}

TEST(LibraryCode, FindsTheNthSetBit) {
    EXPECT_EQ(library_result("fns.b32 %r1, 0xAAAAAAAA, 3, 2;"), 5U);
    EXPECT_EQ(library_result("fns.b32 %r1, 0xAAAAAAAA, 2, -1;"), 1U);
    EXPECT_EQ(library_result("fns.b32 %r1, 0xAAAAAAAA, 2, 0;"), ~0U);
    EXPECT_EQ(library_result("fns.b32 %r1, 0xAAAAAAAA, 2, -2;"), ~0U);
}

TEST(LibraryCode, MovesAndSwapsWideWords) {
    const std::string swap = R"(.reg .b128 old, fresh, found;
        ld.relaxed.gpu.global.b128 old, [data]; mov.b128 {%rd1, %rd2}, old; mov.b128 fresh, {%rd2, %rd1};)";
    const std::string last_word = "ld.global.u32 %r1, [data+12];";
    EXPECT_EQ(library_result(swap + "atom.global.cas.b128 found, [data], old, fresh;" + last_word),
              2U);
    EXPECT_EQ(
        library_result(
            swap + "st.global.u32 [data+12], 9; atom.global.cas.b128 found, [data], old, fresh;" +
            last_word),
        9U);
    EXPECT_EQ(
        library_result(
            swap + "atom.global.exch.b128 found, [data+16], fresh; st.global.b128 [data], found;"
                   "ld.global.u32 %r1, [data+4];"),
        0x40000000U);
    EXPECT_EQ(library_result("atom.global.add.v2.f32 {%f1, %f2}, [data+16], {1.0, 3.0};"
                             "ld.global.f32 %f3, [data+20]; mul.f32 %r1, %f2, %f3;"),
              std::bit_cast<uint32_t>(10.0F));
}

TEST(LibraryCode, CopiesAsynchronouslyAndFillsWithZeros) {
    const auto copied = [](const std::string& guard, const std::string& sizes) {
        const std::string body = fmt::format(
            R"(st.shared.v2.u32 [cells], {{50, 50}}; setp.eq.u32 %p1, %r0, 0; mov.u32 %r2, 2;
            {} cp.async.ca.shared.global [cells], [data], {}; cp.async.commit_group; cp.async.wait_group 0;
            ld.shared.v2.u32 {{%r1, %r2}}, [cells]; add.u32 %r1, %r1, %r2;)",
            guard, sizes);
        if (has_ptxas() && !guard.empty()) expect_assembles(contracted_library_code(body));
        return library_result(body);
    };
    EXPECT_EQ(copied("", "8"), 0x04030203U);
    EXPECT_EQ(copied("", "8, %r2"), 0x0201U);
    EXPECT_EQ(copied("", "4, %p1"), 50U);
    EXPECT_EQ(copied("@!%p1", "8, 3"), 100U);
}

TEST(LibraryCode, PassesOverHints) {
    EXPECT_EQ(
        library_result(R"(griddepcontrol.wait; prefetch.global.L2::evict_last [data]; pmevent 1;
        createpolicy.fractional.L2::evict_last.b64 %rd1, 1.0; ld.global.L2::cache_hint.u32 %r1, [data+8], %rd1;
        fence.acq_rel.gpu; mov.u32 %r2, %envreg1; mov.u32 %r3, %smid; add.u32 %r1, %r1, %r2; add.u32 %r1, %r1, %r3;)"),
        3U);
}

TEST(LibraryCode, HasReservedSharedMemoryAndAStackThatGrows) {
    EXPECT_EQ(library_result(R"(mov.u32 %r2, %reserved_smem_offset_1; st.shared.u32 [%r2+284], 6;
        ld.shared.u32 %r1, [%r2+284];)"),
              6U);
    EXPECT_EQ(
        library_result(
            R"(alloca.u64 %rd1, 4, 8; alloca.u64 %rd2, 4, 64; st.local.u32 [%rd1], 5; st.local.u32 [%rd2], 6;
        ld.local.u32 %r1, [%rd1]; sub.u64 %rd1, %rd2, %rd1; cvt.u32.u64 %r2, %rd1; add.u32 %r1, %r1, %r2;)"),
        69U);
    EXPECT_EQ(SmallLaunch(small_kernel("alloca.u64 %rd1, -1;"), 1).run().value_or(ptx::Stop()).kind,
              ptx::Stop::Kind::stack_overflow);
}

TEST(LibraryCode, AThreadsClockRunsTheSameInAReplay) {
    SmallLaunch small(small_kernel(R"(mov.u64 %rd1, %clock64; mad.wide.u32 %rd1, %r0, 500, %rd1;
        wait: mov.u64 %rd2, %clock64; setp.lt.u64 %p1, %rd2, %rd1; @%p1 bra wait;
        mov.u64 %rd2, %clock64; st.u32 [%rd0], %rd2;)"),
                      40);
    ASSERT_FALSE(small.run());
    EXPECT_GT(small.words[9], small.words[0]);
    const uint32_t in_warp = std::exchange(small.words[9], 0);
    ptx::BlockObserver nobody;
    ASSERT_FALSE(small.program.trace(small.launch, {{0, 0, 0}, {9, 0, 0}}, nobody));
    EXPECT_EQ(small.words[9], in_warp);
}

TEST(LibraryCode, AKernelHasOnlyTheSharedMemoryThatItReaches) {
    std::string others;
    for (int i = 0; i < 40; ++i)
        others += fmt::format(".entry other{}() {{ .shared .b8 tile[40000]; ret; }}\n", i);
    SmallLaunch small(
        small_kernel("st.shared.u32 [last], 4; ld.shared.u32 %r1, [last]; st.u32 [%rd0], %r1;",
                     others + ".shared .u32 last;"),
        1);
    ASSERT_FALSE(small.run());
    EXPECT_EQ(small.words[0], 4U);
}

}  // namespace
}  // namespace nancast::test
