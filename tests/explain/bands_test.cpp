// The -G pass of a slow kernel on the GPU.
#include "diagnose/survey/bands.h"

#include "base/error.h"
#include "explain/explaining.h"

namespace nancast::test {
namespace {

/// Takes 1 ms for a row, and records the number of the band's first row.
class RowClock : public WatchingDevice {
public:
    FrameSummary render_untouched(const Job&) override { return {}; }
    PixelOutput untouched_pixel(size_t) const override { return {}; }
    void prepare_patched(const PatchedKernel&) override {}
    PatchedFrame render_patched(const Job& job, const PatchedKernel&, bool) override {
        bands.push_back(job);
        const Region region = job.region();
        return {{0},
                {WatchRecord{{static_cast<unsigned short>(region.y)}, {}}},
                0,
                double(region.height)};
    }

    std::vector<Job> bands;
};

Job tall_job() {
    Job job;
    job.size = {1024, 2000};
    job.part = Region{0, 10, 1024, 1000};
    return job;
}

TEST(Bands, AreOneForAQuickKernelOrOneThatReadsItsThread) {
    RowClock gpu;
    EXPECT_EQ(render_in_bands(gpu, tall_job(), {}, 1, false, {}).rows, 1000);
    EXPECT_EQ(render_in_bands(gpu, tall_job(), {}, 500, true, {}).rows, 1000);
    ASSERT_EQ(gpu.bands.size(), 2U);
    EXPECT_EQ(gpu.bands[0].timeout, 10);
    EXPECT_EQ(gpu.bands[1].timeout, 50);
}

TEST(Bands, JoinUpAndStopAtTheTimeout) {
    RowClock gpu;
    Job job = tall_job();
    const BandedFrame whole = render_in_bands(gpu, job, {}, 5, false, {});
    EXPECT_EQ(whole.starts, (std::vector<U32>{0, 400 * 1024, 800 * 1024}));
    EXPECT_EQ(whole.records.at(2).reached[0], 810);
    EXPECT_EQ(gpu.bands.back().region().height, 200);

    job.timeout = 0.5;
    const BandedFrame cut = render_in_bands(gpu, job, {}, 5, false, {});
    EXPECT_EQ(cut.rows, 800);
    EXPECT_EQ(cut.starts, whole.starts);
    EXPECT_EQ(cut.records.at(2).reached[0], 0);
}

TEST(Bands, EndWhenAbandoned) {
    RowClock gpu;
    std::stop_source stop;
    stop.request_stop();
    EXPECT_THROW(render_in_bands(gpu, tall_job(), {}, 5, false, stop.get_token()), Error);
    EXPECT_TRUE(gpu.bands.empty());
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
