#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/error.h"
#include "base/parallel.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "ptx/emulator/block.h"
#include "ptx/emulator/tracer.h"

namespace nancast::ptx {
namespace {

constexpr uint32_t steps_between_checks = 1 << 14;
constexpr uint32_t steps_to_find_loop = 1 << 17;

/// The rank of the loop that the warp's next operation goes round again; 0 if none.
uint32_t repeated_rank(const Warp& warp) {
    const Operation& branch = *warp.next();
    if (branch.run != Warp::run_branch) return 0;
    const uint32_t taking = warp.lanes_where(branch.guard);
    if (taking != 0 && branch.taken.repeats) return branch.taken.rank;
    return taking != warp.active() && branch.onward.repeats ? branch.onward.rank : 0;
}

/// Runs on for a while, to stop at the outermost loop that still turns and not somewhere in it.
template <class Step>
[[noreturn]] void stop_in_loop(Warp& warp, Stop::Kind kind, const std::string& message, Step step) {
    Stop stop = warp.stop_at(kind, *warp.next(), warp.first_active(), message);
    std::pair<size_t, uint32_t> outermost{0, 0};
    for (uint32_t i = 0; i < steps_to_find_loop && step(); ++i) {
        const std::pair loop{SIZE_MAX - warp.call_depth(), repeated_rank(warp)};
        if (loop.second == 0 || loop <= outermost) continue;
        outermost = loop;
        stop = warp.stop_at(kind, *warp.next(), warp.first_active(), message);
    }
    throw Stop(std::move(stop));
}

/// `step` runs one operation, and says whether the warp can go on.
template <class Step>
void enforce_limits(Warp& warp, const Stopwatch& clock, Step step) {
    const Launch& launch = warp.block().launch;
    if (!warp.next()) return;
    if (launch.abandon.stop_requested())
        warp.stop(Stop::Kind::timeout, *warp.next(), warp.first_active(),
                  "the launch was abandoned");
    if (warp.steps_taken() > launch.step_limit) {
        stop_in_loop(warp, Stop::Kind::endless_loop,
                     fmt::format("a loop hasn't ended after {} instructions",
                                 with_commas(launch.step_limit)),
                     step);
    }
    if (launch.timeout_seconds > 0 && clock.milliseconds() > 1000 * launch.timeout_seconds) {
        stop_in_loop(warp, Stop::Kind::timeout,
                     fmt::format("the kernel was still running after {} s", launch.timeout_seconds),
                     step);
    }
}

uint64_t block_count(const Launch& launch) {
    return launch.blocks.empty() ? volume(launch.grid) : launch.blocks.size();
}

/// Passes on what blocks print, in the order of the blocks.
class OrderedPrinter {
public:
    explicit OrderedPrinter(const Launch& launch) : launch_(launch) {}

    /// Takes the text, and leaves it empty. Later blocks wait for one that hasn't ended well.
    void add(uint64_t block, std::string& text, bool has_ended) {
        if (!launch_.print || (text.empty() && !has_ended)) return;
        const std::lock_guard lock(mutex_);
        waiting_[block].text += std::exchange(text, {});
        waiting_[block].has_ended = has_ended;
        while (!waiting_.empty() && waiting_.begin()->first == current_) {
            const Output output = std::move(waiting_.extract(current_).mapped());
            if (!output.text.empty()) launch_.print(output.text);
            if (output.has_ended) ++current_;
        }
    }

private:
    struct Output {
        std::string text;
        bool has_ended = false;
    };

    const Launch& launch_;
    std::mutex mutex_;
    uint64_t current_ = 0;  ///< The first block that hasn't ended well.
    std::map<uint64_t, Output> waiting_;
};

/// Hands out a grid's blocks, in order, to the threads that call `work`.
class GridRun {
public:
    explicit GridRun(const LaunchState& state) : state_(state), end_(block_count(launch_)) {}

    void work() {
        BlockRunner runner(state_, nullptr);
        for (uint64_t index = next_++; index < end_; index = next_++) {
            const uint64_t number = launch_.blocks.empty() ? index : launch_.blocks[index];
            uint64_t steps = 0;
            try {
                const auto turn = [&](Warp& warp) { return take_turn(warp, index, steps); };
                if (!runner.run(spatial_index(number, launch_.grid), std::cref(turn))) return;
            } catch (Stop& stop) {
                printer_.add(index, runner.printed(), false);
                return record(std::move(stop), index);
            }
            printer_.add(index, runner.printed(), true);
            if (launch_.block_done) launch_.block_done(steps);
        }
    }

    std::optional<Stop> take_stop() { return std::move(stop_); }

private:
    /// Adds to `steps`. False if an earlier block has faulted meanwhile.
    bool take_turn(Warp& warp, uint64_t block, uint64_t& steps) {
        const uint64_t before = warp.steps_taken();
        do {
            if (block >= end_) return false;
            printer_.add(block, warp.block().printed, false);
            enforce_limits(warp, clock_, [&] { return warp.advance(1); });
        } while (warp.advance(steps_between_checks));
        steps += warp.steps_taken() - before;
        return true;
    }

