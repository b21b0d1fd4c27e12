// Run by the build: compiles the ray caster's own kernels into the cache that is installed with it.
// The arguments are CMake's names for cards: 86, 90-real, 75-virtual or all-major.
#include <fmt/core.h>

#include <algorithm>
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
    const std::set<std::string> cards = wanted_cards(names);
    std::vector<Job> jobs(cards.size());
    std::ranges::transform(cards, jobs.begin(), [](const std::string& card) {
        Job job;
        job.arch = card;
        return job;
    });
    parallel_for(jobs.size(), [&](size_t i) {
        compile_kernel(jobs[i], Entry::passes);
        compile_library(jobs[i]);
    });
    compile_library(Job{});  // For the emulator.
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
