#include "base/child.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/wait.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>

#include "base/descriptor.h"
#include "base/error.h"
#include "base/interrupt.h"
#include "base/stopwatch.h"
#include "base/supervisor.h"

namespace nancast {
namespace {

/// The time that a child has to end by itself, after it was asked to.
constexpr double grace_seconds = 1;

std::vector<std::string> environment_with(const std::vector<std::string>& settings) {
    std::vector<std::string> all;
    for (char** setting = environ; *setting != nullptr; ++setting) all.emplace_back(*setting);
    for (const std::string& setting : settings) {
        const std::string name = setting.substr(0, setting.find('=')) + "=";
        std::erase_if(all, [&](const std::string& old) { return old.starts_with(name); });
        all.push_back(setting);
    }
    return all;
}

std::vector<char*> null_ended(std::vector<std::string>& words) {
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    return pointers;
}

Descriptor open_stream(const Path& file, int flags) {
    if (file.empty()) return Descriptor(-1);
    const int number = open(file.c_str(), flags | O_CLOEXEC, 0666);
    if (number < 0) fail("cannot open {}: {}", file.string(), std::strerror(errno));
    return Descriptor(number);
}

pid_t start_child(const ChildOptions& options, int report) {
    const bool is_silent = options.streams == ChildStreams::none;
    const Descriptor null = open_stream(is_silent ? "/dev/null" : "", O_RDWR);
    const Descriptor output = open_stream(options.output_file, O_WRONLY | O_CREAT | O_TRUNC);
    const Descriptor errors = open_stream(options.error_file, O_WRONLY | O_CREAT | O_TRUNC);
    std::array streams{null.number(), null.number(), null.number()};
    if (options.streams == ChildStreams::output_to_error) streams[1] = STDERR_FILENO;
    if (output.number() >= 0) streams[1] = output.number();
    if (errors.number() >= 0) streams[2] = errors.number();

    std::vector<std::string> command = options.command;
    std::vector<std::string> environment = environment_with(options.environment);
    return start_supervisor({null_ended(command).data(), null_ended(environment).data(),
                             options.folder.c_str(), streams},
                            report);
}

/// Returns the index of the first descriptor that can be read, or nothing once the time is up.
std::optional<size_t> first_readable(std::initializer_list<int> descriptors,
                                     std::optional<double> seconds) {
    std::vector<pollfd> polled;
    for (const int descriptor : descriptors) polled.push_back({descriptor, POLLIN, 0});
    const Stopwatch waited;
    while (true) {
        const double left = seconds ? 1000 * *seconds - waited.milliseconds() : HUGE_VAL;
        poll(polled.data(), polled.size(), static_cast<int>(std::clamp(std::ceil(left), 0., 1e9)));
        for (size_t i = 0; i < polled.size(); ++i) {
            if (polled[i].revents != 0) return i;
        }
        if (left <= 0) return std::nullopt;
    }
}

[[noreturn]] void fail_to_start(const ChildOptions& options, int error) {
    fail("cannot run {}: {}", options.command.at(0), std::strerror(error));
}

}  // namespace

ChildEnd run_child(const ChildOptions& options) {
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0) fail_to_start(options, errno);
    const Descriptor report(ends[0]);
    Descriptor report_writer(ends[1]);
    const Descriptor wake(eventfd(0, EFD_CLOEXEC));
    if (wake.number() < 0) fail_to_start(options, errno);

    std::atomic<int> interrupt = 0;
    const auto on_interrupt = [&](int signal) {
        interrupt = signal;
        eventfd_write(wake.number(), 1);
    };
    const std::stop_callback on_abandon(options.abandon, [&] { on_interrupt(SIGINT); });
    if (interrupt != 0) return {ChildEnd::Kind::interrupted, interrupt};

    std::fflush(stdout);
    pid_t supervisor = -1;
    bool timed_out = false;
    {
        std::optional<InterruptCatcher> catcher;
        if (options.catches_interrupt) catcher.emplace(on_interrupt);
        const ExitCleanup cleanup([&] {
            if (supervisor > 0 && kill(supervisor, order_kill) == 0)
                first_readable({report.number()}, grace_seconds);
        });
        {
            const auto held = hold_off_interrupts();
            supervisor = start_child(options, report_writer.number());
            if (supervisor < 0) fail_to_start(options, errno);
        }
        report_writer.close();

        const auto ready = first_readable({report.number(), wake.number()}, options.timeout);
        timed_out = !ready;
        if (ready != 0) {
            kill(supervisor, interrupt == SIGINT ? order_interrupt : order_terminate);
            if (!first_readable({report.number()}, grace_seconds)) kill(supervisor, order_kill);
            first_readable({report.number()}, std::nullopt);
        }
    }
    // If the supervisor itself was killed there is no report, and the child died with it.
    SupervisorReport result{.wait_status = SIGKILL};
    TEMP_FAILURE_RETRY(read(report.number(), &result, sizeof result));
    TEMP_FAILURE_RETRY(waitpid(supervisor, nullptr, 0));

    const int status = result.wait_status;
    if (result.start_error != 0) fail_to_start(options, result.start_error);
    if (interrupt != 0) return {ChildEnd::Kind::interrupted, interrupt};
    if (timed_out) return {ChildEnd::Kind::timed_out, SIGTERM};
    if (WIFSIGNALED(status)) return {ChildEnd::Kind::killed, WTERMSIG(status)};
    return {ChildEnd::Kind::exited, WEXITSTATUS(status)};
}

}  // namespace nancast