    void record(Stop stop, uint64_t block) {
        const std::lock_guard lock(mutex_);
        if (block >= end_) return;
        end_ = block;
        stop_ = std::move(stop);
    }

    const LaunchState& state_;
    const Launch& launch_ = state_.launch;
    OrderedPrinter printer_{launch_};
    std::atomic<uint64_t> next_ = 0;
    std::atomic<uint64_t> end_;
    Stopwatch clock_;
    std::mutex mutex_;
    std::optional<Stop> stop_;
};

}  // namespace

struct Program::State {
    /// A library's module has hundreds of kernels, so each is decoded at its first launch.
    const Executable& executable_for(const std::string& name) {
        const std::lock_guard lock(mutex);
        if (const auto known = kernels.find(name); known != kernels.end()) return known->second;
        const uint32_t index = module->find_function(name);
        if (index == no_index || !module->functions[index].is_kernel ||
            !module->functions[index].is_defined || !module->functions[index].results.empty()) {
            fail("the PTX has no kernel named {}", name);
        }
        return kernels.try_emplace(name, layout, index).first->second;
    }

    std::shared_ptr<const Module> module;
    Layout layout{*module};
    bool cooperates = threads_cooperate(*module);
    std::mutex mutex{};
    std::map<std::string, Executable> kernels{};
};

Program::Program(Module module) : Program(std::make_shared<const Module>(std::move(module))) {}
Program::Program(std::shared_ptr<const Module> module) : state_(new State{std::move(module)}) {}
Program::Program(Program&&) noexcept = default;
Program& Program::operator=(Program&&) noexcept = default;
Program::~Program() = default;

const Module& Program::module() const {
    return *state_->module;
}

std::span<std::byte> Program::variable(std::string_view name) {
    const uint32_t index = module().find_variable(name);
    return index == no_index ? std::span<std::byte>() : state_->layout.storage_of(index);
}

std::vector<Buffer> Program::variables() const {
    std::vector<Buffer> buffers;
    for (size_t i = 0; i < module().variables.size(); ++i) {
        const Variable& variable = module().variables[i];
        if (variable.space == Space::shared) continue;
        buffers.push_back(
            {nullptr, variable.size(), false, variable.name, state_->layout.addresses[i]});
    }
    return buffers;
}

void Program::reset_variables() {
    state_->layout.reset_variables();
}

std::optional<Stop> Program::run(const Launch& launch) {
    const LaunchState state(state_->executable_for(launch.kernel), launch);
    GridRun grid(state);
    const auto workers = std::min(static_cast<uint64_t>(thread_count()), block_count(launch));
    parallel_for(workers, [&](size_t) { grid.work(); });
    return grid.take_stop();
}

std::optional<Stop> Program::trace(const Launch& launch, const ThreadId& thread,
                                   BlockObserver& observer) {
    const LaunchState state(state_->executable_for(launch.kernel), launch);
    BlockRunner runner(state, &observer);
    std::map<const Warp*, Tracer> tracers;
    const Stopwatch clock;
    const auto turn = [&](Warp& warp) {
        Tracer& tracer = tracers.try_emplace(&warp, warp).first->second;
        const auto step = [&] { return tracer.advance(); };
        enforce_limits(warp, clock, step);
        while (step()) {
            if (warp.steps_taken() % 256 == 0) enforce_limits(warp, clock, step);
        }
        return true;
    };
    try {
        if (state_->cooperates) {
            runner.run(thread.block, turn);
        } else {
            runner.run_alone(thread, turn);
        }
    } catch (Stop& stop) {
        return std::move(stop);
    }
    return std::nullopt;
}

bool threads_cooperate(const Module& module) {
    const auto cooperates = [](const Instruction& instruction) {
        const Op op = instruction.op;
        return op >= Op::bar || op == Op::atom || op == Op::red ||
               instruction.space == Space::shared;
    };
    return std::ranges::any_of(module.functions, [&](const Function& function) {
        return std::ranges::any_of(function.body, cooperates);
    });
}

std::vector<SourceLine> source_lines(const Module& module, std::span<const Site> stack,
                                     const std::function<uint32_t(const Instruction&)>& start) {
    std::vector<SourceLine> lines;
    for (const Site& site : stack) {
        const Function& function = module.functions[site.function];
        if (site.instruction >= function.body.size()) continue;
        for (uint32_t index = start(function.body[site.instruction]); index != no_index;) {
            const Location& location = module.locations[index];
            const auto file = module.files.find(location.file);
            index = location.inlined_at;
            if (location.line == 0 || file == module.files.end()) continue;
            lines.push_back({file->second, location.line,
                             index == no_index ? function.name : location.function});
        }
    }
    return lines;
}

}  // namespace nancast::ptx
