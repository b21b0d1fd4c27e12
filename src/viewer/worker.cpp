#include "viewer/worker.h"

#include <chrono>
#include <utility>

namespace nancast::viewer {

Worker::Worker(std::function<void()> wake) : wake_(std::move(wake)), thread_([this] { serve(); }) {}

Worker::~Worker() {
    {
        const std::lock_guard lock(mutex_);
        closing_ = true;
    }
    changed_.notify_all();
    thread_.join();
}

void Worker::start(std::function<Finish()> work, Failed failed) {
    busy_ = true;
    {
        const std::lock_guard lock(mutex_);
        work_ = std::move(work);
        failed_ = std::move(failed);
    }
    changed_.notify_all();
}

bool Worker::collect(double milliseconds) {
    if (!busy_) return false;
    std::unique_lock lock(mutex_);
    const std::chrono::duration<double, std::milli> patience(milliseconds);
    if (milliseconds > 0) {
        is_awaited_ = true;
        changed_.wait_for(lock, patience, [this] { return finish_ != nullptr; });
        is_awaited_ = false;
    }
    if (!finish_) return false;
    const Finish finish = std::exchange(finish_, nullptr);
    lock.unlock();
    busy_ = false;
    finish();
    return true;
}

void Worker::serve() {
    std::unique_lock lock(mutex_);
    while (true) {
        changed_.wait(lock, [this] { return closing_ || work_ != nullptr; });
        if (closing_) return;
        const auto work = std::exchange(work_, nullptr);
        const Failed failed = std::exchange(failed_, nullptr);
        lock.unlock();
        Finish finish;
        try {
            finish = work();
        } catch (const Error& error) {
            finish = [failed, error] { failed(error); };
        } catch (const std::exception& other) {
            finish = [failed, error = Error(ErrorKind::input, other.what())] { failed(error); };
        }
        lock.lock();
        finish_ = std::move(finish);
        const bool must_wake = wake_ && !is_awaited_;
        lock.unlock();
        changed_.notify_all();
        if (must_wake) wake_();
        lock.lock();
    }
}

}  // namespace nancast::viewer
