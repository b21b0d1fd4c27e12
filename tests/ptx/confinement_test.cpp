// What a copy of a kernel needs to run inside a program: its binding, and its confinement.
#include <gtest/gtest.h>

#include <cstring>

#include "assembling.h"
#include "ptx/bind.h"
#include "ptx/contraction.h"
#include "ptx/watch/passes.h"
#include "ptx/watch/preparation.h"
#include "small_kernels.h"

namespace nancast::test {
namespace {

TEST(Binding, LeadsAnotherCopysPointersIntoThisOne) {
    // Thread 0 calls through the pointer 40, and thread 1 through 48.
    ptx::Module module = ptx::parse(small_kernel(R"(.reg .b64 %pointer;
        mad.wide.u32 %pointer, %r0, 8, 40;
        ld.global.u32 %r1, [base+4];
        { .param .b32 given; st.param.b32 [given], %r1; .param .b32 result;
          shape: .callprototype (.param .b32 _) _ (.param .b32 _);
          call (result), %pointer, (given), shape;
          ld.param.b32 %r2, [result]; }
        st.global.u32 [%rd0], %r2;)",
                                                 R"(.global .align 4 .u32 base[2];
        .func (.param .b32 out) twice(.param .b32 in) { .reg .b32 %x;
          ld.param.b32 %x, [in]; add.u32 %x, %x, %x; st.param.b32 [out], %x; ret; }
        .func (.param .b32 out) next(.param .b32 in) { .reg .b32 %x;
          ld.param.b32 %x, [in]; add.u32 %x, %x, 1; st.param.b32 [out], %x; ret; })"));
    ptx::bind(module, {{{"base", 0x7000'0000}}, {{"twice", 40}, {"next", 48}}});

    SmallLaunch launch(ptx::print(module), 2);
    const std::array<uint32_t, 2> base{0, 21};
    launch.launch.buffers.push_back({base.data(), sizeof base, false, "base", 0x7000'0000});
    ASSERT_FALSE(launch.run());
    EXPECT_EQ(std::pair(launch.words[0], launch.words[1]), std::pair(42U, 22U));

    // A GPU passes wrong arguments if a branch lies between their stores and the call.
    for (const ptx::Function& function : module.functions) {
        for (size_t i = 0; i < function.body.size(); ++i) {
            if (function.body[i].op != ptx::Op::call) continue;
            EXPECT_EQ(function.body[i - 1].text + " " + function.body[i + 1].text,
                      "st.param.b32 ld.param.b32");
        }
    }
    if (has_ptxas()) expect_assembles(module);
}

TEST(Confinement, StampsWhatItWritesAndSkipsAStrayWrite) {
    ptx::Module module = ptx::parse(small_kernel(R"(.loc 1 1 1
        setp.eq.u32 %p1, %r0, 1; @%p1 trap;
        .loc 1 2 1
        cvt.rn.f32.u32 %f0, %r0; rcp.rn.f32 %f1, %f0; st.global.f32 [%rd0], %f1;)"));
    ptx::contract(module);
    const ptx::Preparation prepared(module, {[](auto) { return ptx::FileKind::user; }});
    const ptx::Suspects suspects = ptx::watch_confined({module, prepared.contexts, prepared.debug});

    SmallLaunch launch(ptx::print(module), 4);
    struct {
        std::array<ptx::WritableRange, 2> ranges;
        std::array<ptx::Record, 4> records;
        std::array<uint32_t, 4> stamps;
    } own{};
    const auto address_of = [](const auto& object) { return reinterpret_cast<uintptr_t>(&object); };
    // The last thread's word lies outside the range.
    own.ranges[1] = {address_of(launch.words[0]), 12, address_of(own.stamps), 0};
    launch.launch.buffers.push_back({&own, sizeof own, true, "the watch"});
    const ptx::WatchMemory memory{address_of(own.records), 0, address_of(own.ranges), 2, 100};
    std::memcpy(launch.program.variable(memory.variable).data(), &memory, sizeof memory);
    const uint32_t last_word = launch.words[3];
    ASSERT_FALSE(launch.run());

    EXPECT_EQ(own.stamps, (std::array<uint32_t, 4>{100, 0, 102, 0}));
    EXPECT_EQ(std::bit_cast<float>(launch.words[2]), 0.5F);
    EXPECT_EQ(launch.words[3], last_word);
    std::vector<std::string_view> events;
    for (const ptx::Record& record : own.records) {
        const ptx::Suspects::Suspect* suspect = suspects.at(record.reached[0]);
        events.push_back(suspect ? std::string_view(suspect->operation) : "");
    }
    EXPECT_EQ(events, (std::vector<std::string_view>{ptx::stored_inf, ptx::thread_stopped, "",
                                                     ptx::stray_write}));
    if (has_ptxas()) expect_assembles(module);
}

}  // namespace
}  // namespace nancast::test
