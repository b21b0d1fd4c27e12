#include <gtest/gtest.h>

#include <algorithm>
#include <bit>

#include "base/text.h"
#include "ptx/observer.h"
#include "small_kernels.h"
#include "support/files.h"

namespace nancast::test {
namespace {

using Kind = ptx::Stop::Kind;

ptx::Stop stop_of(const std::string& body, const std::string& declarations = "") {
    SmallLaunch small(small_kernel(body, declarations), 40);
    small.launch.step_limit = 100000;
    return small.run().value_or(ptx::Stop{Kind::timeout, "nothing stopped it", {}, {}});
}

TEST(Emulator, DivergentLanesReconverge) {
    // The loop's exit lies before its body in the text, and each lane leaves at another time.
    SmallLaunch small(small_kernel(R"(
        mov.u32 %r1, 0; bra head;
    done:
        activemask.b32 %r3; popc.b32 %r3, %r3; mad.lo.u32 %r3, %r2, 100, %r3; st.global.u32 [%rd0], %r3; ret;
    head:
        setp.ge.u32 %p1, %r1, %r0; @%p1 bra done;
        add.u32 %r1, %r1, 1; and.b32 %r4, %r1, 1; setp.eq.u32 %p2, %r4, 0; @%p2 bra head;
        add.u32 %r2, %r2, %r1; bra head;)"),
                      40);
    ASSERT_FALSE(small.run());
    for (uint32_t t = 0; t < 40; ++t) {
        const uint32_t odd_numbers = (t + 1) / 2;
        EXPECT_EQ(small.words[t], 100 * odd_numbers * odd_numbers + (t < 32 ? 32 : 8)) << t;
    }
}

TEST(Emulator, WhatWasNeverWrittenReadsAsZeroInEveryCall) {
    SmallLaunch small(small_kernel(R"(
        { .param .b32 r; call (r), dirty, (); ld.param.u32 %r1, [r]; }
        { .param .b32 r; call (r), dirty, (); ld.param.u32 %r2, [r]; }
        add.u32 %r1, %r1, %r2; add.u32 %r1, %r1, %r9; mov.u32 %r9, 5; st.global.u32 [%rd0], %r1;)",
                                   R"(.func (.param .b32 r) dirty() {
        .local .align 4 .b8 depot[4]; .reg .b32 a, b;
        ld.local.u32 a, [depot]; add.u32 b, b, a; add.u32 b, b, 1; st.local.u32 [depot], b; st.param.u32 [r], b;
    })"),
                      96);
    ASSERT_FALSE(small.run());
    EXPECT_EQ(small.words, std::vector<uint32_t>(96, 2));
}

TEST(Emulator, StopsAtABadAddressInEachSpace) {
    const ptx::Stop past = stop_of(".loc 1 7 0\nst.global.u32 [%rd0+20], %r0;");
    EXPECT_EQ(past.kind, Kind::out_of_bounds);
    EXPECT_EQ(past.message,
              "a 4-byte write is out of bounds, at byte 160 of the output (160 bytes)");
    EXPECT_EQ(past.thread.thread.x, 35U);
    EXPECT_CONTAINS(stop_of("ld.u32 %r1, [%rd1];").message, "null pointer");
    EXPECT_CONTAINS(
        stop_of("ld.const.u32 %r1, [a+8];", ".const .u32 a[2]; .const .u32 b[2];").message,
        "byte 8 of a");
    EXPECT_CONTAINS(stop_of(".shared .u32 s[2]; st.shared.u32 [s+-4], 1;").message, "byte -4 of s");
    EXPECT_CONTAINS(stop_of(".local .u32 d[2]; ld.local.u64 %rd1, [d+8];").message,
                    "local variables");
    EXPECT_CONTAINS(stop_of("ld.param.u32 %r1, [scale+4];").message, "byte 4 of scale");
    EXPECT_CONTAINS(stop_of("cvta.const.u64 %rd1, a; st.u32 [%rd1], 1;", ".const .u32 a;").message,
                    "read-only");
    EXPECT_EQ(stop_of("ld.local.u32 %r1, [%rd0];").kind, Kind::out_of_bounds);
    EXPECT_EQ(stop_of("ld.global.u32 %r1, [%rd0+2];").kind, Kind::misaligned);
    EXPECT_EQ(stop_of("p: .callprototype _; call %rd0, p;").kind, Kind::out_of_bounds);
}

