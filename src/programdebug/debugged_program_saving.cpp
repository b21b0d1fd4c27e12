// What `--capture` takes of a run.
#include "base/hash.h"
#include "programdebug/debugged_program.h"

namespace nancast::program {
namespace {

/// Those of the user's files that the launches' code, or a line of the host's, names.
ProgramFiles::Texts texts_named_by(Captures& captures, const std::set<uint64_t>& launches) {
    std::set<std::string> names;
    for (const uint64_t launch : launches) {
        const KernelCode& code = captures.code.of(*captures.run.capture(launch));
        for (const std::shared_ptr<const Code>& built : {code.own, code.debug}) {
            if (!built) continue;
            for (const auto& [number, file] : built->rewritten->files) names.insert(file);
        }
    }
    for (const auto& [site, lines] : captures.run.host_lines) {
        for (const HostLine& line : lines) names.insert(line.file);
    }
    const Source source = program_source(captures.run.files);
    ProgramFiles::Texts texts;
    for (const std::string& name : names) {
        if (source.owner_of(name) != FileOwner::user) continue;
        if (std::optional<std::string> text = source.text_of(name)) texts[name] = std::move(*text);
    }
    return texts;
}

class RunSaver {
public:
    RunSaver(Captures& captures, uint64_t launch) : captures_(captures), run_(captures.run) {
        const Program& program = run_.program;
        saved_ = {program.variant,
                  program.on_gpu,
                  program.timeout,
                  run_.end,
                  launch,
                  run_.files,
                  run_.journal,
                  {},
                  {},
                  {}};
    }

    std::string encode() {
        std::vector<std::shared_ptr<const SavedCapture>> captures;
        for (const uint64_t launch : captures_.with_sources(saved_.launch))
            add_launch(*captures.emplace_back(run_.capture(launch)));
        saved_.host_lines = run_.host_lines;
        saved_.files.texts = std::make_shared<const ProgramFiles::Texts>(
            texts_named_by(captures_, saved_.journal.captures));
        return encode_saved_run(saved_, captures);
    }

private:
    void add_launch(const SavedCapture& capture) {
        for (const std::string& unit : capture.unit_files)
            saved_.ptx[unit] = read_file(capture.folder / unit);
        const KernelCode& code = captures_.code.of(capture);
        SavedRun::DebugBuild& build = saved_.debug_builds[capture.launch];
        build.obstacle = code.no_debug_reason;
        for (const Code& unit : code.debug_units) {
            build.units.push_back({content_hash(unit.ptx) + ".ptx", unit.log});
            saved_.ptx[build.units.back().ptx] = unit.ptx;
        }
    }

    Captures& captures_;
    const ProgramRun& run_;
    SavedRun saved_;
};

}  // namespace

ProgramFiles::Texts DebuggedProgram::users_texts() {
    return texts_named_by(analysis_->captures, analysis_->captures.run.journal.captures);
}

std::string DebuggedProgram::capture_file(uint64_t launch) {
    const ProgramRun& holder = subject(launch)->run;
    Captures* captures = &analysis_->captures;
    for (const std::unique_ptr<Captures>& later : later_captures_) {
        if (&later->run == &holder) captures = later.get();
    }
    return RunSaver(*captures, launch).encode();
}

}  // namespace nancast::program
