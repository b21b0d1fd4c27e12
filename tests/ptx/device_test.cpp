// The emulator device, as its users meet it.
#include <gtest/gtest.h>

#include "ptx/observer.h"
#include "support/devices.h"
#include "support/files.h"

namespace nancast::test {
namespace {

constexpr const char* stopping_kernel = R"(#include <nancast/kernel.h>
#include <cassert>
#include <cstdio>
__constant__ float table[4] = {1, 2, 3, 4};
__device__ int calls;
__device__ float look_up(int i) { return table[i]; }
__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene) {
    const int mode = s.pixel.x == 5 && s.pixel.y == 6 ? int(scene.param(0)) : 0;
    float x = look_up(mode == 1 ? 3 + mode * s.pixel.x : 0);
    assert(mode != 2);
    if (mode == 3) while (x != scene.param(1)) x = x * 0.5f + 1;
    if (mode == 4) x += ++calls;
    if (mode == 5) printf("%d|%5.2f|%-4s|%llx|%c|%*u|100%%\n", -s.pixel.x, x, "ab", 1ull << 40, 'z', 3, 7u);
    return nancast::Vec3{x, x, x};
})";

class EmulatorDevice : public OnDevice {
protected:
    static Job stopping_job(float mode, const char* preset = "default") {
        Request request;
        request.size = Size{11, 9};
        request.params = {{0, mode}};
        request.variant = parse_variant(preset);
        Job job = job_for(request);
        job.kernel =
            std::make_shared<UserKernel>(UserKernel{"mine.cu", stopping_kernel, false, {}, {}});
        return job;
    }

    static std::string stop_message(const Job& job) {
        return error_of([&] { device().render(job); });
    }
};

TEST_P(EmulatorDevice, StopsWithTheUsersLineAndThePixel) {
    for (const char* preset : {"default", "debug"}) {
        EXPECT_CONTAINS(stop_message(stopping_job(1, preset)),
                        "mine.cu:6: a 4-byte read is out of bounds, at byte 32 of table (16 "
                        "bytes), at pixel 5,6\n  called from mine.cu:9");
        EXPECT_CONTAINS(stop_message(stopping_job(2, preset)),
                        "mine.cu:10: the assertion `mode != 2` failed, at pixel 5,6");
        Job job = stopping_job(3, preset);
        job.timeout = 0.3;
        EXPECT_CONTAINS(stop_message(job),
                        "mine.cu:11: the kernel was still running after 0.3 s, at pixel 5,6");
        EXPECT_EQ(stop_message(stopping_job(0, preset)), "");
    }
    EXPECT_CONTAINS(stop_message(stopping_job(3)), "mine.cu:11: a loop hasn't ended");
}

TEST_P(EmulatorDevice, EachFrameStartsWithFreshVariables) {
    const Job job = stopping_job(4);
    EXPECT_EQ(device().render(job).pixels.at(5, 6).color.x, 2);
    EXPECT_EQ(device().render(job).pixels.at(5, 6).color.x, 2);
}

TEST_P(EmulatorDevice, ATracedThreadPrints) {
    struct Printed : ptx::Observer, ptx::BlockObserver {
        Observer* observer_of(uint32_t) override { return this; }
        void print(std::string_view piece) override { text += piece; }
        std::string text;
    } printed;
    Job job = stopping_job(5);
    job.part = Region{5, 6, 1, 1};
    Workload workload = host_workload(job);
    workload.launches[0].variables.push_back({printing_variable_name, Value::of(1)});
    ASSERT_FALSE(trace(workload, {}, printed)->stop);
    EXPECT_EQ(printed.text, "-5| 1.00|ab  |10000000000|z|  7|100%\n");
}

NANCAST_ON_THESE_DEVICES(EmulatorDevice, DeviceKind::emulator);

}  // namespace
}  // namespace nancast::test
