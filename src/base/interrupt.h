// What Ctrl-C and SIGTERM do to this process.
#pragma once

#include <functional>
#include <list>
#include <mutex>

namespace nancast {

/// Makes SIGINT and SIGTERM print one line and exit. Call it before any thread is started.
void install_interrupt_handler();

/// An interrupt waits until this is released.
std::unique_lock<std::mutex> hold_off_interrupts();

/// Runs every ExitCleanup, the newest first, and ends the process with no destructor run.
[[noreturn]] void exit_at_once(int status);

/// While this lives, `action` is run if an interrupt or `exit_at_once` ends the process. Interrupts
/// are held off meanwhile, so it must not call `write_file`.
class ExitCleanup {
public:
    explicit ExitCleanup(std::function<void()> action);
    ExitCleanup(const ExitCleanup&) = delete;
    ExitCleanup& operator=(const ExitCleanup&) = delete;
    ~ExitCleanup();

private:
    std::list<std::function<void()>>::iterator place_;
};

/// While this lives, the first interrupt calls `action` with its signal, on any thread, and does
/// not end the process. One interrupt reaches all the catchers that are waiting.
class InterruptCatcher {
public:
    explicit InterruptCatcher(std::function<void(int)> action);
    InterruptCatcher(const InterruptCatcher&) = delete;
    InterruptCatcher& operator=(const InterruptCatcher&) = delete;
    /// Takes an interrupt that has been sent, but that the waiting thread has yet to see.
    ~InterruptCatcher();

private:
    std::list<std::function<void(int)>>::iterator place_;
};

}  // namespace nancast
