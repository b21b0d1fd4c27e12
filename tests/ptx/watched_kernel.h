#pragma once

#include <bit>
#include <cstring>
#include <set>

#include "base/text.h"
#include "ptx/contraction.h"
#include "ptx/watch/passes.h"
#include "small_kernels.h"

namespace nancast::test {

/// Four threads of a `small_kernel`, run under a watch pass. %f0 holds the thread's number. The
/// body leaves its result in %f9, and each of its lines counts as that line of the source.
class WatchedKernel {
public:
    using Lines = std::set<uint32_t>;
    using Pass = ptx::Suspects (*)(const ptx::WatchTarget&);

    WatchedKernel(Pass pass, const std::string& body, const std::string& declarations = "",
                  uint32_t dynamic_shared_bytes = 0) {
        std::string text = "cvt.rn.f32.u32 %f0, %r0;\n";
        int number = 0;
        for (const std::string_view line : split(body, '\n')) {
            text += ".loc 1 " + std::to_string(++number) + " 1\n" + std::string(line) + "\n";
        }
        text += ".loc 1 99 1\nst.global.f32 [%rd0], %f9;";
        module = ptx::parse(small_kernel(text, declarations));
        ptx::contract(module);
        const ptx::DebugInfo debug(module);
        const ptx::Contexts contexts(module, {[](auto) { return ptx::FileKind::user; }});
        const ptx::Suspects suspects = pass({module, contexts, debug});

        SmallLaunch launch(ptx::print(module), 4);
        launch.launch.dynamic_shared_bytes = dynamic_shared_bytes;
        std::array<ptx::Record, 4> records{};
        launch.launch.buffers.push_back({records.data(), sizeof records, true, "the records"});
        const ptx::WatchMemory memory{reinterpret_cast<uintptr_t>(records.data())};
        std::memcpy(launch.program.variable(memory.variable).data(), &memory, sizeof memory);
        stop = launch.run();
        const auto add_lines = [&](Lines& lines, std::span<const uint16_t> numbers) {
            for (const uint16_t listed : numbers) {
                const ptx::Suspects::Suspect* suspect = suspects.at(listed);
                if (suspect != nullptr) lines.insert(module.locations[suspect->location].line);
            }
        };
        for (size_t thread = 0; thread < 4; ++thread) {
            const ptx::Record& record = records[thread];
            results[thread] = std::bit_cast<float>(launch.words[thread]);
            add_lines(reached[thread], record.reached);
            add_lines(noted[thread], record.noted);
            reached_numbers[thread].insert(record.reached.begin(), record.reached.end());
            reached_numbers[thread].erase(0);
        }
    }

    ptx::Module module;  ///< As the pass left it.
    std::optional<ptx::Stop> stop;
    std::array<float, 4> results{};
    std::array<Lines, 4> reached, noted;  ///< The lines that each thread's record names.
    std::array<std::set<uint32_t>, 4> reached_numbers;
};

}  // namespace nancast::test
