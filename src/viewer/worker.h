#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <thread>
#include <variant>

#include "base/error.h"

namespace nancast::viewer {

/// A thread for slow work of which only the latest answer matters. The work touches only what it
/// has captured, and returns a function that the UI thread runs to take the result, so no other
/// state needs a lock. Every method is for the UI thread.
class Worker {
public:
    using Finish = std::function<void()>;
    using Work = std::function<Finish(const std::stop_token& cancelled)>;
    using Failed = std::function<void(const Error&)>;

    struct Hooks {
        /// Called from the worker's thread when a result is ready and `collect` is not waiting.
        std::function<void()> wake;
        /// Called after any work that lost the GPU, even if that work was cancelled.
        Failed gpu_lost;
    };

    explicit Worker(Hooks hooks);

    /// Cancels any earlier work, and starts this once that has ended. If `work` or its `Finish`
    /// throws, `collect` calls `failed`.
    void start(Work work, Failed failed);

    /// Asks the running work to stop. Neither its `Finish` nor its `failed` will be called.
    void cancel();

    /// From `start` until `collect` has taken the result, or dropped a cancelled one.
    bool busy() const { return busy_; }
    bool is_cancelled() const { return stop_.stop_requested() && !next_; }

    /// Takes the result if it comes within `milliseconds`, and says whether it did.
    bool collect(double milliseconds = 0);

    /// Calls the `gpu_lost` hook if that is what `error` means.
    void check_gpu(const Error& error) const;

private:
    using Outcome = std::variant<Finish, Error>;

    void start_next();
    void serve(const std::stop_token& closing);

    Hooks hooks_;
    bool busy_ = false;
    std::optional<std::pair<Work, Failed>> next_;
    Failed failed_;

    // The thread shares these, under the mutex.
    std::mutex mutex_;
    std::condition_variable_any changed_;
    std::stop_source stop_;
    Work work_;
    std::optional<Outcome> outcome_;
    bool is_awaited_ = false;
    std::jthread thread_;
};

}  // namespace nancast::viewer
