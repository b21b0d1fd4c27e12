// The parts of PTX's grammar that compilers seldom write, and inline assembly may.
#include <gtest/gtest.h>

#include <bit>

#include "assembling.h"
#include "ptx/contraction.h"
#include "small_kernels.h"

namespace nancast::test {
namespace {

/// What the body leaves in %r1, in a thread of its own.
uint32_t value_of(const std::string& body, const std::string& declarations = "") {
    SmallLaunch small(small_kernel(body + "st.global.u32 [%rd0], %r1;", declarations), 1);
    if (const auto stop = small.run()) ADD_FAILURE() << stop->message;
    return small.words[0];
}

TEST(Grammar, ConstantExpressions) {
    const std::pair<const char*, int> cases[] = {{"0x1e+2", 32},
                                                 {"1 + 2 * 3 << 1", 14},
                                                 {"(1 + 2) * WARP_SZ", 96},
                                                 {"-7 / 2", -3},
                                                 {"-8 >> 1", -4},
                                                 {"~7 >> 60", 15},
                                                 {"-1 < 0", 1},
                                                 {"-1 < 0U", 0},
                                                 {"(.u64)-1 > 0", 1},
                                                 {"-1 % 10", 5},
                                                 {"6 & 3 | 8 ^ 1", 11},
                                                 {"!0 && 2 != 2 || 010 == 0b1000", 1},
                                                 {"0 ? 1 : 2 ? 3 : 4", 3},
                                                 {".5 + 2.5E-1 >= 3.0 / 4.0", 1}};
    for (const auto& [text, value] : cases) {
        EXPECT_EQ(value_of(std::string("mov.s32 %r1, ") + text + ";"), value) << text;
    }
    for (const std::string& text :
         {std::string("1 / 0"), std::string("1 + 1.0"), std::string(999, '(') + "1"}) {
        EXPECT_CONTAINS(error_of([&] { value_of("mov.s32 %r1, " + text + ";"); }),
                        "line 8 of the PTX");
    }
}

TEST(Grammar, Declarations) {
    const std::string declarations = R"(
        .global .u32 rows[][2 + 1] = {{1, 2}, {3}, {4, 5}}, cell<2>;
        .global.v2.f32 pairs[2] = {{1.0}, {.5, -2.0}};
        .const .align 4 .u8 masked[4] = {0xFF(1000 + 546), 0xFF00(0x1234)};)";
    const auto word_at = [&](const std::string& address) {
        return value_of("ld.u32 %r1, [" + address + "];", declarations);
    };
    EXPECT_EQ(word_at("rows + 3 * 4"), 3U);
    EXPECT_EQ(word_at("rows + 28"), 5U);
    EXPECT_EQ(word_at("rows + 32"), 0U);
    EXPECT_EQ(word_at("cell1"), 0U);
    EXPECT_EQ(word_at("pairs + 12"), std::bit_cast<uint32_t>(-2.0F));
    EXPECT_EQ(word_at("masked"), 0x120AU);
    EXPECT_EQ(value_of(R"(.reg .v2 .u32 v; .local .align 8 .b8 a[8], b[8];
        mov.u32 v.x, 7; mov.u32 v.g, 9; st.local.v2.u32 [b], v; ld.local .u32 %r1, [b+4];)"),
              9U);
}

TEST(Grammar, ANameThatHidesAnotherSurvivesPrinting) {
    const std::string text = small_kernel(
        "{ .reg .u32 five; mov.u32 five, 1; } ld.global.u32 %r1, [five]; st.global.u32 [%rd0], "
        "%r1;",
        ".global .u32 five = 5;");
    SmallLaunch small(ptx::print(ptx::parse(text)), 1);
    EXPECT_FALSE(small.run());
    EXPECT_EQ(small.words[0], 5U);
}

const std::string callees = R"(
.func (.reg .u32 sum) plus(.reg .u32 a, .reg .u64 b) {
    .reg .pred p; setp.eq.u32 p, a, 0; cvt.u32.u64 sum, b; @p ret; add.u32 sum, sum, a;
}
.func (.reg .u32 sum) also(.reg .u32 a, .reg .u64 b);
.alias also, plus;
.global .u64 table[1] = {also};)";

/// Each adds a digit to %r1.
const std::string calls = R"(
    call (%r1), plus, (0, 1); ld.global.u64 %rd1, [table]; setp.eq.u32 %p1, %r1, 1;
    @%p1 call (%r1), also, (%r1, 20);
    @!%p1 call (%r1), also, (%r1, 7);
    targets: .calltargets plus; call (%r1), %rd1, (%r1, 300), targets;
    shape: .callprototype (.reg .u32 _) _ (.reg .u32 _, .reg .u64 _);
    call (%r1), %rd1, (%r1, 4000), shape;
    call (%r1), %rd1, (%r1, 50000), table;
    ways: .branchtargets way<2>; mov.u32 %r2, 1; brx.idx %r2, ways;
    way0: trap; way1:)";

TEST(Grammar, EveryWayToCall) {
    EXPECT_EQ(value_of(calls, callees), 54321U);
}

