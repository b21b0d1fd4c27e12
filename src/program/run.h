// One run of a user's program, with a monitor inside it.
#pragma once

#include "base/child.h"
#include "program/build.h"
#include "program/capture/capture.h"
#include "program/capture/journal.h"

namespace nancast::program {

struct Program {
    Sources sources;
    std::vector<std::string> arguments{};
    Variant variant{};
    bool on_gpu = false;  ///< Else the stand-in runtime runs it in the emulator.
    std::string arch = "sm_90";
    std::optional<double> timeout{};  ///< In seconds, for the whole run.
    std::string only{};               ///< A glob for the kernels to watch; empty for all.
    bool checks_all = false;          ///< Every block of every launch, and not a sample.
    Path folder{};                    ///< Its working folder, if not this process's.
};

struct RunOptions {
    ChildStreams streams = ChildStreams::inherited;
    Path output_file{};                    ///< Takes the program's standard output, if it is given.
    Path error_file{};                     ///< The same for its standard error.
    std::set<uint64_t> wanted_launches{};  ///< To be captured in any case.
    bool captures_samples = true;
    std::stop_token abandon{};
};

struct HostLine {
    std::string file;
    uint32_t line = 0;
    std::string function;
};

class ProgramRun {
public:
    /// Builds the program and runs it to its end. Its captures last as long as this does.
    ProgramRun(Program program, const RunOptions& options);

    /// Null if that launch was not captured.
    std::shared_ptr<const SavedCapture> capture(uint64_t launch) const;
    /// The lines of the user's code at a host site, innermost first.
    std::span<const HostLine> lines_of(uint32_t site) const;

    const Program program;
    const BuiltProgram built;
    ChildEnd end;
    Journal journal;

private:
    void find_host_lines();

    TemporaryFolder folder_;
    std::map<uint32_t, std::vector<HostLine>> host_lines_;
};

}  // namespace nancast::program
