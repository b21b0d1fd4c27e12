#include <fnmatch.h>
#include <unistd.h>

#include <algorithm>

#include "base/demangle.h"
#include "base/error.h"
#include "program/capture/stamps.h"
#include "program/monitor/capturing.h"
#include "program/monitor/sampling.h"
#include "program/monitor/watch_run.h"

namespace nancast::program {
namespace {

constexpr const char* refusal = "CUDA refused its shape or its resources, so it never ran";

void require_known_pointers(const WatchedKernel& kernel, std::span<const FlaggedThread> flagged) {
    for (const FlaggedThread& thread : flagged) {
        for (const size_t suspect : thread.record.reached) {
            if (suspect - 1 < kernel.suspects.size() &&
                kernel.suspects[suspect - 1].operation == ptx::unknown_pointer)
                fail(
                    "it calls through a function pointer that is in no vtable or initialised "
                    "variable");
        }
    }
}

class LaunchMonitor final : public Monitor {
public:
    LaunchMonitor(std::unique_ptr<Backend> backend, const Path& folder)
        : backend_(std::move(backend)),
          settings_(MonitorSettings::read(folder)),
          journal_(folder) {}

    void allocated(Address address, size_t size, MemoryKind kind) override {
        memory_.add(address, size, kind);
    }
    void handed_out(Address address, size_t size) override { memory_.hand_out(address, size); }
    void freed(Address address) override { memory_.remove(address); }

    void make_room() override {
        memory_.release_shadows();
        runner_.release();
    }

    void reset() override {
        runner_.release();
        memory_.clear();
        code_.clear();
        is_lost_ = false;
    }

    void host_wrote(Address address, size_t width, size_t rows, size_t pitch) override {
        or_forget([&] { memory_.host_wrote(address, width, rows, pitch); });
    }
    void copied(Address to, Address from, size_t size) override {
        or_forget([&] { memory_.copied(to, from, size); });
    }
    void host_read(Address address) override { memory_.host_read(address); }
    void wrote_unseen() override { memory_.forget_writers(); }

    void launch(const KernelCall& call, const std::function<LaunchEnd()>& run) override {
        const uint64_t number = journal_.begin_launch();
        const std::string key = key_of(call);
        std::optional<Capturing> capturing;
        std::optional<ptx::Stop> stop;
        std::string reason = reason_for_failure([&] {
            try {
                stop = watch(call, key, number, capturing);
            } catch (const Error& error) {
                if (error.kind() != ErrorKind::device_lost || !is_watching_) throw;
                journal_.note_loss(number);
                is_lost_ = true;
            }
        });
        // Even a watch that failed may still be putting memory back.
        if (std::exchange(is_watching_, false)) reason_for_failure([&] { backend_->finish(); });
        // The launch may never end, so it is counted first where that can be done.
        const bool was_watched = reason.empty() && !stop;
        if (was_watched) journal_.count_launch(key, "", number);
        const LaunchEnd end = run();
        if (stop && end == LaunchEnd::accepted)
            reason = "its watched copy stopped: " + stop->message;
        if (end == LaunchEnd::refused) reason = refusal;
        if (!was_watched) journal_.count_launch(key, reason, number);
        if (capturing) end_capture(*capturing, end);
        if (!was_watched && end != LaunchEnd::refused) memory_.forget_writers();
        journal_.end_launch();
    }

    void refused(const std::string& kernel) override {
        journal_.count_launch(kernel, refusal, journal_.begin_launch());
        journal_.end_launch();
    }

    void unchecked(const std::string& kernel, const std::string& reason) override {
        journal_.count_launch(kernel, reason, journal_.begin_launch());
        journal_.end_launch();
        memory_.forget_writers();
    }

    void unsupported(const std::string& sentence) override { journal_.note(sentence); }

private:
    /// Empty if it did not fail.
    static std::string reason_for_failure(const std::function<void()>& work) {
        try {
            work();
            return "";
        } catch (const std::bad_alloc&) {
            return "there was no memory for its watch";
        } catch (const std::exception& error) {
            return error.what();
        }
    }

    void or_forget(const std::function<void()>& work) {
        if (!reason_for_failure(work).empty()) memory_.forget_writers();
    }

    bool is_chosen(const std::string& kernel) {
        if (settings_.only.empty()) return true;
        const auto fits = [&](const std::string& name) {
            return fnmatch(settings_.only.c_str(), name.c_str(), 0) == 0;
        };
        const auto [found, is_new] = chosen_.try_emplace(kernel);
        if (is_new) found->second = fits(demangled(kernel)) || fits(plain_function_name(kernel));
        return found->second;
    }

    /// The demangler takes ".2" for the number of a clone.
    std::string key_of(const KernelCall& call) {
        std::vector<const LoadedCode*>& namesakes = namesakes_[call.kernel];
        const auto index = std::ranges::find(namesakes, call.code) - namesakes.begin();
        if (index == std::ssize(namesakes)) namesakes.push_back(call.code);
        return index == 0 ? call.kernel : fmt::format("{}.{}", call.kernel, index + 1);
    }

