#include "base/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <condition_variable>

namespace nancast {

Progress::Progress(std::string label, size_t total)
    : label_(std::move(label)),
      total_(std::max<size_t>(total, 1)),
      on_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() {
    if (drawn_) std::fputs("\r\033[K", stderr);
}

void Progress::advance(size_t steps) {
    if (!on_terminal_) return;
    const std::lock_guard lock(mutex_);
    done_ = std::min(done_ + steps, total_);
    if (since_drawn_.milliseconds() < (drawn_ ? 100 : 700)) return;
    constexpr size_t width = 30;
    fmt::print(stderr, "\r{} [{:<{}}] {:3}%", label_, std::string(width * done_ / total_, '#'),
               width, 100 * done_ / total_);
    drawn_ = true;
    since_drawn_.lap();
}

SlowNotice::SlowNotice(const std::string& work)
    : timer_([work](const std::stop_token& stop) {
          std::mutex mutex;
          std::unique_lock lock(mutex);
          std::condition_variable_any().wait_for(lock, stop, std::chrono::seconds(2),
                                                 [] { return false; });
          if (!stop.stop_requested()) std::fprintf(stderr, "nancast: %s\n", work.c_str());
      }) {}

}  // namespace nancast
