// One libFuzzer program for all targets: nancast-fuzz --target=NAME --seeds=FOLDER [its options].
#include <fmt/core.h>

#include <cstdint>
#include <cstdlib>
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
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
    nancast::test::accepts(chosen_target, {reinterpret_cast<const char*>(data), size});
    return 0;
}
