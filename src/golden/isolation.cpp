#include "golden/isolation.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <thread>

#include "base/inputs.h"
#include "base/interrupt.h"

namespace nancast {

// Results cross the pipe as CBOR, which unlike JSON text carries strings of any bytes.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PixelPosition, x, y)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Counts, hit, nan, inf, hidden, uninitialised)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TestResult, verdict, reasons, explanation, device_missing,
                                   device_lost, milliseconds, device, ran, made_with, notes, counts,
                                   golden_file, golden_made_with, update, changes, edge_pixels,
                                   largest_error, worst, golden_png, actual_png, difference_png,
                                   thumbnail_png, actual_file, difference_file)

namespace {

[[noreturn]] void serve(const IsolatedTest& run, const std::vector<size_t>& indices,
                        size_t thread_count, std::FILE* pipe) noexcept {
    std::atomic<size_t> next = 0;
    std::mutex pipe_mutex;
    const auto take_tests = [&] {
        for (size_t i = next++; i < indices.size(); i = next++) {
            const TestResult result = run(indices[i]);
            // Taken first, so that a file that two tests share goes with the first result of them.
            const std::lock_guard lock(pipe_mutex);
            const auto bytes =
                nlohmann::json::to_cbor(nlohmann::json::array({indices[i], result, take_inputs()}));
            std::fwrite(bytes.data(), 1, bytes.size(), pipe);
            // The other threads may be stuck behind a kernel that never ends.
            if (std::fflush(pipe) != 0 || result.device_lost) _exit(0);
        }
    };
    std::vector<std::thread> threads;
    while (threads.size() + 1 < std::min(thread_count, indices.size()))
        threads.emplace_back(take_tests);
    take_tests();
    for (std::thread& thread : threads) thread.join();
    _exit(0);
}

class Child {
public:
    Child(const IsolatedTest& run, const std::vector<size_t>& indices, size_t threads,
          const Path& scratch) {
        std::array<int, 2> ends{};
        const pid_t parent = getpid();
        std::fflush(nullptr);
        if (pipe2(ends.data(), O_CLOEXEC) != 0 || (pid_ = fork()) < 0) {
            fail("cannot start a process for the tests: {}", std::strerror(errno));
        }
        if (pid_ == 0) {
            // The parent alone answers Ctrl-C and writes results; the child just dies with it.
            // It inherits the mask of `install_interrupt_handler`, but not the waiting thread.
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            if (getppid() != parent) _exit(0);
            dup2(STDERR_FILENO, STDOUT_FILENO);
            if (!scratch.empty()) setenv("TMPDIR", scratch.c_str(), 1);
            close(ends[0]);
            serve(run, indices, threads, fdopen(ends[1], "w"));
        }
        close(ends[1]);
        pipe_ = fdopen(ends[0], "r");
        // At Ctrl-C the child must go before its folder does.
        cleanup_.emplace([child = pid_] { kill(child, SIGKILL), waitpid(child, nullptr, 0); });
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() {
        if (pid_ > 0) kill(pid_, SIGKILL);
        reap();
        std::fclose(pipe_);
    }

    /// Nothing once the child has gone.
    std::optional<std::pair<size_t, TestResult>> receive() {
        const auto message =
            nlohmann::json::from_cbor(pipe_, /*strict=*/false, /*allow_exceptions=*/false);
        if (message.is_discarded()) return std::nullopt;
        for (const nlohmann::json& input : message.at(2)) note_input(input.get<std::string>());
        return std::pair(message.at(0).get<size_t>(), message.at(1).get<TestResult>());
    }

    std::string cause_of_death() {
        const int status = reap();
        if (WIFSIGNALED(status)) return strsignal(WTERMSIG(status));
        return fmt::format("exit status {}", WEXITSTATUS(status));
    }

private:
    int reap() {
        cleanup_.reset();
        int status = 0;
        if (pid_ > 0) waitpid(std::exchange(pid_, 0), &status, 0);
        return status;
    }

    pid_t pid_ = 0;
    std::FILE* pipe_ = nullptr;
    std::optional<ExitCleanup> cleanup_;
};

}  // namespace

void run_isolated(size_t count, size_t most_threads, const Path& scratch, const IsolatedTest& run,
                  const std::function<void(size_t, TestResult)>& finish) {
    std::set<size_t> pending;
    for (size_t i = 0; i < count; ++i) pending.insert(i);

    std::map<size_t, TestResult> early;
    size_t finished = 0;
    const auto accept = [&](size_t index, TestResult result) {
        pending.erase(index);
        early.emplace(index, std::move(result));
        while (auto ready = early.extract(finished)) finish(finished++, std::move(ready.mapped()));
    };

    size_t threads = most_threads;
    while (!pending.empty()) {
        Child child(run, {pending.begin(), pending.end()}, threads, scratch);
        bool lost_device = false;
        while (auto message = child.receive()) {
            lost_device = message->second.device_lost;
            accept(message->first, std::move(message->second));
        }
        if (lost_device || pending.empty()) continue;
        // The child crashed. Only when it ran one test at a time is it known which one did that.
        if (threads == 1) {
            TestResult crashed;
            crashed.mark_broken("its process ended: " + child.cause_of_death());
            accept(*pending.begin(), std::move(crashed));
        }
        threads = threads == 1 ? most_threads : 1;
    }
}

}  // namespace nancast
