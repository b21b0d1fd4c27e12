// The emulator runs a warp's lanes together, and each must still get its own result.
#include <gtest/gtest.h>

#include <numeric>

#include "ptx/semantics/evaluate.h"
#include "small_kernels.h"
#include "support/files.h"

namespace nancast::test {
namespace {

/// Expects each of 32 threads to end with `wanted(thread)` in %r1. The global `table` holds the
/// numbers from 0 to 127, and %p0 holds for every third thread.
void expect_lanes(const std::string& body, const std::function<uint32_t(uint32_t)>& wanted,
                  const std::string& declarations = "") {
    SmallLaunch small(small_kernel("rem.u32 %r9, %r0, 3; setp.eq.u32 %p0, %r9, 0;" + body +
                                       "st.global.u32 [%rd0], %r1;",
                                   ".global .align 16 .u32 table[128];" + declarations),
                      32);
    auto* table = reinterpret_cast<uint32_t*>(small.program.variable("table").data());
    std::iota(table, table + 128, 0);
    ASSERT_EQ(small.run().value_or(ptx::Stop()).message, "") << body;
    for (uint32_t t = 0; t < 32; ++t) EXPECT_EQ(small.words[t], wanted(t)) << body << t;
}

TEST(Lanes, InactiveOnesKeepTheirRegisters) {
    const auto wanted = [](uint32_t t) { return t % 3 == 0 ? t : 7; };
    expect_lanes("mov.u32 %r1, %r0; @%p0 bra on; mov.u32 %r1, 7; on:", wanted);
    expect_lanes("mov.u32 %r1, %r0; @!%p0 mov.u32 %r1, 7;", wanted);
    expect_lanes("cvt.u64.u32 %rd1, %r0; @%p0 bra on; mov.u64 %rd1, 7; on: cvt.u32.u64 %r1, %rd1;",
                 wanted);
    expect_lanes("mov.u32 %r1, %r0; @%p0 bra on; ld.v4.u32 {%r2, %r3, %r4, %r1}, [table+16]; on:",
                 wanted);
    expect_lanes("mov.u32 %r1, %r0; @%p0 bra on; ld.v2.u32 {%r2, %r1}, [table+24]; on:", wanted);
    expect_lanes("mov.u32 %r1, %r0; @%p0 bra on; add.rz.f32 %r1, 0f00000003, 0f00000004; on:",
                 wanted);
}

TEST(Lanes, ARegisterWithOneWriteKeepsItsValueForThoseThatWait) {
    // The write is in a loop, and the read after it.
    expect_lanes(R"(
    again:
        add.u32 %r3, %r2, 1; add.u32 %r2, %r2, 1; setp.lt.u32 %p1, %r2, %r0; @%p1 bra again;
        mov.u32 %r1, %r3;)",
                 [](uint32_t t) { return std::max(t, 1U); });
    // The write doesn't dominate the read, so some lanes read 0.
    expect_lanes("@%p0 bra on; mov.u32 %r2, 7; on: mov.u32 %r1, %r2;",
                 [](uint32_t t) { return t % 3 == 0 ? 0 : 7; });
    // The loop has a second entry, which goes round the write.
    expect_lanes(R"(
        @%p0 bra write; bra turn;
    write:
        mov.u32 %r3, 7;
    read:
        add.u32 %r1, %r1, %r3;
    turn:
        add.u32 %r2, %r2, 1; setp.lt.u32 %p1, %r2, 2; @%p1 bra read;)",
                 [](uint32_t t) { return t % 3 == 0 ? 14 : 0; });
    // Lanes that wait after a loop overtake those that spin in it, and write first.
    expect_lanes(R"(
        @%p0 bra write;
    spin:
        ld.volatile.u32 %r2, [table]; setp.eq.u32 %p1, %r2, 0; @%p1 bra spin;
    write:
        ld.u32 %r3, [table]; st.u32 [table], 7; bra read;
    read:
        mov.u32 %r1, %r3;)",
                 [](uint32_t t) { return t % 3 == 0 ? 0 : 7; });
}

TEST(Lanes, ThoseThatSkipACallKeepTheirParameters) {
    expect_lanes(
        "{ .param .b32 r; st.param.u32 [r], %r0; @!%p0 call (r), seven, (); ld.param.u32 %r1, [r]; "
        "}",
        [](uint32_t t) { return t % 3 == 0 ? t : 7; },
        ".func (.param .b32 r) seven() { st.param.u32 [r], 7; }");
}

TEST(Lanes, EachReadsItsOwnAddress) {
    // The addresses fall from lane to lane, and those of the inactive lanes are wild.
    expect_lanes(R"(
        sub.u32 %r2, 31, %r0; mov.u64 %rd1, table; mad.wide.u32 %rd1, %r2, 16, %rd1;
        @%p0 shl.b64 %rd1, %rd1, 9; @!%p0 ld.global.v4.u32 {%r1, %r2, %r3, %r4}, [%rd1];
        @!%p0 mad.lo.u32 %r1, %r2, 256, %r1; @!%p0 mad.lo.u32 %r1, %r3, 65536, %r1;
        @!%p0 mad.lo.u32 %r1, %r4, 16777216, %r1;)",
                 [](uint32_t t) { return t % 3 == 0 ? 0 : 0x03020100 + (31 - t) * 0x04040404; });
    expect_lanes(R"(
        .shared .u32 s[32]; mov.u32 %r2, s; mad.lo.u32 %r3, %r0, 4, %r2; st.shared.u32 [%r3], %r0;
        mad.lo.s32 %r3, %r0, -4, %r2; ld.shared.u32 %r1, [%r3+124];)",
                 [](uint32_t t) { return 31 - t; });
    expect_lanes(R"(
        .local .align 8 .u32 d[6]; mov.u64 %rd1, d; sub.u32 %r2, 2, %r9;
        mad.wide.u32 %rd2, %r2, 8, %rd1; st.local.v2.u32 [%rd2], {%r9, %r0};
        ld.local.u32 %r1, [%rd2+4]; ld.local.u32 %r2, [d+20]; add.u32 %r1, %r1, %r2;)",
                 [](uint32_t t) { return t % 3 == 0 ? 2 * t : t; });
}

