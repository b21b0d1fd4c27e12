#pragma once

#include <cstddef>
#include <mutex>
#include <string>

#include "base/stopwatch.h"

namespace nancast {

/// A bar with the time left, on standard error: only on a terminal, and only once the work has
/// proved long.
class Progress {
public:
    /// The `delay` for a user's launches, between which the program may be printing.
    static constexpr double for_launches = 2000;

    /// Nothing shows for the first `delay` milliseconds.
    Progress(std::string label, size_t total, double delay = 700);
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
    double next_drawing_;  ///< In milliseconds from the start.
    Stopwatch clock_;
    std::mutex mutex_;
};

}  // namespace nancast
