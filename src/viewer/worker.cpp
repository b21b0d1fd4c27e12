#include "viewer/worker.h"

#include <chrono>
#include <utility>

namespace nancast::viewer {

Worker::Worker(Hooks hooks)
    : hooks_(std::move(hooks)), thread_(std::bind_front(&Worker::serve, this)) {}

void Worker::start(Work work, Failed failed) {
    cancel();
    next_.emplace(std::move(work), std::move(failed));
    start_next();
}

void Worker::cancel() {
    next_.reset();
    stop_.request_stop();
}

void Worker::start_next() {
    if (busy_ || !next_) return;
    busy_ = true;
    const std::lock_guard lock(mutex_);
    std::tie(work_, failed_) = std::move(*next_);
    next_.reset();
    stop_ = {};
    changed_.notify_all();
}

bool Worker::collect(double milliseconds) {
    if (!busy_) return false;
    std::unique_lock lock(mutex_);
    if (milliseconds > 0) {
        is_awaited_ = true;
        changed_.wait_for(lock, std::chrono::duration<double, std::milli>(milliseconds),
                          [this] { return outcome_.has_value(); });
        is_awaited_ = false;
    }
    if (!outcome_) return false;
    const Outcome outcome = std::move(*outcome_);
    outcome_.reset();
    lock.unlock();

    busy_ = false;
    const Failed failed = std::exchange(failed_, nullptr);
    const bool is_wanted = !stop_.stop_requested();
    try {
        if (const Error* error = std::get_if<Error>(&outcome)) throw *error;
        if (is_wanted) std::get<Finish>(outcome)();
    } catch (const Error& error) {
        if (is_wanted) failed(error);
        check_gpu(error);
    }
    start_next();
    return true;
}

void Worker::check_gpu(const Error& error) const {
    if (error.kind() == ErrorKind::device_lost) hooks_.gpu_lost(error);
}

void Worker::serve(const std::stop_token& closing) {
    std::unique_lock lock(mutex_);
    while (changed_.wait(lock, closing, [this] { return work_ != nullptr; })) {
        const Work work = std::exchange(work_, nullptr);
        const std::stop_token cancelled = stop_.get_token();
        lock.unlock();
        Outcome outcome;
        try {
            outcome = work(cancelled);
        } catch (const Error& error) {
            outcome = error;
        } catch (const std::exception& other) {
            outcome = Error(ErrorKind::input, other.what());
        }
        lock.lock();
        outcome_ = std::move(outcome);
        changed_.notify_all();
        if (hooks_.wake && !is_awaited_) hooks_.wake();
    }
}

}  // namespace nancast::viewer
