// One libFuzzer program for all targets:
//   nancast-fuzz --target=NAME [--seeds=FOLDER] [--cpu-seconds=N] [libFuzzer's options]
#include <fmt/core.h>

#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <ctime>
#include <span>

#include "base/file.h"
#include "fuzz/targets/targets.h"

namespace {

nancast::test::FuzzTarget chosen_target;

/// libFuzzer leaves alone the arguments that start with two dashes.
std::string value_of(std::string_view option, std::span<char*> arguments) {
    for (const std::string_view argument : arguments) {
        if (argument.starts_with(option)) return std::string(argument.substr(option.size()));
    }
    return "";
}

/// libFuzzer's own limit is in wall time, which a busy machine wastes. On SIGUSR1 it ends in order.
void stop_after_cpu_seconds(time_t seconds) {
    sigevent event{};
    event.sigev_notify = SIGEV_SIGNAL;
    event.sigev_signo = SIGUSR1;
    timer_t timer{};
    const itimerspec once{{}, {seconds, 0}};
    if (timer_create(CLOCK_PROCESS_CPUTIME_ID, &event, &timer) != 0 ||
        timer_settime(timer, 0, &once, nullptr) != 0)
        std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(const int* count, char*** words) {
    const std::span arguments(*words, static_cast<size_t>(*count));
    const auto targets = nancast::test::fuzz_targets();
    for (const auto& target : targets) {
        if (target.name == value_of("--target=", arguments)) chosen_target = target;
    }
    if (chosen_target.name.empty()) {
        for (const auto& target : targets) fmt::print("{}\n", target.name);
        std::exit(*count == 1 ? 0 : 2);
    }
    if (const nancast::Path folder = value_of("--seeds=", arguments); !folder.empty()) {
        int number = 0;
        for (const std::string& seed : chosen_target.seeds()) {
            nancast::write_file(folder / fmt::format("seed-{}", number++), seed);
        }
    }
    if (const std::string seconds = value_of("--cpu-seconds=", arguments); !seconds.empty())
        stop_after_cpu_seconds(std::stol(seconds));
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    nancast::test::accepts(chosen_target, {reinterpret_cast<const char*>(data), size});
    return 0;
}
