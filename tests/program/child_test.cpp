#include "base/child.h"

#include <gtest/gtest.h>
#include <pty.h>
#include <sys/wait.h>

#include <csignal>
#include <future>
#include <thread>

#include "base/interrupt.h"
#include "base/stopwatch.h"
#include "base/text.h"
#include "support/files.h"

namespace nancast::test {
namespace {

using EndKind = ChildEnd::Kind;

/// Leaves a daemon, in a session of its own, and returns once the file `daemon` has its number.
constexpr const char* start_daemon =
    "(setsid sh -c 'echo $$ >new; mv new daemon; exec sleep 60' &); "
    "until [ -e daemon ]; do sleep 0.01; done; ";

ChildOptions shell_in(const ScratchFolder& folder, const std::string& script) {
    return {.command = {"sh", "-c", script}, .folder = folder.path()};
}

bool comes_true(const std::function<bool()>& condition) {
    for (const Stopwatch waited; waited.milliseconds() < 20'000; usleep(5000)) {
        if (condition()) return true;
    }
    return false;
}

void await_daemon(const ScratchFolder& folder) {
    ASSERT_TRUE(comes_true([&] { return exists(folder.path() / "daemon"); }));
}

bool daemon_lives(const ScratchFolder& folder) {
    return kill(std::stoi(read_file(folder / "daemon")), 0) == 0;
}

/// Stands for nancast: a process in a group of its own, which takes interrupts as nancast does.
pid_t fork_as_nancast(const std::function<int()>& body) {
    const pid_t process = fork();
    if (process != 0) return process;
    setpgid(0, 0);
    install_interrupt_handler();
    exit_at_once(body());
}

int exit_status_of_fork(pid_t process) {
    int status = 0;
    waitpid(process, &status, 0);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

TEST(Child, TellsAnExitFromAKill) {
    const ChildEnd exited = run_child({{"sh", "-c", "exit 7"}});
    EXPECT_EQ(exited.kind, EndKind::exited);
    EXPECT_EQ(exited.status(), 7);
    const ChildEnd killed = run_child({{"sh", "-c", "kill -USR1 $$"}});
    EXPECT_EQ(killed.kind, EndKind::killed);
    EXPECT_EQ(killed.status(), 128 + SIGUSR1);
    EXPECT_EQ(error_of([] { run_child({{"/no/such"}}); }),
              "cannot run /no/such: No such file or directory");
}

TEST(Child, GetsItsEnvironmentAndStreams) {
    const ScratchFolder folder;
    ChildOptions options{
        .command = {"env"}, .environment = {"HOME=/elsewhere"}, .output_file = folder / "out"};
    run_child(options);
    const std::string settings = "\n" + read_file(folder / "out");
    EXPECT_CONTAINS(settings, "\nHOME=/elsewhere\n");
    EXPECT_EQ(settings.find("\nHOME="), settings.rfind("\nHOME="));
    EXPECT_CONTAINS(settings, "\nPATH=");

    testing::internal::CaptureStderr();
    run_child({.command = {"echo", "moved"}, .streams = ChildStreams::output_to_error});
    run_child({.command = {"sh", "-c", "cat; echo lost >&2"}, .streams = ChildStreams::none});
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "moved\n");
}

TEST(Child, StartsWithNoSignalBlockedOrIgnored) {
    for (const int signal : {SIGINT, SIGTERM, SIGPIPE}) {
        const pid_t parent = fork_as_nancast([&] {
            std::signal(SIGPIPE, SIG_IGN);
            return run_child({{"sh", "-c", "kill -" + std::to_string(signal) + " $$"}}).status();
        });
        EXPECT_EQ(exit_status_of_fork(parent), 128 + signal);
    }
}

TEST(Child, ReadsTheTerminal) {
    int terminal = -1;
    const pid_t parent = forkpty(&terminal, nullptr, nullptr, nullptr);
    if (parent == 0)
        _exit(run_child({.command = {"sh", "-c", "read n; exit $n"}, .timeout = 20}).status());
    ASSERT_EQ(write(terminal, "42\n", 3), 3);
    EXPECT_EQ(exit_status_of_fork(parent), 42);
    close(terminal);
}

TEST(Child, LeavesNoDaemonAndSparesTheChildrenOfOtherCalls) {
    const ScratchFolder slow, quick;
    std::stop_source stop;
    ChildOptions waiting = shell_in(slow, start_daemon + std::string("sleep 60"));
    waiting.abandon = stop.get_token();
    auto other = std::async(std::launch::async, run_child, waiting);
    await_daemon(slow);

    EXPECT_TRUE(run_child(shell_in(quick, start_daemon)).succeeded());
    EXPECT_FALSE(daemon_lives(quick));
    EXPECT_TRUE(daemon_lives(slow));
    stop.request_stop();
    EXPECT_EQ(other.get().kind, EndKind::interrupted);
    EXPECT_FALSE(daemon_lives(slow));
}

TEST(Child, IsKilledIfItIgnoresItsTimeout) {
    const Stopwatch stopwatch;
    const ChildEnd end =
        run_child({.command = {"sh", "-c", "trap '' TERM; sleep 60"}, .timeout = 0.2});
    EXPECT_EQ(end.kind, EndKind::timed_out);
    EXPECT_LT(stopwatch.milliseconds(), 30'000);
}

TEST(Child, DiesWithAParentThatIsKilled) {
    for (const bool whole_group : {false, true}) {
        const ScratchFolder folder;
        const pid_t parent = fork_as_nancast([&] {
            return run_child(shell_in(folder, start_daemon + std::string("sleep 60"))).status();
        });
        await_daemon(folder);
        kill(whole_group ? -parent : parent, SIGKILL);
        EXPECT_EQ(exit_status_of_fork(parent), -SIGKILL);
        EXPECT_TRUE(comes_true([&] { return !daemon_lives(folder); }));
    }
}

TEST(Child, TakesTheFirstCtrlCInItsParentsPlace) {
    for (const bool whole_group : {false, true}) {
        const ScratchFolder folder;
        const pid_t parent = fork_as_nancast([&] {
            const ChildEnd end =
                run_child(shell_in(folder, start_daemon + std::string("exec sleep 60")));
            return end.kind == EndKind::interrupted && end.number == SIGINT ? 5 : 6;
        });
        await_daemon(folder);
        kill(whole_group ? -parent : parent, SIGINT);
        EXPECT_EQ(exit_status_of_fork(parent), 5);
        EXPECT_FALSE(daemon_lives(folder));
    }
}

TEST(Child, AnUncaughtCtrlCLeavesNoProcessAndNoTemporaryFolder) {
    const ScratchFolder folder;
    const pid_t parent = fork_as_nancast([&] {
        const TemporaryFolder temporary;
        write_file(temporary.path() / "file", "");
        write_file(folder / "temporary", temporary.path().string());
        ChildOptions options = shell_in(folder, start_daemon + std::string("sleep 60"));
        options.catches_interrupt = false;
        return run_child(options).status();
    });
    await_daemon(folder);
    const Path temporary = read_file(folder / "temporary");
    EXPECT_TRUE(exists(temporary));
    kill(parent, SIGINT);
    EXPECT_EQ(exit_status_of_fork(parent), 128 + SIGINT);
    EXPECT_FALSE(daemon_lives(folder));
    EXPECT_FALSE(exists(temporary));
}

}  // namespace
}  // namespace nancast::test
