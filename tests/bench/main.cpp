#include <algorithm>
#include <cstdio>

#include "base/error.h"
#include "base/version.h"
#include "bench/sections.h"
#include "raycast/device.h"

namespace nancast::bench {
namespace {

int run_sections(const Options& options) {
    Report report(options.json);
    report.set("/version", std::string(version()));
    Workspace workspace(make_device);
    const auto& chosen = options.sections;
    for (const Section& section : sections()) {
        if (!chosen.empty() && std::ranges::count(chosen, section.name) == 0) continue;
        report.say(fmt::format("{}: {}", section.name, section.help));
        try {
            section.run({options, report, workspace});
        } catch (const Error& error) {
            if (error.kind() != ErrorKind::device) throw;
            report.skip(std::string(section.name), error.what());
        }
    }
    return report.finish();
}

}  // namespace
}  // namespace nancast::bench

int main(int argc, char** argv) {
    try {
        const auto options = nancast::bench::parse_options(argc, argv);
        return options ? nancast::bench::run_sections(*options) : 0;
    } catch (const std::exception& error) {
        std::fprintf(stderr, "nancast-bench: %s\n", error.what());
        const auto* own = dynamic_cast<const nancast::Error*>(&error);
        return own != nullptr ? own->exit_status() : 2;
    }
}
