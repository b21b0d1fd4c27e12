// The -G pass of a slow kernel on the GPU.
#include "diagnose/watch/passes.h"

#include "explain/explaining.h"

namespace nancast::test {
namespace {

/// Runs bands of a 1024 x 1000 part. A row takes 1 ms, and a band records its first row's number.
struct TimedBands : BandedRecords {
    TimedBands(double seconds, double untouched_milliseconds, bool keeps_threads) {
        const BandPlan plan{{0, 10, 1024, 1000}, seconds, untouched_milliseconds, keeps_threads};
        static_cast<BandedRecords&>(*this) = run_in_bands(plan, [&](Rect band, double timeout) {
            heights.push_back(band.height);
            timeouts.push_back(timeout);
            return PassRecords{{{0}, {{{static_cast<uint16_t>(band.y)}, {}}}}, double(band.height)};
        });
    }

    std::vector<int> heights;
    std::vector<double> timeouts;
};

TEST(Bands, AreOneForAQuickKernelOrOneThatReadsItsThread) {
    const TimedBands quick(10, 1, false), threaded(10, 500, true);
    EXPECT_EQ(std::tuple(quick.rows, threaded.rows), std::tuple(1000, 1000));
    EXPECT_EQ(quick.timeouts, std::vector{10.0});
    EXPECT_EQ(threaded.timeouts, std::vector{50.0});
}

TEST(Bands, JoinUpAndStopAtTheTimeout) {
    const TimedBands whole(10, 5, false), cut(0.5, 5, false);
    EXPECT_EQ(whole.runs.starts, (std::vector<U32>{0, 400 * 1024, 800 * 1024}));
    EXPECT_EQ(whole.runs.records.at(2).reached[0], 810);
    EXPECT_EQ(whole.heights.back(), 200);
    EXPECT_EQ(cut.rows, 800);
    EXPECT_EQ(cut.runs.starts, whole.runs.starts);
    EXPECT_EQ(cut.runs.records.at(2).reached[0], 0);
}

class SlowKernel : public Explaining {};

TEST_P(SlowKernel, HasEachUnwrittenValueCounted) {
    Job job = wall_job(std::string(shade) +
                       "float x = s.hit.t, a[2];\n"
                       "for (int i = 0; i < 200000; ++i) x = x * 0.5f + 1;\n"
                       "a[0] = x;\n"
                       "return {a[s.pixel.y % 100 == 99] * 2, 0, 0};\n}\n");
    job.size = {1024, 1024};
    job.timeout = 60;
    EXPECT_EQ(explain_frame(device(), job).counts.uninitialised, 10 * 1024U);
}

NANCAST_ON_THESE_DEVICES(SlowKernel, DeviceKind::gpu);

}  // namespace
}  // namespace nancast::test
