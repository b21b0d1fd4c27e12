// Says what a long wait is for.
#pragma once

#include <list>
#include <string>

#include "base/stopwatch.h"

namespace nancast {

/// Names work that is going on for as long as it lives: "compiling mine.cu". Safe from any thread.
class Activity {
public:
    explicit Activity(std::string work);
    Activity(const Activity&) = delete;
    Activity& operator=(const Activity&) = delete;
    ~Activity();

    /// Starts a thread that prints "working: WORK" on standard error, once activities have followed
    /// each other for two seconds. It names each at most once, and leaves two seconds between.
    static void report_waits();

private:
    struct Entry {
        std::string work;
        Stopwatch age{};
        bool was_told = false;
    };
    struct Register;

    static Register& current();

    std::list<Entry>::iterator entry_;
};

}  // namespace nancast
