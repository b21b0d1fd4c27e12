// The process that stands between this one and a child. Orphans fall to it, so it can end all of
// the child's descendants, and it outlives a killed parent to do so. Only `run_child` uses it.
#pragma once

#include <sys/types.h>

#include <array>
#include <csignal>

namespace nancast {

/// Prepared before the fork.
struct ChildPlan {
    char* const* arguments;
    char* const* environment;
    const char* folder;  ///< Empty for the parent's.
    std::array<int, 3>
        streams;  ///< What its standard streams become; negative leaves one as it is.
};

struct SupervisorReport {
    int start_error = 0;  ///< The `errno` if the child could not be started.
    int wait_status = 0;
};

/// Orders for a supervisor. The first two pass SIGINT and SIGTERM on to the child.
constexpr int order_interrupt = SIGUSR1;
constexpr int order_terminate = SIGUSR2;
constexpr int order_kill = SIGHUP;

/// Returns the supervisor, or -1 with `errno` set. Once every descendant is gone, it writes a
/// SupervisorReport to the pipe `report` and exits. The calling thread must outlive it.
pid_t start_supervisor(const ChildPlan& plan, int report);

}  // namespace nancast
