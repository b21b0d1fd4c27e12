#include "ptx/link.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <bit>
#include <set>

#include "assembling.h"
#include "base/error.h"
#include "base/text.h"
#include "ptx/debug/debug_info.h"
#include "small_kernels.h"

namespace nancast::test {
namespace {

ptx::Module unit_of(const std::string& items) {
    return ptx::parse(".version 8.0\n.target sm_80\n.address_size 64\n" + items);
}

std::string giving(const std::string& name, int value) {
    return fmt::format(".func (.param .b32 r) {}() {{ st.param.u32 [r], {}; ret; }}\n", name,
                       value);
}

TEST(Link, ResolvesEachKindOfSymbol) {
    const ptx::Module first = ptx::parse(
        small_kernel(R"(
        call (%r1), far, (); call (%r2), own, (); call (%r3), either, (); call (%r4), beaten, ();
        ld.global.u64 %rd1, [to_table]; ld.u64 %rd1, [%rd1]; ld.u32 %r5, [%rd1];
        add.u32 %r1, %r1, %r2; add.u32 %r1, %r1, %r3; add.u32 %r1, %r1, %r4; add.u32 %r1, %r1, %r5;
        st.u32 [%rd0], %r1;)",
                     ".extern .func (.param .b32 r) far(); .extern .global .u64 table;\n"
                     ".global .u64 to_table = generic(table); .global .u32 secret = 9;\n" +
                         giving("own", 1) + ".weak " + giving("either", 100) + ".weak " +
                         giving("beaten", 9000)));
    const ptx::Module second =
        unit_of(".global .u32 secret = 50000; .visible .global .u64 table = generic(secret);\n" +
                giving("own", 20) + ".weak " + giving("either", 900) + ".visible " +
                giving("beaten", 3000) +
                R"(.visible .func (.param .b32 r) far() {
            .reg .b32 a, b; call (a), own, (); mov.u32 b, %ntid.x; mul.lo.u32 a, a, b; st.param.u32 [r], a; ret; })");
    const ptx::Module linked = ptx::link({first, second});
    SmallLaunch small(ptx::print(linked), 2);
    ASSERT_FALSE(small.run());
    EXPECT_EQ(small.words[1], 53141U);
    EXPECT_EQ(linked.functions.size(), 6U);
    EXPECT_EQ(ptx::print(ptx::link({first})), ptx::print(first));
    EXPECT_CONTAINS(error_of([&] { ptx::link({second, second}); }), "table is defined in two");
    if (has_ptxas()) expect_assembles(linked);
}

ptx::Module compiled_unit(const std::string& name, const std::string& text, const char* option) {
    const cuda::NvrtcOutput output = cuda::run_nvrtc(
        {{name, "#include \"both.h\"\n" + text},
         {{"both.h",
           "\n\n__device__ inline float twice(float x) {\nfloat sum = x + x; return sum; }"}},
         {"-rdc=true", "-arch=compute_80", option}});
    EXPECT_TRUE(output.compiled) << output.log;
    return ptx::parse(output.ptx);
}

/// Printed and parsed again, as a saved program is.
ptx::Module linked_pair(const char* option) {
    return ptx::parse(
        ptx::print(ptx::link({compiled_unit("main.cu", R"(__device__ float far(float);
extern "C" __global__ void k(float* out, float scale) {
    float mine[2] = {fmaxf(scale, 1), twice(scale)};
    *out = far(mine[threadIdx.x + 1]); })",
                                            option),
                              compiled_unit("far.cu", R"(struct Pair { float low, high; };
__device__ float far(float x) {

    Pair theirs[3] = {{x, x}};
    return twice(fmaxf(theirs[threadIdx.x].high, 1)); })",
                                            option)})));
}

TEST(Link, KeepsEveryUnitsVariablesFilesAndLines) {
    if (!cuda::has_nvrtc()) GTEST_SKIP() << "no NVRTC";
    ptx::Module module = linked_pair("-G");
    EXPECT_EQ(module.files.size(), 3U);
    const ptx::DebugInfo debug(module);
    const auto described = [&](const ptx::Declaration& variable, int64_t offset) {
        return fmt::format("{} {}:{}", debug.part_name(variable, offset),
                           Path(module.files.at(variable.file)).filename().string(), variable.line);
    };
    const auto locals_of = [&](const char* name) {
        const uint32_t index = module.find_function(name);
        std::set<std::string> found;
        for (const ptx::Variable& depot : module.functions[index].variables) {
            for (const ptx::Declaration& variable : debug.declarations_in(depot.name))
                found.insert(described(variable, 4));
        }
        for (const ptx::Register& reg : module.functions[index].registers) {
            for (const ptx::Declaration& variable : debug.held_by(index, reg.name))
                found.insert(described(variable, 0));
        }
        return join(std::vector(found.begin(), found.end()), ", ");
    };
    EXPECT_CONTAINS(locals_of("k"), "mine[1] main.cu:4");
    EXPECT_EQ(locals_of("_Z3farf"), "theirs[0].high far.cu:5, x far.cu:3");
    EXPECT_EQ(locals_of("_Z5twicef"), "sum both.h:4, x both.h:3");
    EXPECT_NE(module.find_function("fmaxf$unit1"), ptx::no_index);
    EXPECT_EQ(ptx::name_before_linking("fmaxf$unit1"), "fmaxf");

    SmallLaunch small(ptx::print(module), 1);
    ASSERT_FALSE(small.run());
    EXPECT_EQ(std::bit_cast<float>(small.words[0]), 8);
}

TEST(Link, KeepsInlinedCallsOfAnOptimisedBuild) {
    if (!cuda::has_nvrtc()) GTEST_SKIP() << "no NVRTC";
    const ptx::Module module = linked_pair("-lineinfo");
    const uint32_t far = module.find_function("_Z3farf");
    const std::vector<ptx::Instruction>& body = module.functions[far].body;
    const auto sum = std::ranges::find(body, "add.f32", &ptx::Instruction::text) - body.begin();
    const std::vector<ptx::SourceLine> lines =
        ptx::source_lines(module, std::vector{ptx::Site{far, static_cast<uint32_t>(sum)}});
    ASSERT_EQ(lines.size(), 2U);
    EXPECT_EQ(lines[0].function, "_Z5twicef");
    EXPECT_CONTAINS(lines[0].file, "both.h");
    EXPECT_CONTAINS(lines[1].file, "far.cu");
    EXPECT_EQ(lines[1].line, 6U);
    if (has_ptxas()) expect_assembles(module);
}

}  // namespace
}  // namespace nancast::test
