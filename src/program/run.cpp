#include "program/run.h"

#include "base/activity.h"
#include "base/error.h"
#include "base/text.h"

namespace nancast::program {
namespace {

/// The loader splits its list at spaces and colons, which the libraries' own paths may have, so
/// they get links in `folder`. What the user's environment preloads stays, behind them.
std::string preload_setting(const std::vector<Path>& libraries, const Path& folder) {
    std::vector<std::string> links;
    for (const Path& library : libraries)
        create_symlink(library, links.emplace_back(folder / library.filename()));
    if (const char* others = std::getenv("LD_PRELOAD")) links.emplace_back(others);
    return "LD_PRELOAD=" + join(links, ":");
}

/// Puts the user's build folder back, however the run ends.
struct BuildUndoing {
    ~BuildUndoing() { undo_builds(journal_folder); }

    const Path& journal_folder;
};

}  // namespace

ProgramRun::ProgramRun(Program given, const RunOptions& options) : program(std::move(given)) {
    program.form == Program::Form::capture ? open() : start(options);
}

void ProgramRun::start(const RunOptions& options) {
    const Path& folder = folder_.path();
    files = program_files(program.sources.files);
    ChildOptions child{.command = program.arguments,
                       .streams = options.streams,
                       .timeout = program.timeout,
                       .abandon = options.abandon,
                       .output_file = options.output_file,
                       .error_file = options.error_file,
                       .folder = program.folder};
    MonitorSettings settings{program.only, files.library_folders, options.wanted_launches,
                             options.captures_samples,
                             program.checks_all && options.captures_samples};
    std::vector<Path> libraries;
    if (program.form == Program::Form::command) {
        settings.builds =
            builds.emplace(program.variant, program.arch, program.on_gpu, folder).settings();
        child.environment = builds->environment();
        libraries.push_back(preloaded_library("toolchain"));
    } else {
        child.command.insert(
            child.command.begin(),
            build_program(program.sources, program.variant, program.arch).executable);
    }
    libraries.push_back(preloaded_library(program.on_gpu ? "driver" : "runtime"));
    child.environment.insert(child.environment.end(),
                             {preload_setting(libraries, folder),
                              fmt::format("{}={}", journal_variable, folder.string())});
    settings.write(folder);
    const Activity activity(fmt::format("running the program as {}, {}",
                                        variant_name(program.variant),
                                        program.on_gpu ? "on the GPU" : "in the emulator"));

    const BuildUndoing undoing{folder};
    end = run_child(child);
    journal = Journal::read(folder);
    if (!journal.captures.empty()) host_lines = find_host_lines(journal, files);
}

void ProgramRun::open() {
    saved = open_saved_run(program.sources.files.at(0), folder_.path());
    program.variant = saved->variant;
    program.on_gpu = saved->on_gpu;
    program.timeout = saved->timeout;
    files = saved->files;
    end = saved->end;
    journal = saved->journal;
    host_lines = saved->host_lines;
}

std::shared_ptr<const SavedCapture> ProgramRun::capture(uint64_t launch) const {
    if (!journal.captures.contains(launch)) return nullptr;
    return std::make_shared<const SavedCapture>(folder_.path(), launch);
}

std::span<const HostLine> ProgramRun::lines_of(uint32_t site) const {
    const auto found = host_lines.find(site);
    return found == host_lines.end() ? std::span<const HostLine>() : found->second;
}

std::vector<Code> ProgramRun::units(const Variant& variant, const SavedCapture& capture) const {
    if (builds) return builds->units(variant, capture, files);
    if (saved) return saved->debug_units(capture);
    return compile_units(program.sources, variant, program.arch);
}

}  // namespace nancast::program
