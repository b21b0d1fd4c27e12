#include "program/monitor/watch_run.h"

#include <algorithm>

namespace nancast::program {
namespace {

bool has_all(const WatchResult& result, const WatchResult& expected, uint32_t threads) {
    std::vector<bool> is_flagged(threads);
    for (const FlaggedThread& thread : result.flagged) is_flagged[thread.number] = true;
    return std::ranges::all_of(
        expected.flagged, [&](const FlaggedThread& thread) { return is_flagged[thread.number]; });
}

}  // namespace

void WatchRunner::prepare(WatchedKernel& kernel, const Capture& launch) {
    threads_ = static_cast<uint32_t>(launch.thread_count());
    const size_t record_words = std::bit_ceil(threads_) * sizeof(ptx::Record) / 4;
    if (records_.reserve(4 * record_words))
        backend_.fill(records_.address(), 0, record_words, 1, 0);
    chosen_.reserve(most_chosen_blocks * sizeof(ptx::ChosenBlock));
    watch_ = {.records = records_.address(),
              .first_stamp = launch.first_stamp,
              .block = launch.block,
              .grid = launch.grid};
    writable_ = &memory_.prepare(watch_, kernel.allocates);
}

WatchResult WatchRunner::run(WatchedCode& code, WatchedKernel& kernel, const KernelCall& call) {
    const auto choose = [&](const WatchResult& result) {
        return choose_threads(result.flagged, kernel.unit, call.grid, call.block);
    };
    backend_.save(*writable_);
    WatchResult screened;
    if (!kernel.skips_screen) {
        code.load(kernel, kernel.screen, call);
        screened = run_copy(kernel.screen, call);
        if (screened.flagged.empty() && !screened.stop) return screened;
        if (const ChosenThreads chosen = choose(screened);
            !screened.stop && !chosen.blocks.empty()) {
            code.load(kernel, kernel.watch, call);
            WatchResult watched = run_copy(kernel.watch, call, chosen);
            // A thread that reads what another writes in the same launch may go another way alone.
            if (!watched.stop && has_all(watched, screened, threads_)) return watched;
        }
    }
    code.load(kernel, kernel.watch, call);
    WatchResult watched = run_copy(kernel.watch, call);
    kernel.skips_screen = !watched.flagged.empty() && choose(watched).blocks.empty();
    if (kernel.exact_screen && !has_all(watched, screened, threads_))
        kernel.screen = {std::exchange(kernel.exact_screen, nullptr)};
    return watched;
}

WatchResult WatchRunner::run_copy(PatchedCopy& copy, const KernelCall& call,
                                  const ChosenThreads& chosen) {
    KernelCall made = call;
    ptx::WatchMemory watch = watch_;
    if (!chosen.blocks.empty()) {
        made.grid = {static_cast<uint32_t>(chosen.blocks.size())};
        made.block = chosen.block_size;
        watch.chosen = chosen_.address();
        // The next stamps are not yet in use, and tell these threads' few words from the screen's.
        watch.first_stamp += threads_;
        backend_.write(watch.chosen, std::as_bytes(std::span(chosen.blocks)));
    }
    backend_.write(copy.watch_memory, std::as_bytes(std::span(&watch, 1)));
    std::optional<ptx::Stop> stop = copy.loaded->run(made, *writable_);
    WatchResult result{backend_.take_records(watch.records, threads_), std::move(stop)};
    // The host looks at the records meanwhile.
    backend_.restore(*writable_, {watch.first_stamp, threads_, watch_.first_stamp});
    return result;
}

void WatchRunner::release() {
    records_.release();
    chosen_.release();
}

}  // namespace nancast::program
