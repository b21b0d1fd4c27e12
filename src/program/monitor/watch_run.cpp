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
    chosen_.reserve(std::bit_ceil(threads_) / 8 + 4);
    watch_ = {.records = records_.address(), .first_stamp = launch.first_stamp};
    writable_ = &memory_.prepare(watch_, kernel.allocates);
}

WatchResult WatchRunner::run(WatchedCode& code, WatchedKernel& kernel, const KernelCall& call) {
    const auto choose = [&](const WatchResult& result) {
        return choose_threads(result.flagged, kernel.unit, uint32_t(volume(call.block)), threads_);
    };
    backend_.save(*writable_);
    if (!kernel.skips_screen) {
        code.load(kernel, kernel.screen, call);
        WatchResult screened = run_copy(kernel.screen, call);
        if (screened.flagged.empty() && !screened.stop) return screened;
        if (const auto chosen = choose(screened); !screened.stop && !chosen.empty()) {
            code.load(kernel, kernel.watch, call);
            WatchResult watched = run_copy(kernel.watch, call, chosen);
            // A thread that reads what another writes in the same launch may go another way alone.
            if (!watched.stop && has_all(watched, screened, threads_)) return watched;
        }
    }
    code.load(kernel, kernel.watch, call);
    WatchResult watched = run_copy(kernel.watch, call);
    kernel.skips_screen = !watched.flagged.empty() && choose(watched).empty();
    return watched;
}

WatchResult WatchRunner::run_copy(PatchedCopy& copy, const KernelCall& call,
                                  std::span<const uint32_t> chosen) {
    watch_.chosen = chosen.empty() ? 0 : chosen_.address();
    if (!chosen.empty()) backend_.write(watch_.chosen, std::as_bytes(chosen));
    backend_.write(copy.watch_memory, std::as_bytes(std::span(&watch_, 1)));
    std::optional<ptx::Stop> stop = copy.loaded->run(call, *writable_);
    backend_.restore(*writable_, watch_.first_stamp, threads_);
    return {backend_.take_records(watch_.records, threads_), std::move(stop)};
}

void WatchRunner::release() {
    records_.release();
    chosen_.release();
}

}  // namespace nancast::program
