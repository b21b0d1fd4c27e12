// What both executors do with a workload.
#include <future>
#include <numeric>

#include "executors.h"

namespace nancast::test {
namespace {

/// Adds `step` and the thread's number to that thread's word.
constexpr const char* adding_ptx = R"(.version 8.0
.target sm_75
.address_size 64
.visible .global .u32 step;
.visible .entry add(.param .u64 words) {
    .reg .b32 %r<8>; .reg .b64 %rd<2>;
    mov.u32 %r0, %ctaid.y; mov.u32 %r1, %tid.z; mad.lo.u32 %r0, %r0, 2, %r1;
    mov.u32 %r1, %tid.x; mad.lo.u32 %r0, %r0, 4, %r1;
    ld.param.u64 %rd0, [words]; mad.wide.u32 %rd0, %r0, 4, %rd0;
    ld.global.u32 %r2, [%rd0]; ld.global.u32 %r3, [step];
    add.u32 %r2, %r2, %r3; add.u32 %r2, %r2, %r0; st.global.u32 [%rd0], %r2;
    ret;
})";

/// Two launches of 24 threads, of which the second starts 8 words further on.
Workload adding_workload(const std::vector<uint32_t>& words, uint32_t step) {
    Workload workload{Code::of_ptx(adding_ptx)};
    workload.add({"the words", Buffer::Kind::copied, words.size() * 4, words.data()});
    for (const uint64_t offset : {0U, 32U}) {
        workload.launches.push_back({"add",
                                     {1, 3, 1},
                                     {4, 1, 2},
                                     {Value::of(offset, {{0, 0}})},
                                     {{"step", Value::of(step)}}});
    }
    return workload;
}

class Executors : public OnExecutor {};

TEST_P(Executors, RunLaunchesInOrderOnTheirOwnCopy) {
    const std::vector<uint32_t> words(32, 1000);
    const auto run = executor().run(adding_workload(words, 100));
    EXPECT_FALSE(run->stop);
    EXPECT_EQ(run->values<uint32_t>(0, 7, 2), (std::vector<uint32_t>{1107, 1208}));
    EXPECT_EQ(run->values<uint32_t>(0, 31, 1)[0], 1123U);
    EXPECT_EQ(words[7], 1000U);
}

TEST_P(Executors, KeepRunsOfSeveralThreadsApart) {
    const std::vector<uint32_t> words(32);
    const auto count_right = [&](uint32_t step) {
        int right = 0;
        for (int i = 0; i < 50; ++i) {
            right += executor().run(adding_workload(words, step))->values<uint32_t>(0, 8, 1)[0] ==
                     2 * step + 8;
        }
        return right;
    };
    std::future<int> other = std::async(std::launch::async, count_right, 7);
    EXPECT_EQ(count_right(500), 50);
    EXPECT_EQ(other.get(), 50);
}

TEST_P(Executors, FindRunsAndDifferencesWhereTheBuffersLie) {
    // Four records, or eight elements of a float and an integer.
    const uint32_t nan = 0x7fc00000, other_nan = 0xffffffff;
    const std::vector<uint32_t> first{nan, 1, 0, nan, nan, 1, 0, nan, 0, 0, 0, 0, 5, 0, 0, 0};
    std::vector<uint32_t> second = first;
    second[0] = second[3] = other_nan;
    second[8] = 0x80000000;
    const auto holding = [&](const std::vector<uint32_t>& words) {
        return executor().run({Code::of_ptx(adding_ptx), {Buffer::input("words", words)}});
    };
    const auto run = holding(first);
    EXPECT_EQ(run->count_differing(*holding(second), {0, {2, 0b01}}, 8), 2U);
    const RecordRuns runs = run->runs_of(0, 4);
    EXPECT_EQ(runs.starts, (std::vector<uint32_t>{0, 2, 3}));
    EXPECT_EQ(runs.records.at(2).reached[0], 5);
}

TEST_P(Executors, FailOnceTheWorkIsAbandoned) {
    std::stop_source stop;
    stop.request_stop();
    const std::vector<uint32_t> words(32);
    EXPECT_CONTAINS(error_of([&] { executor().run(adding_workload(words, 1), stop.get_token()); }),
                    "abandoned");
}

NANCAST_ON_EXECUTORS(Executors);

TEST(Workloads, NumberTheirThreadsThroughTheLaunches) {
    const Workload workload = adding_workload({}, 0);
    EXPECT_EQ(workload.thread_count(), 48U);
    const Thread thread = workload.numbered_thread(24 + 2 * 8 + 4 + 3);
    EXPECT_EQ(std::tuple(thread.launch, thread.id.block.y, thread.id.thread.z, thread.id.thread.x),
              std::tuple(1U, 2U, 1U, 3U));
    EXPECT_EQ(workload.thread_number(thread), 47U);
}

}  // namespace
}  // namespace nancast::test
