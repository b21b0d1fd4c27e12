#include "base/progress.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>

namespace nancast {
namespace {

std::string rough_duration(double milliseconds) {
    const auto seconds = static_cast<long>(milliseconds / 1000) + 1;
    return seconds < 100 ? fmt::format("{} s", seconds)
                         : fmt::format("{} min", (seconds + 30) / 60);
}

}  // namespace

Progress::Progress(std::string label, size_t total, double delay)
    : label_(std::move(label)),
      total_(std::max<size_t>(total, 1)),
      on_terminal_(isatty(STDERR_FILENO) != 0),
      next_drawing_(delay) {}

Progress::~Progress() {
    if (drawn_) std::fputs("\r\033[K", stderr);
}

void Progress::advance(size_t steps) {
    if (!on_terminal_) return;
    const std::lock_guard lock(mutex_);
    done_ = std::min(done_ + steps, total_);
    const double elapsed = clock_.milliseconds();
    if (elapsed < next_drawing_ || done_ == 0) return;
    const double left = elapsed * static_cast<double>(total_ - done_) / static_cast<double>(done_);
    constexpr size_t width = 30;
    fmt::print(stderr, "\r{} [{:<{}}] {:3}%, {} left\033[K", label_,
               std::string(width * done_ / total_, '#'), width, 100 * done_ / total_,
               rough_duration(left));
    drawn_ = true;
    next_drawing_ = elapsed + 100;
}

}  // namespace nancast
