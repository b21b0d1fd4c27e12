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

/// Runs a confined copy of a `small_kernel` on four threads. Only the first three may write.
class ConfinedRun {
public:
    enum class Copy { watch, screen, quick_screen };

    ConfinedRun(Copy copy, const std::string& body, const std::vector<uint32_t>& chosen = {}) {
        ptx::Module module = ptx::parse(small_kernel(body));
        ptx::contract(module);
        const ptx::Preparation prepared(
            module, {.kind_of_file = [](auto) { return ptx::FileKind::user; }, .only_kernel = "k"});
        const ptx::WatchTarget target{module, prepared.contexts, prepared.debug};
        if (copy == Copy::screen) ptx::screen_confined(target, ptx::Screen::exact);
        if (copy == Copy::quick_screen) ptx::screen_confined(target, ptx::Screen::quick);
        if (copy == Copy::watch) suspects_ = ptx::watch_confined(target);
        if (has_ptxas()) expect_assembles(module);

        SmallLaunch launch(ptx::print(module), 4);
        const auto address_of = [](const auto& object) {
            return reinterpret_cast<uintptr_t>(&object);
        };
        own.ranges[1] = {address_of(launch.words[0]), 12, address_of(own.stamps), 0};
        launch.launch.buffers.push_back({&own, sizeof own, true, "the watch"});
        ptx::WatchMemory memory{address_of(own.records), 0, address_of(own.ranges), 2, 100};
        if (!chosen.empty()) {
            for (uint32_t i = 0; i < chosen.size(); ++i)
                own.chosen[i] = {chosen[i] - i, {chosen[i], 0, 0}, {0, 0, 0}};
            memory.chosen = address_of(own.chosen);
            memory.block = std::exchange(launch.launch.block, {});
            launch.launch.grid.x = static_cast<uint32_t>(chosen.size());
        }
        std::memcpy(launch.program.variable(memory.variable).data(), &memory, sizeof memory);
        EXPECT_FALSE(launch.run());
        words = launch.words;
    }

    /// The operation of each thread's first suspect that reached an output.
    std::vector<std::string> events() const {
        std::vector<std::string> events;
        for (const ptx::Record& record : own.records) {
            const ptx::Suspects::Suspect* suspect = suspects_.at(record.reached[0]);
            events.push_back(suspect ? suspect->operation : "");
        }
        return events;
    }

    /// An x for each thread whose record is not empty.
    std::string flagged() const {
        std::string marks;
        for (const ptx::Record& record : own.records) marks += record == ptx::Record{} ? '.' : 'x';
        return marks;
    }

    struct {
        std::array<ptx::WritableRange, 2> ranges;
        std::array<ptx::Record, 4> records;
        std::array<uint32_t, 4> stamps;
        std::array<ptx::ChosenBlock, 4> chosen;
    } own{};
    std::vector<uint32_t> words;

private:
    ptx::Suspects suspects_;
};

constexpr const char* trap_and_reciprocal = R"(.loc 1 1 1
    setp.eq.u32 %p1, %r0, 1; @%p1 trap;
    .loc 1 2 1
    cvt.rn.f32.u32 %f0, %r0; rcp.rn.f32 %f1, %f0; st.global.f32 [%rd0], %f1;)";

TEST(Confinement, StampsWhatItWritesAndSkipsAStrayWrite) {
    for (const auto copy : {ConfinedRun::Copy::watch, ConfinedRun::Copy::screen}) {
        const ConfinedRun run(copy, trap_and_reciprocal);
        EXPECT_EQ(run.own.stamps, (std::array<uint32_t, 4>{100, 0, 102, 0}));
        EXPECT_EQ(std::bit_cast<float>(run.words[2]), 0.5F);
        EXPECT_EQ(run.words[3], 0);
        EXPECT_EQ(run.flagged(), "xx.x");
    }
    EXPECT_EQ(
        ConfinedRun(ConfinedRun::Copy::watch, trap_and_reciprocal).events(),
        (std::vector<std::string>{std::string(ptx::stored_inf), std::string(ptx::thread_stopped),
                                  "", std::string(ptx::stray_write)}));
}

TEST(Confinement, TheWatchRunsOnlyTheChosenThreads) {
    const ConfinedRun run(ConfinedRun::Copy::watch, trap_and_reciprocal, {2, 1});
    EXPECT_EQ(run.flagged(), ".x..");
    EXPECT_EQ(run.own.stamps, (std::array<uint32_t, 4>{0, 0, 102, 0}));
}

TEST(Confinement, AChosenThreadReadsTheRealLaunchsShape) {
    const ConfinedRun run(ConfinedRun::Copy::watch, R"(.loc 1 1 1
        mov.u32 %r1, %ntid.x; mov.u32 %r2, %nctaid.x; mad.lo.u32 %r1, %r1, 10, %r2;
        mov.u32 %r2, %ctaid.x; mad.lo.u32 %r1, %r1, 10, %r2;
        mov.u32 %r2, %tid.x; mad.lo.u32 %r1, %r1, 10, %r2; st.global.u32 [%rd0], %r1;)",
                          {2, 0});
    EXPECT_EQ(run.words, (std::vector<uint32_t>{4100, 0, 4102, 0}));
}

TEST(Confinement, TheQuickScreenAlsoFlagsAResultThatIsThrownAway) {
    // Threads 0 and 1 clamp a NaN, and thread 0 doesn't use the result.
    const char* const body = R"(.loc 1 1 1
        setp.eq.u32 %p0, %r0, 3; @%p0 ret;
        cvt.rn.f32.u32 %f0, %r0; sub.f32 %f0, %f0, 0f40000000; sqrt.rn.f32 %f1, %f0;
        setp.ne.u32 %p1, %r0, 0; max.f32 %f3, %f1, 0f00000000; selp.f32 %f2, %f3, %f0, %p1;
        st.global.f32 [%rd0], %f2;)";
    EXPECT_EQ(ConfinedRun(ConfinedRun::Copy::quick_screen, body).flagged(), "xx..");
}

TEST(Confinement, TheScreenFlagsTheThreadsThatTheWatchDoes) {
    // %f1 is NaN in threads 0 and 1.
    const std::string root = R"(.loc 1 1 1
        setp.eq.u32 %p0, %r0, 3; @%p0 ret;
        cvt.rn.f32.u32 %f0, %r0; sub.f32 %f0, %f0, 0f40000000; sqrt.rn.f32 %f1, %f0;
        setp.ne.u32 %p1, %r0, 0;)";
    const std::pair<const char*, const char*> uses[] = {
        {"mov.f32 %f2, %f0;", "...."},
        {"mov.f32 %f2, %f1;", "xx.."},
        {"max.f32 %f2, %f1, 0f00000000;", "xx.."},
        {"max.f32 %f3, %f1, 0f00000000; selp.f32 %f2, %f3, %f0, %p1;", ".x.."},
        {"setp.gt.f32 %p2, %f1, %f0; and.pred %p3, %p2, %p1; selp.f32 %f2, %f0, 0f00000000, %p3;",
         ".x.."},
        {"selp.f32 %f2, %f0, 0f7FC00000, %p1;", "x..."}};
    for (const auto& [use, flagged] : uses) {
        for (const auto copy : {ConfinedRun::Copy::watch, ConfinedRun::Copy::screen}) {
            EXPECT_EQ(ConfinedRun(copy, root + use + "st.global.f32 [%rd0], %f2;").flagged(),
                      flagged)
                << use;
        }
    }
}

}  // namespace
}  // namespace nancast::test
