#include "base/activity.h"

#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <mutex>
#include <thread>
#include <utility>

namespace nancast {

struct Activity::Register {
    /// Empty if there is nothing to say now.
    std::string news() {
        constexpr double patience = 2000, shortest_pause = 300;
        const std::lock_guard lock(mutex);
        if (!entries.empty()) idle.lap();
        if (idle.milliseconds() > shortest_pause) silence.lap();
        if (entries.empty() || silence.milliseconds() < patience) return {};
        // What has only just begun is not what the wait is for, unless there is nothing else.
        const auto lasting = std::ranges::find_if(
            entries, [&](const Entry& entry) { return entry.age.milliseconds() > shortest_pause; });
        Entry& entry = lasting != entries.end() ? *lasting : entries.back();
        if (std::exchange(entry.was_told, true)) return {};
        silence.lap();
        return entry.work;
    }

    std::mutex mutex;
    std::list<Entry> entries;  ///< The newest comes first.
    Stopwatch idle, silence;
};

Activity::Register& Activity::current() {
    // Never freed, since the reporting thread never ends.
    static Register& only = *new Register;
    return only;
}

Activity::Activity(std::string work) {
    const std::lock_guard lock(current().mutex);
    entry_ = current().entries.insert(current().entries.begin(), {std::move(work)});
}

Activity::~Activity() {
    const std::lock_guard lock(current().mutex);
    current().entries.erase(entry_);
}

void Activity::report_waits() {
    const auto unlock = [] { current().mutex.unlock(); };
    pthread_atfork([] { current().mutex.lock(); }, unlock, unlock);
    std::thread([] {
        // On a terminal, the line may hold a progress bar.
        const char* const start = isatty(STDERR_FILENO) != 0 ? "\r\033[K" : "";
        for (;;) {
            std::this_thread::sleep_for(std::chrono::milliseconds(100));
            if (const std::string work = current().news(); !work.empty())
                std::fprintf(stderr, "%sworking: %s\n", start, work.c_str());
        }
    }).detach();
}

}  // namespace nancast
