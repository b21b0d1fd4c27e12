#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "base/error.h"

namespace nancast::viewer {

/// A thread that does one slow thing at a time. The work touches only what it has captured, and
/// returns a function that the UI thread runs to take the result: so no other state needs a lock.
class Worker {
public:
    using Finish = std::function<void()>;
    using Failed = std::function<void(const Error&)>;

    /// `wake` is called from the thread when a result is waiting, and `collect` is not.
    explicit Worker(std::function<void()> wake);
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;

    /// Waits for the work in hand.
    ~Worker();

    /// From `start` until `collect` has taken the result.
    bool busy() const { return busy_; }

    /// Only when not busy. If `work` throws, `collect` calls `failed`.
    void start(std::function<Finish()> work, Failed failed);

    /// Takes the result if it comes within `milliseconds`, and says whether it did.
    bool collect(double milliseconds = 0);

private:
    void serve();

    std::function<void()> wake_;
    bool busy_ = false;
    std::mutex mutex_;
    std::condition_variable changed_;
    std::function<Finish()> work_;
    Failed failed_;
    Finish finish_;
    bool is_awaited_ = false;
    bool closing_ = false;
    std::thread thread_;
};

}  // namespace nancast::viewer
