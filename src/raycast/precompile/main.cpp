// Run by the build: compiles the ray caster's own kernels into the cache that is installed with it.
// The arguments are CMake's names for cards: 86, 90-real, 75-virtual or all-major.
#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <set>

#include "base/parallel.h"
#include "raycast/code/kernel_code.h"

namespace nancast {
namespace {

/// Those that this NVRTC knows, and that the build has machine code for.
std::set<std::string> wanted_cards(std::span<char* const> names) {
    std::set<std::string> cards;
    for (const int card : cuda::nvrtc_architectures()) {
        const std::string number = std::to_string(card);
        if (std::ranges::any_of(names, [&](std::string_view name) {
                return name.starts_with("all") || name == number || name == number + "-real";
            }))
            cards.insert("sm_" + number);
    }
    return cards;
}

void precompile(std::span<char* const> names) {
    std::vector<std::function<void()>> tasks;
    const auto add_for = [&](const std::string& card, Stage stage) {
        Job job;
        job.arch = card;
        if (stage == Stage::cubin) tasks.emplace_back([=] { compile_kernel(job, Entry::passes); });
        tasks.emplace_back([=] { compile_library(job); });
        // What `compare` measures holes against.
        job.variant = parse_variant("reference");
        tasks.emplace_back([=] { compile_kernel(job, Entry::plain, stage); });
    };
    for (const std::string& card : wanted_cards(names)) add_for(card, Stage::cubin);
    add_for(Job{}.arch, Stage::ptx);  // For the emulator.
    parallel_for(tasks.size(), [&](size_t i) { tasks[i](); });
}

}  // namespace
}  // namespace nancast

int main(int count, char** arguments) {
    try {
        nancast::precompile({arguments + 1, arguments + count});
    } catch (const std::exception& error) {
        fmt::print(stderr, "The kernels will be compiled when first used: {}\n", error.what());
    }
}
