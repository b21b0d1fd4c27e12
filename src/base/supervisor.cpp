#include "base/supervisor.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>
#include <vector>

#include "base/descriptor.h"
#include "base/text.h"

// Most of this runs in the fork of a process with threads. It may allocate, which glibc allows
// there, but it must take none of this project's locks.
namespace nancast {
namespace {

std::vector<int> numbered_entries(const char* folder) {
    std::vector<int> numbers;
    DIR* const listing = opendir(folder);
    if (listing == nullptr) return numbers;
    while (const dirent* entry = readdir(listing)) {
        if (const auto number = text_as<int>(entry->d_name)) numbers.push_back(*number);
    }
    closedir(listing);
    return numbers;
}

pid_t parent_of_process(pid_t process) {
    const std::string name = "/proc/" + std::to_string(process) + "/stat";
    const Descriptor file(open(name.c_str(), O_RDONLY));
    std::array<char, 256> line{};
    if (read(file.number(), line.data(), line.size() - 1) <= 0) return 0;
    // "PID (NAME) STATE PARENT ...", where the name may hold any character.
    const char* const name_end = std::strrchr(line.data(), ')');
    return name_end == nullptr ? 0 : text_as<pid_t>(split(name_end, ' ')[2]).value_or(0);
}

/// A process that dies leaves its children to this one, so each round ends one generation.
void end_descendants() {
    for (pid_t ended = 0; (ended = waitpid(-1, nullptr, WNOHANG)) >= 0;) {
        if (ended > 0) continue;
        bool has_killed = false;
        for (const pid_t process : numbered_entries("/proc")) {
            if (parent_of_process(process) == getpid() && kill(process, SIGKILL) == 0)
                has_killed = true;
        }
        // What is left runs as another user, and can't be ended.
        if (!has_killed) return;
        waitpid(-1, nullptr, 0);
    }
}

/// Returns only on failure, with `errno` set.
void become_child(const ChildPlan& plan) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    for (int stream = 0; stream < 3; ++stream) {
        const int wanted = plan.streams[static_cast<size_t>(stream)];
        if (wanted >= 0 && dup2(wanted, stream) < 0) return;
    }
    if (*plan.folder != '\0' && chdir(plan.folder) != 0) return;
    for (int signal = 1; signal < NSIG; ++signal) std::signal(signal, SIG_DFL);
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    // A program that was just written is busy while another thread's fork holds its descriptor.
    for (int attempt = 0; attempt < 500; ++attempt) {
        execvpe(plan.arguments[0], plan.arguments, plan.environment);
        if (errno != ETXTBSY) return;
        usleep(10'000);
    }
}

int obey_until_exit(pid_t child) {
    sigset_t awaited;
    sigemptyset(&awaited);
    for (const int signal : {SIGCHLD, order_interrupt, order_terminate, order_kill}) {
        sigaddset(&awaited, signal);
    }
    while (true) {
        const int signal = sigwaitinfo(&awaited, nullptr);
        if (signal == order_interrupt) kill(child, SIGINT);
        if (signal == order_terminate) kill(child, SIGTERM);
        if (signal == order_kill) kill(child, SIGKILL);
        int status = 0;
        for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG)) > 0;) {
            if (ended == child) return status;
        }
    }
}

SupervisorReport supervise(const ChildPlan& plan, int report) {
    std::signal(SIGCHLD, SIG_DFL);
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    std::array<int, 2> failure{};
    if (pipe2(failure.data(), O_CLOEXEC) != 0) return {errno};
    const pid_t child = fork();
    if (child < 0) return {errno};
    if (child == 0) {
        become_child(plan);
        [[maybe_unused]] const ssize_t written = write(failure[1], &errno, sizeof errno);
        _exit(127);
    }
    // The child stays in the group that may read the terminal. This leaves it, so as to survive a
    // SIGKILL to the whole group.
    setpgid(0, 0);
    // A copy of another thread's pipe would keep its reader from seeing the end.
    for (const int descriptor : numbered_entries("/proc/self/fd")) {
        if (descriptor != report && descriptor != failure[0]) close(descriptor);
    }
    SupervisorReport result;
    result.wait_status = obey_until_exit(child);
    end_descendants();
    [[maybe_unused]] const ssize_t count =
        read(failure[0], &result.start_error, sizeof result.start_error);
    return result;
}

}  // namespace

pid_t start_supervisor(const ChildPlan& plan, int report) {
    // Blocked from its first instruction, so that no order is lost or ends it.
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const pid_t parent = getpid();
    const pid_t supervisor = fork();
    if (supervisor == 0) {
        prctl(PR_SET_PDEATHSIG, order_kill);
        if (getppid() != parent) _exit(0);
        const SupervisorReport result = supervise(plan, report);
        [[maybe_unused]] const ssize_t written = write(report, &result, sizeof result);
        _exit(0);
    }
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    return supervisor;
}

}  // namespace nancast
