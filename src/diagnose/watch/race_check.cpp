#include "diagnose/watch/race_check.h"

#include <algorithm>

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"

namespace nancast {
namespace {

/// Of a launch that ran on the GPU.
constexpr uint64_t most_checked_blocks = 64;

bool uses_shared_memory(const ptx::Module& module) {
    return std::ranges::any_of(module.functions, [](const ptx::Function& function) {
        return std::ranges::count(function.body, ptx::Space::shared, &ptx::Instruction::space) > 0;
    });
}

/// A thread of each block to check.
std::vector<Thread> checked_blocks(const Workload& workload, bool all,
                                   std::vector<std::string>& notes) {
    std::vector<Thread> blocks;
    uint64_t total = 0;
    for (size_t launch = 0; launch < workload.launches.size(); ++launch) {
        const ptx::Dim3 grid = workload.launches[launch].grid;
        const std::vector<uint64_t>& chosen = workload.launches[launch].blocks;
        for (const uint64_t block : chosen)
            blocks.push_back({launch, {spatial_index(block, grid)}});
        if (!chosen.empty()) continue;
        const uint64_t count = all ? volume(grid) : std::min(volume(grid), most_checked_blocks);
        for (uint64_t i = 0; i < count; ++i) {
            blocks.push_back(
                {launch, {spatial_index((2 * i + 1) * volume(grid) / (2 * count), grid)}});
        }
        total += volume(grid);
    }
    if (blocks.size() < total) {
        notes.push_back(fmt::format(
            "Races in shared memory were sought in {} of the {} blocks, and are counted in those. "
            "--device emulator checks all.",
            blocks.size(), with_commas(total)));
    }
    return blocks;
}

}  // namespace

void attribute_races(const Replayer& replayer, Attribution& attribution,
                     std::optional<ElementRange> only, std::vector<ElementGroup>& groups,
                     std::vector<std::string>& notes) {
    const Subject& subject = replayer.subject;
    const Scope& scope = replayer.scope;
    const std::shared_ptr<Build> build = Build::of(subject, scope);
    // The -G build has none of the shared memory that only a switch asks for.
    if (!uses_shared_memory(Build::for_unwritten(subject, scope)->module())) return;
    Workload workload = subject.workload(scope, emulator());
    workload.code = build->untouched;
    const std::vector<Thread> blocks =
        only ? std::vector{subject.thread_of(scope, only->begin)}
             : checked_blocks(workload, !replayer.untouched.executor.is_gpu(), notes);
    std::vector<std::vector<ptx::Race>> races(blocks.size());
    parallel_for(blocks.size(), [&](size_t i) {
        ptx::RaceDetector detector;
        trace(workload, blocks[i], detector);
        races[i] = std::move(detector.races);
    });

    // A record lists findings here, from 1.
    std::map<std::pair<const ptx::Instruction*, const ptx::Instruction*>, size_t> findings;
    std::map<uint32_t, ptx::Record> records{{0, {}}};
    for (size_t i = 0; i < blocks.size(); ++i) {
        const ptx::Dim3 size = workload.launches[blocks[i].launch].block;
        for (const ptx::Race& race : races[i]) {
            for (const uint32_t number : race.threads) {
                const Thread thread{blocks[i].launch,
                                    {blocks[i].id.block, spatial_index(number, size)}};
                const auto element = static_cast<uint32_t>(subject.element_of(scope, thread));
                if (only && element != only->begin) continue;
                const auto [found, is_new] =
                    findings.try_emplace({race.earlier.instruction, race.later.instruction});
                if (is_new)
                    found->second =
                        attribution.merge(race_finding(subject, scope, race, element, size));
                auto& listed = records[element].noted;
                *std::find(listed.begin(), listed.end() - 1, 0) =
                    static_cast<uint16_t>(found->second + 1);
                records.try_emplace(element + 1);
            }
        }
    }
    RecordRuns runs;
    for (const auto& [element, record] : records) runs.add(element, record);
    split_groups(groups, runs);
    for (ElementGroup& group : groups) {
        for (const size_t number : group.record.noted) {
            if (number != 0) group.verdict.findings.insert(number - 1);
        }
    }
}

}  // namespace nancast
