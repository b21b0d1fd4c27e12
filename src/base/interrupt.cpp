#include "base/interrupt.h"

#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <string_view>
#include <thread>
#include <utility>

#include "base/error.h"

namespace nancast {
namespace {

struct InterruptState {
    std::mutex mutex;
    int signals = -1;                              ///< A signalfd, read only under the mutex.
    std::list<std::function<void()>> cleanups;     ///< The newest first.
    std::list<std::function<void(int)>> catchers;  ///< Each is emptied once it has been called.
};

InterruptState& interrupt_state() {
    // Never destroyed, since the waiting thread outlives the static objects.
    static auto* const state = new InterruptState;
    return *state;
}

/// This and `take_interrupt` need the mutex.
[[noreturn]] void clean_up_and_exit(int status) {
    for (const auto& cleanup : interrupt_state().cleanups) cleanup();
    _exit(status);
}

void take_interrupt() {
    signalfd_siginfo sent{};
    if (read(interrupt_state().signals, &sent, sizeof sent) <= 0) return;
    const int signal = static_cast<int>(sent.ssi_signo);
    bool is_caught = false;
    for (auto& catcher : interrupt_state().catchers) {
        if (!catcher) continue;
        std::exchange(catcher, nullptr)(signal);
        is_caught = true;
    }
    if (is_caught) return;

    std::string_view line = "\nnancast: interrupted; no file was left half written\n";
    // Only a terminal has a ^C or a progress bar to get past.
    if (isatty(STDERR_FILENO) == 0) line.remove_prefix(1);
    [[maybe_unused]] const ssize_t written = write(STDERR_FILENO, line.data(), line.size());
    clean_up_and_exit(128 + signal);
}

[[noreturn]] void wait_for_interrupts(int signals) {
    while (true) {
        pollfd readable{signals, POLLIN, 0};
        poll(&readable, 1, -1);
        const auto held = hold_off_interrupts();
        take_interrupt();
    }
}

}  // namespace

void install_interrupt_handler() {
    // NVRTC swaps in handlers of its own while it compiles, and they exit with status 4. No handler
    // runs for a signal that every thread blocks, so one thread waits for these instead.
    sigset_t interrupts;
    sigemptyset(&interrupts);
    sigaddset(&interrupts, SIGINT);
    sigaddset(&interrupts, SIGTERM);
    const int signals = signalfd(-1, &interrupts, SFD_NONBLOCK | SFD_CLOEXEC);
    if (signals < 0) fail("cannot wait for Ctrl-C: {}", std::strerror(errno));
    pthread_sigmask(SIG_BLOCK, &interrupts, nullptr);
    interrupt_state().signals = signals;
    std::thread(wait_for_interrupts, signals).detach();
    // Past `ulimit -f`, let the write fail and be reported like a full disk.
    std::signal(SIGXFSZ, SIG_IGN);
}

std::unique_lock<std::mutex> hold_off_interrupts() {
    return std::unique_lock(interrupt_state().mutex);
}

void exit_at_once(int status) {
    const auto held = hold_off_interrupts();
    clean_up_and_exit(status);
}

ExitCleanup::ExitCleanup(std::function<void()> action) {
    const auto held = hold_off_interrupts();
    auto& cleanups = interrupt_state().cleanups;
    place_ = cleanups.insert(cleanups.begin(), std::move(action));
}

ExitCleanup::~ExitCleanup() {
    const auto held = hold_off_interrupts();
    interrupt_state().cleanups.erase(place_);
}

InterruptCatcher::InterruptCatcher(std::function<void(int)> action) {
    const auto held = hold_off_interrupts();
    auto& catchers = interrupt_state().catchers;
    place_ = catchers.insert(catchers.end(), std::move(action));
}

InterruptCatcher::~InterruptCatcher() {
    const auto held = hold_off_interrupts();
    take_interrupt();
    interrupt_state().catchers.erase(place_);
}

}  // namespace nancast
