// What a launch gives a whole program: printing, a heap, progress, and a choice of blocks.
#include <gtest/gtest.h>

#include <atomic>

#include "ptx/observer.h"
#include "small_kernels.h"
#include "support/files.h"

namespace nancast::test {
namespace {

constexpr const char* runtime_declarations = R"(
.extern .func (.param .b32 r) vprintf(.param .b64 format, .param .b64 values);
.extern .func (.param .b64 r) malloc(.param .b64 size);
.extern .func free(.param .b64 address);
.extern .func __assertfail(.param .b64 a, .param .b64 b, .param .b32 c, .param .b64 d, .param .b64 e);
.global .b8 format[4] = {37, 100, 32}; .global .b8 words[6] = {120, 0, 121, 0, 122};
)";

/// Prints ten times the block's number plus the thread's. The earlier the block, the longer it
/// takes.
constexpr const char* printing_body = R"(
    .local .align 8 .b8 values[8];
    mov.u32 %r1, %ctaid.x; mad.lo.u32 %r2, %r1, 10, %r0; st.local.u32 [values], %r2;
    shr.u32 %r3, 20000, %r1;
wait: sub.s32 %r3, %r3, 1; setp.gt.s32 %p1, %r3, 0; @%p1 bra wait;
    cvta.local.u64 %rd1, values; mov.u64 %rd2, format; call (%r4), vprintf, (%rd2, %rd1);)";

std::string printed_by(SmallLaunch& small) {
    std::string text;
    small.launch.print = [&](std::string_view piece) { text += piece; };
    return small.run() ? text + "stopped" : text;
}

TEST(ProgramLaunch, PrintsInTheOrderOfTheBlocksUpToAFault) {
    SmallLaunch whole(small_kernel(printing_body, runtime_declarations), 2);
    whole.launch.grid.x = 4;
    EXPECT_EQ(printed_by(whole), "0 1 10 11 20 21 30 31 ");

    SmallLaunch faulty(
        small_kernel(printing_body + std::string("setp.eq.u32 %p1, %r1, 1; @%p1 trap;"),
                     runtime_declarations),
        2);
    faulty.launch.grid.x = 4;
    EXPECT_EQ(printed_by(faulty), "0 1 10 11 stopped");
}

TEST(ProgramLaunch, RunsOnlyTheChosenBlocks) {
    SmallLaunch small(small_kernel(printing_body, runtime_declarations), 1);
    small.launch.grid = {5, 2, 1};
    small.launch.blocks = {1, 4, 7};
    EXPECT_EQ(printed_by(small), "10 40 20 ");
}

TEST(ProgramLaunch, ReportsEachBlocksSteps) {
    SmallLaunch small(small_kernel("bar.sync 0;"), 64);
    small.launch.grid.x = 3;
    std::atomic<uint64_t> blocks = 0, steps = 0;
    small.launch.block_done = [&](uint64_t taken) {
        ++blocks;
        steps += taken;
    };
    ASSERT_FALSE(small.run());
    EXPECT_EQ(blocks, 3U);
    EXPECT_EQ(steps, 3U * 2 * 5) << "each of two warps runs five instructions";
}

TEST(ProgramLaunch, FindsEachOfManyBuffersAtItsDeviceAddress) {
    constexpr uint64_t first = 0x7000'0000'0000;
    SmallLaunch small(small_kernel(R"(
        mad.wide.u32 %rd1, %r0, 256, 0x700000000000; ld.u32 %r1, [%rd1]; st.u32 [%rd0], %r1;)"),
                      300);
    std::vector<uint32_t> values(300);
    for (uint32_t i = 300; i-- > 0;) {
        values[i] = 7 * i;
        small.launch.buffers.push_back({&values[i], 4, false, "a word", first + uint64_t{256} * i});
    }
    ASSERT_FALSE(small.run());
    EXPECT_EQ(small.words, values);
    small.launch.buffers[1].address -= 4;
    EXPECT_CONTAINS(small.run().value_or(ptx::Stop()).message, "at byte 4 of a word");
}

TEST(ProgramLaunch, AFailedAssertHasItsArguments) {
    SmallLaunch small(small_kernel(R"(
        mov.u64 %rd1, words; add.u64 %rd2, %rd1, 2; add.u64 %rd3, %rd1, 4;
        call __assertfail, (%rd1, %rd2, 12, %rd3, 1);)",
                                   runtime_declarations),
                      1);
    const ptx::Assertion failed = small.run().value_or(ptx::Stop()).assertion;
    EXPECT_EQ(failed.expression + failed.file + failed.function, "xyz");
    EXPECT_EQ(failed.line, 12U);
}

TEST(DeviceHeap, AlignsFillsUpAndJoinsWhatIsFreed) {
    ptx::Heap heap(1000, 90);
    EXPECT_EQ(heap.allocate(UINT64_MAX), 0U);
    const uint64_t a = heap.allocate(1), b = heap.allocate(17), c = heap.allocate(32);
    EXPECT_EQ(std::vector({a, b, c}), std::vector<uint64_t>({1008, 1024, 1056}));
    EXPECT_EQ(heap.allocate(1), 0U);
    EXPECT_TRUE(heap.release(a) && heap.release(c));
    EXPECT_FALSE(heap.release(a) || heap.release(b + 16));
    EXPECT_EQ(heap.allocate(48), 0U);
    EXPECT_TRUE(heap.release(b));
    EXPECT_EQ(heap.allocate(1, 64), 1024U);
    EXPECT_TRUE(heap.release(1024));
    EXPECT_EQ(heap.allocate(80), a);
}

TEST(DeviceHeap, AGivenOneLastsBetweenLaunches) {
    SmallLaunch small(
        small_kernel("call (%rd1), malloc, (4); cvt.u32.u64 %r1, %rd1; st.u32 [%rd0], %r1;",
                     runtime_declarations),
        2);
    ptx::Heap heap(4096, 48);
    small.launch.heap = &heap;
    ASSERT_FALSE(small.run());
    EXPECT_EQ(small.words, std::vector<uint32_t>({4096, 4112}));
    ASSERT_FALSE(small.run());
    EXPECT_EQ(small.words, std::vector<uint32_t>({4128, 0}));
}

TEST(DeviceHeap, OnlyAPrivateOneIgnoresAStrangersAddress) {
    SmallLaunch small(small_kernel(R"(
        call (%rd1), malloc, (100000); st.u32 [%rd1+99996], %r0; ld.u32 %r1, [%rd1+99996];
        st.u32 [%rd0], %r1; call free, (%rd1); call free, (0); call free, (%rd0);)",
                                   runtime_declarations),
                      3);
    ASSERT_FALSE(small.run());
    EXPECT_EQ(small.words, std::vector<uint32_t>({0, 1, 2}));
    ptx::BlockObserver nobody;
    EXPECT_FALSE(small.program.trace(small.launch, {}, nobody));

    std::vector<std::byte> bytes(300000);
    ptx::Heap heap(1 << 20, bytes.size());
    small.launch.buffers.push_back({bytes.data(), bytes.size(), true, "the heap", 1 << 20});
    small.launch.heap = &heap;
    EXPECT_CONTAINS(small.run().value_or(ptx::Stop()).message, "malloc didn't return");
}

}  // namespace
}  // namespace nancast::test
