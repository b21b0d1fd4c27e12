// Runs of the shipped nancast on whole programs.
#pragma once

#include <nlohmann/json.hpp>

#include "explain/truth.h"
#include "image/png.h"
#include "support/devices.h"
#include "support/files.h"
#include "support/process.h"

namespace nancast::test {

/// The file of that name in cases/.
std::string program_case(const std::string& name);

/// The number of the first line of `text` that holds `part`.
int line_holding(const std::string& text, std::string_view part);

/// The line of each step of a finding's chain, in the file that it has innermost.
std::vector<int> chain_lines(const Report& finding);

/// What nancast did, and its report, which is null if it printed none.
struct ProgramReport : Outcome {
    Report json;

    const Report& findings() const { return json.at("findings"); }
    /// Fails the test unless there is exactly one.
    Report only_finding() const;
};

class OnProgramDevice : public OnDevice {
protected:
    using Words = std::vector<std::string>;

    /// "nancast COMMAND --device DEVICE", and then `words`.
    static Words command(const std::string& name, const Words& words);

    /// Parses what was printed, and holds a report of `explain` to its promises.
    static ProgramReport report_of(const Outcome& outcome);

    /// With --json. Expects status 0.
    static ProgramReport explain(Words words);

    /// The words for a case of cases/assorted.cu, after `options`.
    static Words assorted(const std::string& name, Words options = {});

    /// Expects that cause at the line of cases/assorted.cu that has `comment`.
    static void expect_assorted(const Report& finding, const char* cause, const char* comment);

    /// With --json, into `file` of the scratch folder. Expects status 0.
    ProgramReport draw(Words words, const std::string& file = "out.png") const;
    Image<Rgb8> drawn() const { return read_png(scratch / "out.png").image; }

    ScratchFolder scratch;
};

}  // namespace nancast::test
