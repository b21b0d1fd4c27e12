#pragma once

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

    WatchedKernel(Pass pass, const std::string& body, const std::string& declarations = "") {
        std::string text =
            "cvt.rn.f32.u32 %f0, %r0; mad.wide.u32 %rd1, %r0, 12, %rd0; add.u64 %rd1, %rd1, 16;\n"
            "{ .reg .b64 nancast_record; mov.b64 nancast_record, %rd1; }\n";
        int number = 0;
        for (const std::string_view line : split(body, '\n')) {
            text += ".loc 1 " + std::to_string(++number) + " 1\n" + std::string(line) + "\n";
        }
        text +=
            ".loc 1 99 1\n{ .reg .f32 nancast_output; mov.f32 nancast_output, %f9; }\n"
            "st.global.f32 [%rd0], %f9;";
        ptx::Module module = ptx::parse(small_kernel(text, declarations));
        ptx::contract(module);
        const ptx::DebugInfo debug(module);
        const ptx::Contexts contexts(module, [](auto) { return ptx::FileKind::user; });
        const ptx::Suspects suspects = pass({module, contexts, debug, {3, 5, 4}});

        SmallLaunch launch(ptx::print(module), 20);
        launch.launch.block.x = 4;
        stop = launch.run();
        for (size_t thread = 0; thread < 4; ++thread) {
            std::memcpy(&results[thread], &launch.words[thread], 4);
            std::array<uint16_t, 8> record{};
            std::memcpy(record.data(), &launch.words[4 + 4 * thread], sizeof record);
            for (size_t i = 0; i < record.size(); ++i) {
                if (record[i] == 0) continue;
                if (i < 3) reached_numbers[thread].insert(record[i]);
                const ptx::Suspects::Suspect* suspect = suspects.at(record[i]);
                if (suspect == nullptr) continue;
                (i < 3 ? reached : noted)[thread].insert(module.locations[suspect->location].line);
            }
        }
    }

    std::optional<ptx::Stop> stop;
    std::array<float, 4> results{};
    std::array<Lines, 4> reached, noted;  ///< The lines that each thread's record names.
    std::array<std::set<uint32_t>, 4> reached_numbers;
};

}  // namespace nancast::test