TEST(Lanes, OneLoadMayReachSeveralRegions) {
    const std::string other = ".global .u32 other = 500;";
    expect_lanes(
        "mov.u64 %rd1, table; @%p0 mov.u64 %rd1, other; ld.u32 %r1, [%rd1];",
        [](uint32_t t) { return t % 3 == 0 ? 500 : 0; }, other);
    expect_lanes(R"(
        mov.u64 %rd1, table+4;
    again:
        ld.u32 %r2, [%rd1]; add.u32 %r1, %r1, %r2; mov.u64 %rd1, other;
        setp.lt.u32 %p1, %r1, 2; @%p1 bra again;)",
                 [](uint32_t) { return 501; }, other);
}

TEST(Lanes, OneBadAddressAmongGoodOnesStopsTheLaunch) {
    const auto message_for = [](const std::string& access, int shift) {
        SmallLaunch small(small_kernel("setp.eq.u32 %p1, %r0, 20; @%p1 add.s64 %rd0, %rd0, " +
                                       std::to_string(shift) + ";" + access),
                          32);
        const ptx::Stop stop = small.run().value_or(ptx::Stop());
        EXPECT_EQ(stop.thread.thread.x, 20U) << access << shift;
        return stop.message;
    };
    for (const char* access : {"ld.global.u32 %r1, [%rd0];", "st.global.u32 [%rd0], 1;"}) {
        EXPECT_CONTAINS(message_for(access, 48), "out of bounds, at byte 128");
        EXPECT_CONTAINS(message_for(access, -84), "out of bounds, at byte -4");
        EXPECT_CONTAINS(message_for(access, 2), "misaligned, at byte 82");
    }
}

TEST(Lanes, EveryOperationOfALongBlockCountsAsOneStep) {
    const auto steps_for = [](uint32_t repeats) {
        std::string body = "setp.lt.u32 %p1, %r0, 9;";
        for (uint32_t i = 0; i < repeats; ++i) {
            body += "add.u32 %r2, %r2, 1; @%p1 add.u32 %r1, %r1, 1; add.rz.f32 %f1, %f1, %f1;";
            body += "ld.volatile.u32 %r3, [%rd0];";
        }
        for (uint32_t i = 0; i < repeats; ++i) body += "add.u32 %r1, %r1, 1;";
        SmallLaunch small(small_kernel(body + "st.u32 [%rd0], %r1;"), 32);
        uint64_t steps = 0;
        small.launch.block_done = [&](uint64_t taken) { steps = taken; };
        EXPECT_FALSE(small.run());
        EXPECT_EQ(small.words[8], 2 * repeats);
        EXPECT_EQ(small.words[9], repeats);
        return steps;
    };
    EXPECT_EQ(steps_for(1000) - steps_for(0), 5000U);
}

TEST(Lanes, GetWhatEvaluateGivesOneThread) {
    // Zeros, NaNs and infinities of both signs, the ends of the integers, and the two factors of a
    // product that rounds up to the least normal float.
    constexpr uint32_t values[] = {0,          0x80000000, 1,          0xFFFFFFFF, 0x7FFFFFFF,
                                   0x7F800001, 0x7F800000, 0xFF800000, 0x4F000000, 0xCF000001,
                                   0x3FC00000, 0xC0200000, 0x00800000, 0x3F7FFFFF, 7};
    constexpr uint32_t count = std::size(values);
    for (const std::string mnemonic :
         {"min.f32", "max.f32", "min.ftz.f32", "max.ftz.f32", "mul.ftz.f32", "fma.rn.ftz.f32",
          "fma.rm.f32", "mul.rp.ftz.f32", "div.rz.f32", "div.s32", "div.u32", "rem.s32", "rem.u32",
          "cvt.rzi.s32.f32", "cvt.rni.f32.f32", "cvt.rmi.f32.f32", "cvt.sat.f32.f32"}) {
        const ptx::Opcode opcode(mnemonic);
        std::string body = "ld.u32 %r2, [%rd0]; ld.param.u32 %r3, [scale];" + mnemonic + " %r1";
        for (uint32_t i = 0; i < ptx::source_count(opcode); ++i)
            body += ", %r" + std::to_string(2 + i);
        SmallLaunch small(small_kernel(body + "; st.u32 [%rd0], %r1;"), count);
        for (const uint32_t second : values) {
            std::ranges::copy(values, small.words.begin());
            small.launch.arguments[1] = &second;
            ASSERT_FALSE(small.run()) << mnemonic;
            for (uint32_t t = 0; t < count; ++t) {
                const auto wanted = ptx::evaluate(opcode, {values[t], second});
                EXPECT_EQ(small.words[t], uint32_t(wanted.value_or(ptx::Results()).first))
                    << mnemonic << std::hex << " " << values[t] << " " << second;
            }
        }
    }
}

}  // namespace
}  // namespace nancast::test