    WatchedCode& code_of(const LoadedCode& loaded) {
        auto& [code, refusal] = code_[&loaded];
        if (!code && refusal.empty()) {
            std::unique_ptr<WatchedCode>& made = code;
            refusal = reason_for_failure(
                [&] { made = std::make_unique<WatchedCode>(loaded, *backend_, memory_); });
        }
        if (!code) fail("{}", refusal);
        return *code;
    }

    /// Takes the stamps for its threads.
    Capture identity_of(const KernelCall& call, uint64_t number) {
        Capture identity;
        identity.launch = number;
        identity.kernel = call.kernel;
        identity.grid = call.grid;
        identity.block = call.block;
        identity.dynamic_shared_bytes = call.dynamic_shared_bytes;
        const uint64_t threads = identity.thread_count();
        if (2 * threads > UINT32_MAX - stamp::first_thread)
            fail("it has too many threads to watch");
        // The watch borrows as many stamps again.
        if (2 * threads > UINT32_MAX - next_stamp_) {
            memory_.forget_writers();
            next_stamp_ = stamp::first_thread;
            ++stamp_series_;
        }
        identity.stamp_series = stamp_series_ + (uint64_t(getpid()) << 32);
        identity.first_stamp = std::exchange(next_stamp_, next_stamp_ + uint32_t(threads));
        return identity;
    }

    /// Leaves the program's memory as it was.
    std::optional<ptx::Stop> watch(const KernelCall& call, const std::string& key, uint64_t number,
                                   std::optional<Capturing>& capturing) {
        if (is_lost_) fail("the GPU had faulted");
        backend_->finish();
        WatchedCode& code = code_of(*call.code);
        WatchedKernel& kernel = code.kernel(call.kernel, settings_);
        if (const std::optional<Span> heap =
                kernel.allocates ? backend_->find_heap() : std::nullopt)
            memory_.add(heap->begin, heap->size, MemoryKind::heap);
        if (!is_chosen(call.kernel)) fail("--only leaves it out");
        Capture identity = identity_of(call, number);
        identity.key = key;
        runner_.prepare(kernel, identity);
        const auto capture = [&] {
            capturing.emplace(journal_, *backend_, memory_, code, kernel, call, identity);
        };
        if (settings_.captures_all || settings_.wanted_launches.contains(number) ||
            (settings_.captures_samples && sampling_.wants(call, roots_of(call, kernel, memory_))))
            capture();

        is_watching_ = true;
        auto [flagged, stop] = runner_.run(code, kernel, call);
        require_known_pointers(kernel, flagged);
        const bool has_news = count_records(key, kernel, flagged);
        if (!capturing && (has_news || stop)) capture();
        if (capturing) capturing->add_watch(std::move(flagged), stop);
        return std::move(stop);
    }

    /// Gives whether any has a suspect that the kernel has not had in that list before.
    bool count_records(const std::string& name, const WatchedKernel& kernel,
                       std::span<const FlaggedThread> flagged) {
        std::map<ptx::Record, uint64_t> counts;
        // The program's launch waits for this, and most threads have their neighbour's record.
        auto last = counts.end();
        for (const FlaggedThread& thread : flagged) {
            if (last == counts.end() || last->first != thread.record)
                last = counts.try_emplace(thread.record).first;
            ++last->second;
        }
        bool has_news = false;
        const auto note = [&](uint32_t suspect, bool reached) {
            if (suspect == 0 || !seen_.emplace(name, suspect, reached).second) return;
            has_news = true;
            if (suspect <= kernel.suspects.size())
                journal_.note_suspect(name, suspect, kernel.suspects[suspect - 1]);
        };
        for (const auto& [record, threads] : counts) {
            journal_.count_threads(name, record, threads);
            for (const uint32_t suspect : record.reached) note(suspect, true);
            for (const uint32_t suspect : record.noted) note(suspect, false);
        }
        return has_news;
    }

    void end_capture(Capturing& capturing, LaunchEnd launched) {
        using enum Capture::End;
        const bool has_finished = launched == LaunchEnd::accepted &&
                                  reason_for_failure([&] { backend_->finish(); }).empty();
        const Capture::End end = has_finished                     ? finished
                                 : launched == LaunchEnd::refused ? never_ran
                                                                  : faulted;
        const std::string reason = reason_for_failure([&] { capturing.end(end); });
        if (!reason.empty()) journal_.note("A launch was saved only in part: " + reason + ".");
        sampling_.spend(capturing.size());
    }

    const std::unique_ptr<Backend> backend_;
    const MonitorSettings settings_;
    JournalWriter journal_;
    ProgramMemory memory_{*backend_, journal_};
    WatchRunner runner_{*backend_, memory_};
    Sampling sampling_;
    std::map<const LoadedCode*, std::pair<std::unique_ptr<WatchedCode>, std::string>> code_;
    std::map<std::string, std::vector<const LoadedCode*>> namesakes_;
    std::map<std::string, bool> chosen_;
    std::set<std::tuple<std::string, uint32_t, bool>> seen_;
    uint32_t next_stamp_ = stamp::first_thread, stamp_series_ = 0;
    bool is_watching_ = false, is_lost_ = false;
};

}  // namespace

std::unique_ptr<Monitor> make_monitor(std::unique_ptr<Backend> backend) {
    const char* const folder = std::getenv(journal_variable);
    return folder ? std::make_unique<LaunchMonitor>(std::move(backend), folder) : nullptr;
}

}  // namespace nancast::program
