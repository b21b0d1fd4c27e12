#include "golden/case_runner.h"

#include <algorithm>

#include "base/stopwatch.h"
#include "base/version.h"
#include "cuda/nvrtc.h"
#include "golden/judge.h"
#include "golden/nudge.h"
#include "image/png.h"
#include "raycast/code/kernel_code.h"
#include "raycast/request/options.h"
#include "raydebug/frames.h"

namespace nancast {
namespace {

std::string toolchain_of(const Device& device, const Job& job) {
    std::string own = fmt::format("nancast {}", version());
    if (device.kind() == DeviceKind::cpu) return own;
    return fmt::format("{}, NVRTC {}, {}", own, cuda::nvrtc_version(), job.arch);
}

std::string thumbnail_of(const Image<Rgb8>& image) {
    const Size size = image.size;
    const int step = 1 + std::max((size.width - 1) / 200, (size.height - 1) / 150);
    Image<Rgb8> small({(size.width + step - 1) / step, (size.height + step - 1) / step});
    for (int y = 0; y < small.size.height; ++y) {
        for (int x = 0; x < small.size.width; ++x) small.at(x, y) = image.at(x * step, y * step);
    }
    return encode_png(small);
}

}  // namespace

template <class Action>
auto CaseRunner::with_device(const Action& action) {
    std::unique_lock turn(device_turn_);
    try {
        return action();
    } catch (const Error& error) {
        // Keeps the lock for good, so that no other test is blamed for this one's fault.
        if (error.kind() == ErrorKind::device_lost) turn.release();
        throw;
    }
}

TestResult CaseRunner::run(const TestCase& test) {
    const Stopwatch stopwatch;
    TestResult result;
    try {
        render_and_judge(test, result);
    } catch (const Error& error) {
        result.mark_broken(error.what());
        result.device_lost = error.kind() == ErrorKind::device_lost;
    } catch (const std::bad_alloc&) {
        result.mark_broken("out of memory");
    } catch (const std::exception& error) {
        result.mark_broken(error.what());
    }
    result.milliseconds = stopwatch.milliseconds();
    return result;
}

void CaseRunner::render_and_judge(const TestCase& test, TestResult& result) {
    Request request = test.request;
    if (options_.device) request.device = options_.device;
    Job job = workspace_.job_for(request);

    result.device_missing = true;
    Device& device = workspace_.device_for(request, job);
    for (const std::string& note : job.notes) result.notes.push_back("note: " + note);
    result.device = device_name(device.kind());
    const std::string toolchain = toolchain_of(device, job);
    result.device_missing = false;

    const WatchOptions watch{.unwritten = (watched_failures(test) & flag::uninitialised) != 0};
    try {
        // The cpu device refuses what it can't run before anything is compiled for it.
        if (device.kind() == DeviceKind::cpu) device.prepare(job);
        prepare_watch(device, job, watch);
    } catch (const Error& error) {
        if (options_.device == DeviceKind::cpu) {
            result.verdict = Verdict::skipped;
            result.reasons.emplace_back("it needs the gpu or the emulator");
            return;
        }
        // Another test's fault shows here too. If this one is to blame, it fails again in its turn.
        if (error.kind() == ErrorKind::input) throw;
    }
    const Frame frame = with_device([&] { return render_checked(device, job, watch).frame; });

    if (job.kernel) {
        const auto compiled = compile_kernel(job, Entry::plain, Stage::ptx);
        for (const Diagnostic& warning : compiled->warnings) result.notes.push_back(warning.text());
    }

    const Look look{job.show, request.highlight};
    const auto nudged = [&](double dx, double dy) -> std::optional<Snapshot> {
        const std::optional<Job> moved = nudged_job(job, dx, dy);
        if (!moved) return std::nullopt;
        const auto render = [&] { return render_checked(device, *moved, {.unwritten = false}); };
        return take_snapshot(with_device(render).frame.pixels, look);
    };
    Rendering actual{take_snapshot(frame.pixels, look), frame.counts, nudged};
    actual.picture.made_with = {
        {"options", test.options},
        {"device", fmt::format("{} ({})", result.device, device.description())},
        {"toolchain", toolchain}};
    if (frame.variant != job.variant) result.ran = variant_name(frame.variant);
    judge(test, actual, golden_folder_ / test.golden_name(device.kind()), options_.update, result);
    if (options_.thumbnails && result.actual_png.empty()) {
        result.thumbnail_png = thumbnail_of(actual.picture.colors);
    }

    if (result.verdict != Verdict::failed) return;
    const auto [x, y] = result.worst;
    explain(test, device, job, x >= 0 && actual.picture.kinds.at(x, y) >= PixelKind::nan, result);
}

void CaseRunner::explain(const TestCase& test, Device& device, const Job& job, bool worst_is_nan,
                         TestResult& result) {
    const U32 forbidden = watched_failures(test) | (test.expect_nan ? 0 : flag::nan | flag::inf);
    const bool whole_frame = (flags_of(result.counts) & forbidden) != 0;
    if (!whole_frame && !worst_is_nan) return;
    try {
        // Among NaNs that are expected, only the new one is of interest.
        Explanation explanation = with_device([&] {
            return whole_frame ? explain_frame(device, job)
                               : explain_pixel(device, job, result.worst);
        });
        explanation.story.reset();
        result.explanation = explanation_text(explanation);
    } catch (const Error& error) {
        result.device_lost = error.kind() == ErrorKind::device_lost;
        result.explanation = fmt::format("There is no explanation: {}", error.what());
    }
}

}  // namespace nancast
