#include "golden/run.h"

#include <algorithm>
#include <mutex>
#include <thread>

#include "base/inputs.h"
#include "base/stopwatch.h"
#include "base/version.h"
#include "cuda/nvrtc.h"
#include "golden/isolation.h"
#include "golden/judge.h"
#include "golden/nudge.h"
#include "golden/program_trial.h"
#include "image/png.h"
#include "raycast/code/kernel_code.h"
#include "raycast/request/options.h"
#include "raycast/request/workspace.h"
#include "raydebug/frames.h"

namespace nancast {
namespace {

std::string toolchain_of(const Device& device, const Job& job) {
    std::string own = fmt::format("nancast {}", version());
    if (device.kind() == DeviceKind::cpu) return own;
    return fmt::format("{}, NVRTC {}, {}", own, cuda::nvrtc_version(), job.arch);
}

bool was_made_without_textures(const Path& golden) {
    try {
        return !decode_golden(read_file(golden), golden.native()).made_with.contains(textures_key);
    } catch (const Error&) {
        // The verdict tells what is wrong with the file.
        return false;
    }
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

/// Renders and judges tests, from many threads at once. They share meshes, trees and kernels, and
/// take turns at the device; reading, compiling, decoding and comparing go on beside it.
class CaseRunner {
public:
    CaseRunner(const DeviceFactory& factory, Path golden_folder, RunOptions options)
        : workspace_(factory),
          golden_folder_(std::move(golden_folder)),
          options_(std::move(options)) {}

    /// An error becomes a `broken` result. After one with `device_lost`, no other call returns.
    TestResult run(const TestCase& test) {
        const Stopwatch stopwatch;
        TestResult result;
        try {
            test.is_program() ? run_and_judge(test, result) : render_and_judge(test, result);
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

private:
    template <class Action>
    auto with_device(const Action& action) {
        std::unique_lock turn(device_turn_);
        try {
            return action();
        } catch (const Error& error) {
            // Keeps the lock for good, so that no other test is blamed for this one's fault.
            if (error.kind() == ErrorKind::device_lost) turn.release();
            throw;
        }
    }

    static void skip_on_cpu(TestResult& result) {
        result.verdict = Verdict::skipped;
        result.reasons.emplace_back("it needs the gpu or the emulator");
    }

    void hold_to_golden(const TestCase& test, DeviceKind device, const Snapshot& actual,
                        const Nudger& nudger, TestResult& result) const {
        result.golden_file = golden_folder_ / test.golden_name(device);
        judge(test, actual, nudger, options_.update, result);
        if (options_.thumbnails && result.actual_png.empty()) {
            result.thumbnail_png = thumbnail_of(actual.colors);
        }
    }

    void run_and_judge(const TestCase& test, TestResult& result) {
        if (options_.device == DeviceKind::cpu) {
            skip_on_cpu(result);
            return;
        }
        ProgramTrial trial(test, options_.device, result);
        const std::optional<Snapshot> actual = with_device([&] { return trial.run(); });
        // A program's rays can't be moved, so no pixel is excused for crossing an edge.
        if (actual) hold_to_golden(test, trial.device(), *actual, Nudger{}, result);
        if (result.verdict == Verdict::passed) result.explanation.clear();
    }

    void render_and_judge(const TestCase& test, TestResult& result) {
        Request request = test.request;
        if (options_.device) request.device = options_.device;
        Job job = workspace_.job_for(request);

        result.device_missing = true;
        Device& device = workspace_.device_for(request, job);
        for (const std::string& note : job.notes) result.notes.push_back("note: " + note);
        const auto has_textures = [&] { return !job.model->mesh().textures.faces.empty(); };
        if (has_textures() && !options_.update &&
            was_made_without_textures(golden_folder_ / test.golden_name(device.kind()))) {
            request.textures = false;
            job.model = workspace_.job_for(request).model;
            result.notes.emplace_back(
                "note: the golden was made without the mesh's textures, so they are left out; "
                "--update would take them in");
        }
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
                skip_on_cpu(result);
                return;
            }
            // Another test's fault shows here too. If this one is to blame, it fails again in its
            // turn.
            if (error.kind() == ErrorKind::input) throw;
        }
        const WatchedFrame watched =
            with_device([&] { return render_checked(device, job, watch); });
        const Frame& frame = watched.frame;
        for (const Finding& finding : watched.findings) {
            if ((test.request.fail_on.value_or(0) & flag::precision) != 0 &&
                is_of_precision(finding.cause))
                result.reasons.push_back(headline(finding));
        }

        if (job.kernel) {
            const auto compiled = compile_kernel(job, Entry::plain, Stage::ptx);
            for (const Diagnostic& warning : compiled->warnings)
                result.notes.push_back(warning.text());
        }

        const Look look{job.show, request.highlight};
        const Nudger nudger = make_nudger(job, frame, [&](const Job& moved) {
            const auto render = [&] { return render_checked(device, moved, {.unwritten = false}); };
            return take_snapshot(with_device(render).frame, look);
        });
        Snapshot actual = take_snapshot(frame, look);
        actual.made_with = {{"options", test.options},
                            {"device", fmt::format("{} ({})", result.device, device.description())},
                            {"toolchain", toolchain}};
        if (has_textures()) actual.made_with[textures_key] = "drawn";
        if (job.kernel &&
            compile_kernel(job, Entry::plain, Stage::ptx)->source.compiler == Compiler::nvcc)
            actual.made_with["toolchain"] += ", the kernel by nvcc";
        if (frame.variant != job.variant) result.ran = variant_name(frame.variant);
        result.counts = frame.counts;
        hold_to_golden(test, device.kind(), actual, nudger, result);

        if (result.verdict == Verdict::failed) explain(test, device, job, actual, result);
    }

    void explain(const TestCase& test, Device& device, const Job& job, const Snapshot& picture,
                 TestResult& result) {
        const auto [x, y] = result.worst;
        const bool worst_is_nan = x >= 0 && picture.kinds.at(x, y) >= PixelKind::nan;
        const U32 forbidden =
            watched_failures(test) | (test.expect_nan ? 0 : flag::nan | flag::inf);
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

    Workspace workspace_;
    Path golden_folder_;
    RunOptions options_;
    std::mutex device_turn_;
};

/// About 2 GB of frames.
constexpr size_t most_pixels_under_way = 60'000'000;

size_t tests_at_once(const Suite& suite) {
    size_t largest = 1;
    for (const TestCase& test : suite.cases) {
        largest = std::max(largest, test.request.size.value_or(Job().size).area());
    }
    // Not `thread_count`: the parent must not start the thread pool before it forks.
    const size_t cores = std::max(2U, std::thread::hardware_concurrency());
    return std::clamp<size_t>(most_pixels_under_way / largest, 1, std::min<size_t>(cores, 32));
}

/// With no image, removes the one that an earlier run left. Returns the path, if it has an image.
std::string replace_image(const Path& file, const std::string& png) {
    if (png.empty()) {
        std::error_code ignored;
        std::filesystem::remove(file, ignored);
        return "";
    }
    make_folder(file.parent_path());
    write_file(file, png);
    return file;
}

void store_images(const TestCase& test, const Path& folder, TestResult& result) {
    const auto store = [&](const char* suffix, const std::string& png) {
        const bool wanted = result.verdict == Verdict::failed;
        const Path file = folder / (test.file_stem() + suffix);
        require_not_input(file);
        return replace_image(file, wanted ? png : "");
    };
    try {
        if (result.update != GoldenUpdate::none) {
            require_not_input(result.golden_file, ".png");
            replace_image(result.golden_file, result.actual_png);
        }
    } catch (const Error& error) {
        result.mark_broken(error.what());
    }
    try {
        result.actual_file = store(".actual.png", result.actual_png);
        result.difference_file = store(".diff.png", result.difference_png);
    } catch (const Error& error) {
        result.reasons.emplace_back(error.what());
    }
}

}  // namespace

SuiteRun run_suite(const Suite& suite, const RunOptions& options, const DeviceFactory& factory,
                   const ResultListener& listener) {
    const Stopwatch stopwatch;
    SuiteRun run{suite.file, suite.cases, {}};
    if (options.update) remove_unfinished_files(suite.golden_folder());
    // Stays untouched here, so that each child starts with a fresh copy.
    CaseRunner runner(factory, suite.golden_folder(), options);
    const auto run_case = [&](size_t index) { return runner.run(suite.cases[index]); };
    // A child can end with no chance to remove a program's executable and captures.
    std::optional<TemporaryFolder> scratch;
    if (std::ranges::any_of(suite.cases, &TestCase::is_program)) scratch.emplace();
    run_isolated(suite.cases.size(), tests_at_once(suite), scratch ? scratch->path() : Path(),
                 run_case, [&](size_t index, TestResult result) {
                     store_images(suite.cases[index], options.output_folder, result);
                     listener(suite.cases[index], result);
                     run.results.push_back(std::move(result));
                 });
    run.milliseconds = stopwatch.milliseconds();
    return run;
}

}  // namespace nancast