TEST(Emulator, StopsWhatWouldNeverEnd) {
    EXPECT_EQ(stop_of("again: bra again;").kind, Kind::endless_loop);
    EXPECT_EQ(stop_of("again: bar.sync 0; bra again;").kind, Kind::endless_loop);
    EXPECT_EQ(stop_of("call f, ();", ".func f() { call f, (); }").kind, Kind::stack_overflow);
    EXPECT_EQ(stop_of("setp.eq.u32 %p1, %r0, 33; @%p1 trap;").thread.thread.x, 33U);

    SmallLaunch small(small_kernel("again: bra again;"), 1);
    small.launch.step_limit = UINT64_MAX;
    small.launch.timeout_seconds = 0.01;
    EXPECT_CONTAINS(small.run().value_or(ptx::Stop()).message, "still running after 0.01 s");

    const std::stop_source source;
    small.launch.abandon = source.get_token();
    source.request_stop();
    EXPECT_CONTAINS(small.run().value_or(ptx::Stop()).message, "abandoned");
}

TEST(Emulator, NamesWhatItDoesNotKnowAndNeverGuesses) {
    for (const char* instruction :
         {"frobnicate.f32 %f1, %f2;", "add.newfangled.f32 %f1, %f2, %f3;",
          "prmt.b32.f4e %r1, %r2, %r3, %r4;", "max.f32 %f1, %f2, %f3, %f4;", "mov.u32 %r1, %pm0;",
          "barrier.cluster.arrive;"}) {
        const ptx::Stop stop = stop_of(instruction);
        EXPECT_EQ(stop.kind, Kind::unsupported) << instruction;
        EXPECT_CONTAINS(stop.message, instruction);
    }
    EXPECT_CONTAINS(stop_of("call mystery, ();", ".extern .func mystery();").message, "mystery");
}

/// Of thread 64.
class Recorder : public ptx::Observer, public ptx::BlockObserver {
public:
    Observer* observer_of(uint32_t thread) override { return thread == 64 ? this : nullptr; }
    void after(const ptx::Step& step) override {
        std::string line = std::string(depth_ - 1, '>') + step.instruction->text +
                           (step.executes ? "" : " skipped");
        if (step.instruction->type == ptx::Type::f32) {
            for (const ptx::Value& value : step.results)
                line += " " + std::to_string(int(std::bit_cast<float>(uint32_t(value.bits))));
        }
        if (step.memory) touched.push_back(step.memory->address);
        lines.push_back(line);
    }
    void enter(const ptx::Activation&, std::span<const ptx::Copy> arguments) override {
        ++depth_;
        note("enter", arguments);
    }
    void leave(std::span<const ptx::Copy> results) override {
        --depth_;
        note("leave", results);
    }

    std::vector<std::string> lines;
    std::vector<uint64_t> touched;
    std::vector<uint64_t> copied;

private:
    void note(const char* event, std::span<const ptx::Copy> copies) {
        lines.emplace_back(event);
        for (const ptx::Copy& copy : copies)
            copied.insert(copied.end(), {copy.from.address, copy.to.address});
    }

    size_t depth_ = 0;
};

TEST(Trace, ShowsOneThreadsStepsCallsAndMemory) {
    SmallLaunch small(small_kernel(R"(
        cvt.rn.f32.u32 %f1, %r0; @%p1 trap; bar.sync 0;
        { .param .b32 a; .param .b32 r; st.param.f32 [a], %f1; call (r), root, (a); ld.param.f32 %f2, [r]; }
        st.f32 [%rd0], %f2;)",
                                   R"(.func (.param .b32 r) root(.param .b32 x) {
        .reg .f32 v; ld.param.f32 v, [x]; sqrt.approx.f32 v, v; st.param.f32 [r], v; ret; })"),
                      96);
    Recorder recorder;
    ASSERT_FALSE(small.program.trace(small.launch, {{0, 0, 0}, {64, 0, 0}}, recorder));
    EXPECT_EQ(join(recorder.lines, "; "),
              "enter; mov.u32; ld.param.u64; mad.wide.u32; cvt.rn.f32.u32 64; trap skipped; "
              "bar.sync; st.param.f32; call; enter; "
              ">ld.param.f32 64; >sqrt.approx.f32 8; >st.param.f32; >ret; leave; ld.param.f32 8; "
              "st.f32; ret; leave");
    ASSERT_EQ(recorder.touched.size(), 6U);
    EXPECT_EQ(std::vector(&recorder.touched[1], &recorder.touched[5]), recorder.copied);
    EXPECT_EQ(recorder.touched[5], reinterpret_cast<uint64_t>(&small.words[64]));
    EXPECT_EQ(std::ranges::count(small.words, 0U), 1) << "a barrier makes the whole block run";
}

}  // namespace
}  // namespace nancast::test
