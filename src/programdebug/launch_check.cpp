#include "programdebug/launch_check.h"

#include <algorithm>

#include "base/error.h"
#include "diagnose/causes/causes.h"

namespace nancast::program {
namespace {

/// For one warp of a launch that is known to end. Replaying more would take minutes.
constexpr uint64_t longest_warp = 1 << 25;
/// For one of a launch that did not end.
constexpr uint64_t endless_warp = 1 << 28;
constexpr uint64_t most_sampled_blocks = 1024;
constexpr double seconds_to_find_a_fault = 60;

/// The corners of the grid, where most overruns are, and then blocks from all over it.
void add_sample(std::set<uint64_t>& blocks, ptx::Dim3 grid, uint64_t count) {
    const uint64_t total = volume(grid);
    const uint64_t corners[] = {total - 1, 0, total / 2 + grid.x / 2, grid.x - 1, total - grid.x};
    for (uint64_t i = 0; i < std::min<uint64_t>(count, std::size(corners)); ++i)
        blocks.insert(corners[i] % total);
    const uint64_t rest =
        count >= total ? total : count - std::min<uint64_t>(count, std::size(corners));
    for (uint64_t i = 0; i < rest; ++i) blocks.insert((2 * i + 1) * total / (2 * rest));
}

}  // namespace

ptx::Record record_of(const SavedCapture& capture, uint32_t thread) {
    const auto flagged = capture.view<FlaggedThread>(capture.flagged);
    const auto found = std::ranges::lower_bound(flagged, thread, {}, &FlaggedThread::number);
    return found != flagged.end() && found->number == thread ? found->record : ptx::Record{};
}

LaunchCheck::LaunchCheck(std::shared_ptr<CaptureSubject> checked, const std::set<uint32_t>& threads,
                         uint64_t step_budget)
    : subject(std::move(checked)) {
    const bool has_finished = capture_.end == Capture::End::finished;
    const bool checks_all = step_budget == UINT64_MAX;
    subject->step_limit = checks_all     ? subject->step_limit
                          : has_finished ? longest_warp
                                         : endless_warp;
    std::set<uint64_t> blocks(capture_.stopped_blocks.begin(), capture_.stopped_blocks.end());
    for (const uint32_t thread : threads) blocks.insert(thread / volume(capture_.block));

    if (capture_.end == Capture::End::faulted && blocks.empty()) {
        // A GPU doesn't say where a fault was.
        scope_.timeout = seconds_to_find_a_fault;
        run({});
        scope_.timeout.reset();
    } else if (checks_all) {
        run({});
    } else {
        add_sample(blocks, capture_.grid, step_budget > 0 ? 3 : 0);
        run(blocks);
        const uint64_t affordable = step_budget / (run_->steps / blocks.size() + 1);
        const size_t count = blocks.size();
        add_sample(blocks, capture_.grid, std::min(affordable, most_sampled_blocks));
        if (!run_->stop && blocks.size() > count) run(blocks);
    }
    if (run_->stop) obstacle = obstacle_in(*run_->stop);
    if (!obstacle.empty()) return;
    // A block that waits for another would never end in a replay, where it runs alone.
    if (!run_->stop) subject->step_limit = std::min(subject->step_limit, 8 * run_->steps + 100'000);
    replayer_.emplace(*subject, scope_, Untouched{emulator(), *run_});
}

void LaunchCheck::run(const std::set<uint64_t>& blocks) {
    subject->blocks.assign(blocks.begin(), blocks.end());
    run_ = emulator().run(untouched_workload(*subject, scope_, emulator()));
}

/// A stop is a finding only if the device can have had it too.
std::string LaunchCheck::obstacle_in(const ptx::Stop& stop) const {
    using Kind = ptx::Stop::Kind;
    const bool has_finished = capture_.end == Capture::End::finished;
    if (stop.kind == Kind::unsupported) return stop.message;
    if (stop.kind == Kind::timeout) return "the emulator took too long over it";
    if (stop.kind == Kind::endless_loop) {
        const bool was_interrupted = subject->run.end.kind == ChildEnd::Kind::interrupted;
        if (!has_finished && !was_interrupted) return "";
        const std::string story =
            describe_stop(*untouched_workload(*subject, scope_, emulator()).code, stop, "");
        return fmt::format("a block is slow, never ends or waits for another ({})",
                           story.substr(0, story.find(", at \n")));
    }
    // A GPU lets an access a little outside a buffer pass.
    if (!has_finished || (stop.kind == Kind::out_of_bounds && !stop.is_wild)) return "";
    return fmt::format("it ended well on the device, but in the emulator {}", stop.message);
}

bool LaunchCheck::has_run(uint32_t thread) const {
    const std::vector<uint64_t>& blocks = subject->blocks;
    return obstacle.empty() && !run_->stop &&
           (blocks.empty() || std::ranges::binary_search(blocks, thread / volume(capture_.block)));
}

uint64_t LaunchCheck::block_count() const {
    return subject->blocks.empty() ? volume(capture_.grid) : subject->blocks.size();
}

Survey LaunchCheck::survey(std::optional<ElementRange> only) {
    Survey found;
    if (!replayer_) return found;
    if (const std::optional<StoppedLaunch>& stop = run_->stop) {
        const auto element = static_cast<uint32_t>(subject->element_of(scope_, {0, stop->thread}));
        found.findings = {stop_finding(*replayer_, *stop, element)};
        found.stretches = {{{element, element + 1}, false, false, {0}}};
        if (capture_.end == Capture::End::finished) {
            found.findings[0].notes.back() =
                "The GPU let this pass, since it guards only whole pages. The emulator stopped "
                "there, so other threads may have it too.";
        }
        return found;
    }
    found = nancast::survey(*replayer_, {}, {.tolerance = subject->run.program.tolerance}, only);
    if (!subject->has_results) return found;
    faithful = replayer_->faithful;
    unfaithful = replayer_->unfaithful;
    return unfaithful == 0 ? found : survey_without_results(found, only);
}

/// A thread's results may depend on the order of atomics, on the clock or on a race, and then no
/// replay gives the device's. What the device's watch saw in the same thread still stands.
Survey LaunchCheck::survey_without_results(const Survey& first, std::optional<ElementRange> only) {
    subject->has_results = false;
    replayer_.emplace(*subject, scope_, Untouched{emulator(), *run_});
    Survey found =
        nancast::survey(*replayer_, {}, {.tolerance = subject->run.program.tolerance}, only);
    std::vector<bool> needs_device(found.findings.size());
    for (size_t i = 0; i < found.findings.size(); ++i) {
        Finding& finding = found.findings[i];
        const auto is_same = [&](const Finding& other) { return is_same_fault(finding, other); };
        if (const auto known = std::ranges::find_if(first.findings, is_same);
            known != first.findings.end() && known->cause != Cause::unexplained) {
            finding = *known;
            continue;
        }
        needs_device[i] = true;
        finding.inferred = true;
        finding.notes.emplace_back(
            "The replay stored other bits than the device, as happens with atomics, clocks and "
            "races, so these are the emulator's own values. The device's watch flagged such "
            "threads too.");
    }
    for (const Survey::Stretch& stretch : std::exchange(found.stretches, {})) {
        for (uint32_t thread = stretch.elements.begin; thread < stretch.elements.end; ++thread) {
            Survey::Stretch own = stretch;
            own.elements = {thread, thread + 1};
            if (record_of(capture_, thread) == ptx::Record{})
                std::erase_if(own.findings, [&](size_t i) { return needs_device[i]; });
            if (!own.findings.empty()) found.stretches.push_back(std::move(own));
        }
    }
    return found;
}

}  // namespace nancast::program
