#include "program/debugging.h"

#include <algorithm>

namespace nancast::test {

std::string program_case(const std::string& name) {
    return source_path("tests/program/cases") / name;
}

int line_holding(const std::string& text, std::string_view part) {
    const size_t at = text.find(part);
    EXPECT_NE(at, text.npos) << part;
    return 1 + static_cast<int>(std::ranges::count(text.substr(0, at), '\n'));
}

std::vector<int> chain_lines(const Report& finding) {
    std::vector<int> lines;
    for (const Report& step : finding.at("chain"))
        lines.push_back(step.at("stack").empty() ? 0 : step["stack"][0].at("line").get<int>());
    return lines;
}

Report ProgramReport::only_finding() const {
    EXPECT_EQ(findings().size(), 1) << findings().dump(2);
    return findings().at(0);
}

OnProgramDevice::Words OnProgramDevice::command(const std::string& name, const Words& words) {
    Words all{nancast_program(), name, "--device", device_word()};
    all.insert(all.end(), words.begin(), words.end());
    return all;
}

ProgramReport OnProgramDevice::report_of(const Outcome& outcome) {
    if (outcome.out.empty()) return {outcome, {}};
    ProgramReport report{outcome, Report::parse(outcome.out)};
    EXPECT_EQ(report.json.at("device"), device_word());
    if (report.json.contains("findings")) {
        // The last rule is for kernels: a sound program may have notes, and its output is held to
        // that of a plain run instead.
        Report checked = report.json;
        checked["differing_under_watch"] = 0;
        checked["notes"].clear();
        expect_truth(checked);
    }
    return report;
}

ProgramReport OnProgramDevice::explain(Words words) {
    words.insert(words.begin(), "--json");
    const Outcome outcome = run_program(command("explain", words));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return report_of(outcome);
}

OnProgramDevice::Words OnProgramDevice::assorted(const std::string& name, Words options) {
    options.insert(options.end(), {program_case("assorted.cu"), "--", name});
    return options;
}

void OnProgramDevice::expect_assorted(const Report& finding, const char* cause,
                                      const char* comment) {
    const std::string file = program_case("assorted.cu");
    EXPECT_EQ(finding.at("cause"), cause);
    EXPECT_EQ(finding.at("file"), file);
    EXPECT_EQ(finding.at("line"), line_holding(read_file(file), comment));
}

ProgramReport OnProgramDevice::draw(Words words, const std::string& file) const {
    words.insert(words.begin(), {"--json", "-o", scratch / file});
    const Outcome outcome = run_program(command("render", words));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return report_of(outcome);
}

}  // namespace nancast::test
