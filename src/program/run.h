// One run of a user's program, with a monitor inside it.
#pragma once

#include "base/child.h"
#include "program/command.h"
#include "program/host_lines.h"
#include "program/saved_run.h"

namespace nancast::program {

struct Program {
    enum class Form {
        sources,
        command,  ///< `arguments` are its words.
        capture,  ///< A run that was saved, in the one file of `sources`.
    };

    Sources sources;
    std::vector<std::string> arguments{};
    Variant variant{};
    bool on_gpu = false;  ///< Else the stand-in runtime runs it in the emulator.
    std::string arch = "sm_90";
    std::optional<double> timeout{};  ///< In seconds, for the whole run.
    std::string only{};               ///< A glob for the kernels to watch; empty for all.
    bool checks_all = false;          ///< Every block of every launch, and not a sample.
    Path folder{};                    ///< Its working folder, if not this process's.
    Form form = Form::sources;
    std::optional<double> tolerance{};  ///< Set to look for lost precision too.
};

struct RunOptions {
    ChildStreams streams = ChildStreams::inherited;
    Path output_file{};                    ///< Takes the program's standard output, if it is given.
    Path error_file{};                     ///< The same for its standard error.
    std::set<uint64_t> wanted_launches{};  ///< To be captured in any case.
    bool captures_samples = true;
    std::stop_token abandon{};
};

class ProgramRun {
public:
    /// Builds the program and runs it to its end, or opens the run that was saved. Its captures
    /// last as long as this does.
    ProgramRun(Program program, const RunOptions& options);

    /// Null if that launch was not captured.
    std::shared_ptr<const SavedCapture> capture(uint64_t launch) const;
    /// The lines of the user's code at a host site, innermost first.
    std::span<const HostLine> lines_of(uint32_t site) const;
    /// Units among which that kernel is, built under a variant. Fails with the reason if there are
    /// none.
    std::vector<Code> units(const Variant& variant, const SavedCapture& capture) const;

    Program program;
    ProgramFiles files;
    ChildEnd end;
    Journal journal;
    HostLines host_lines;
    std::optional<CommandBuilds> builds;  ///< For a command.
    std::optional<SavedRun> saved;        ///< For a capture.

private:
    void start(const RunOptions& options);
    void open();

    TemporaryFolder folder_;
};

}  // namespace nancast::program
