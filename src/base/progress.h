#pragma once

#include <cstddef>
#include <mutex>
#include <string>
#include <thread>

#include "base/stopwatch.h"

namespace nancast {

/// A bar on standard error: only on a terminal, and only once the work has proved long.
class Progress {
public:
    Progress(std::string label, size_t total);
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress();

    /// Safe from any thread.
    void advance(size_t steps = 1);

private:
    std::string label_;
    size_t total_;
    size_t done_ = 0;
    bool on_terminal_;
    bool drawn_ = false;
    Stopwatch since_drawn_;
    std::mutex mutex_;
};

/// Prints "nancast: WORK" on standard error, if it still lives after two seconds.
class SlowNotice {
public:
    explicit SlowNotice(const std::string& work);

private:
    std::jthread timer_;
};

}  // namespace nancast