TEST(Grammar, DebugSections) {
    const ptx::Module module = ptx::parse(
        small_kernel(".loc 1 2 1\n.loc 1 9 5, function_name .debug_str+2, inlined_at 1 2 1\n"
                     ".loc 1 7 5, function_name names+4, inlined_at 1 9 5") +
        ".section .debug_str { names: .b8 102, 0, 103, 0, 104, 0 }"
        ".section .debug_pubnames { .b32 end-begin begin: .b16 -5 .b32 .debug_str+4 end: }");
    EXPECT_EQ(module.locations.at(1).function + module.locations.at(2).function, "gh");
    EXPECT_CONTAINS(ptx::print(module),
                    ".b32 end-begin\nbegin:\n.b8 251,255\n.b32 .debug_str+4\nend:");
}

const std::string unknown_declarations = R"(
.pragma "nounroll";
.global .texref picture;
.global .surfref canvas;
.global .samplerref nearby = { addr_mode_0 = clamp_to_border, filter_mode = nearest };
.global .attribute(.managed) .s32 managed;
.global .b128 wide;
.global .u32 words[4];
.func (.param .b32 r) careful() .abi_preserve 8 { ret; }
.entry other(.param .u64 .ptr .global .align 16 p, .param .texref given) .maxntid 64 { ret; }
.global .u64 kernels[1] = {other};)";

const std::string unknown_locals = ".reg .b128 q; .reg .b16 h; .const .u32 inner = 4;\n";

constexpr const char* unknown_instructions[] = {
    "tex.2d.v4.f32.f32 {%f1, %f2, %f3, %f4}|%p2, [picture, nearby, {%f5, %f6}];",
    "sust.b.1d.b32.trap [canvas, {%r1}], {%r2};",
    "suld.b.2d.b32.trap {%r1}, [canvas, {%r2, %r3}];",
    "vadd.u32.u32.u32.sat %r1.h0, %r2.b1, %r3.h1, %r4;",
    "vmad.s32.s32.s32 %r1, -%r2, %r3, %r4;",
    "ld.global.u32 %r1, words[%r2+1];",
    "mov.u64 %rd1, words[1];",
    "cvt.rna.tf32.f32 %r1, %f1;",
    "cvt.rn.satfinite.e4m3x2.f32 h, %f1, %f2;",
    "ld.const.u32 %r1, [inner];",
    "mbarrier.inval.shared.b64 [%r1];",
    "stackrestore.u32 %r1;"};

TEST(Grammar, OnlyTheEmulatorRefusesWhatIsUnknownAndOnlyWhereItIsReached) {
    for (const std::string instruction : unknown_instructions) {
        std::string body = unknown_locals + "setp.lt.u32 %p1, %r0, 32; @%p1 ret;\n.loc 1 17 1\n";
        body += instruction;
        SmallLaunch passing(small_kernel(body, unknown_declarations), 32);
        EXPECT_FALSE(passing.run()) << instruction;

        SmallLaunch reaching(small_kernel(body, unknown_declarations), 33);
        const ptx::Stop stop = reaching.run().value_or(ptx::Stop{});
        EXPECT_EQ(stop.kind, ptx::Stop::Kind::unsupported);
        EXPECT_CONTAINS(stop.message, instruction);
        EXPECT_EQ(source_lines(reaching.program.module(), stop.stack).at(0).line, 17U);
    }
}

TEST(Grammar, PassesSeeWhatAnUnknownInstructionReadsAndWrites) {
    const auto uses = [](const std::string& text) {
        const ptx::Module module =
            ptx::parse(small_kernel(unknown_locals + text, unknown_declarations));
        const ptx::Function& kernel = module.functions.back();
        const ptx::Instruction& instruction = kernel.body.end()[-2];
        EXPECT_EQ(instruction.type, ptx::Type::none) << text;
        std::string names;
        for (const uint32_t reg : instruction.registers_written())
            names += kernel.registers[reg].name;
        names += " = ";
        for (const uint32_t reg : instruction.registers_read()) names += kernel.registers[reg].name;
        return names;
    };
    EXPECT_EQ(uses(unknown_instructions[0]), "%f1%f2%f3%f4%p2 = %f5%f6");
    EXPECT_EQ(uses(unknown_instructions[1]), " = %r1%r2");
    EXPECT_EQ(uses("cvt.rna.tf32.f32 %r1, %f1;"), "%r1 = %f1");
    EXPECT_EQ(uses("stackrestore.u32 %r1;"), " = %r1");
    EXPECT_EQ(uses("wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.f16 {%r1, %r2}, %rd1, %rd2, 1, "
                   "1, 1, 0, 0;"),
              "%r1%r2 = %r1%r2%rd1%rd2");
}

TEST(Grammar, WhatIsPrintedAssembles) {
    if (!has_ptxas()) GTEST_SKIP() << "needs ptxas";
    std::string body = unknown_locals + calls + R"(
        mov.u64 %rd1, careful; kept: .callprototype (.param .b32 _) _ .abi_preserve 8;
        call (%r1), %rd1, kept; .pragma "nounroll", "nounroll";)";
    body += "ld.global.b128 q, [wide]; mov.b128 {%rd1, %rd2}, q;";
    for (const char* instruction : unknown_instructions) body += instruction;
    ptx::Module module = ptx::parse(small_kernel(body, unknown_declarations + callees));
    module.version = "9.0";
    module.target = "sm_120, texmode_independent";
    ptx::contract(module);
    const std::string printed = ptx::print(module);
    for (const char* kept :
         {".attribute(.managed)", ".ptr .global .align 16", "filter_mode = nearest",
          "_ () .abi_preserve 8", ".alias also, plus;", "\n.pragma \"nounroll\";"}) {
        EXPECT_CONTAINS(printed, kept);
    }
    expect_assembles(module);
}

}  // namespace
}  // namespace nancast::test
