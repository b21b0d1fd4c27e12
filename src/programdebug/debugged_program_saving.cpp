// What `--capture` takes of a run.
#include "base/hash.h"
#include "programdebug/debugged_program.h"

namespace nancast::program {
namespace {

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
        for (const auto& [site, lines] : saved_.host_lines = run_.host_lines) {
            for (const HostLine& line : lines) add_text(line.file);
        }
        saved_.files.texts = std::make_shared<const ProgramFiles::Texts>(texts_);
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
        for (const std::shared_ptr<const Code>& built : {code.own, code.debug}) {
            if (!built) continue;
            for (const auto& [number, file] : built->rewritten->files) add_text(file);
        }
    }

    void add_text(const std::string& file) {
        if (texts_.contains(file) || source_.owner_of(file) != FileOwner::user) return;
        if (std::optional<std::string> text = source_.text_of(file))
            texts_[file] = std::move(*text);
    }

    Captures& captures_;
    const ProgramRun& run_;
    const Source source_ = program_source(run_.files);
    SavedRun saved_;
    ProgramFiles::Texts texts_;
};

}  // namespace

std::string DebuggedProgram::capture_file(uint64_t launch) {
    const ProgramRun& holder = subject(launch)->run;
    Captures* captures = &analysis_->captures;
    for (const std::unique_ptr<Captures>& later : later_captures_) {
        if (&later->run == &holder) captures = later.get();
    }
    return RunSaver(*captures, launch).encode();
}

}  // namespace nancast::program
