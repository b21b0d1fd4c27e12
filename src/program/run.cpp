#include "program/run.h"

#include <algorithm>

#include "base/demangle.h"
#include "base/error.h"
#include "base/text.h"

namespace nancast::program {
namespace {

/// What the user's environment preloads stays, behind the monitor.
std::string preload_setting(const Path& library) {
    const char* const others = std::getenv("LD_PRELOAD");
    return "LD_PRELOAD=" + library.string() + (others ? std::string(":") + others : "");
}

/// By return address: its line, then those of the calls that it was inlined into.
std::map<uint64_t, std::vector<HostLine>> lines_at(const Path& executable,
                                                   const std::set<uint64_t>& addresses,
                                                   const Path& scratch_file) {
    // nvcc needs binutils, so this is there.
    ChildOptions addr2line{
        .command = {"addr2line", "--addresses", "--inlines", "--functions", "-e", executable},
        .streams = ChildStreams::none,
        .output_file = scratch_file,
        .catches_interrupt = false};
    for (const uint64_t address : addresses)
        addr2line.command.push_back(fmt::format("{:#x}", address - 1));
    run_child(addr2line);
    std::map<uint64_t, std::vector<HostLine>> lines;
    uint64_t address = 0;
    const std::string output = read_file(scratch_file);
    // Each address is followed by pairs of lines: a function, and a place in it.
    const std::vector<std::string_view> rows = split(output, '\n');
    for (size_t i = 0; i + 1 < rows.size(); ++i) {
        if (rows[i].starts_with("0x")) {
            address = std::stoull(std::string(rows[i]), nullptr, 16) + 1;
            continue;
        }
        const std::string function = plain_function_name(std::string(rows[i++]));
        const std::string_view place = rows[i].substr(0, rows[i].rfind(" (discriminator"));
        const size_t colon = place.rfind(':');
        if (const uint32_t number = text_as<uint32_t>(place.substr(colon + 1)).value_or(0))
            lines[address].push_back({std::string(place.substr(0, colon)), number, function});
    }
    return lines;
}

}  // namespace

ProgramRun::ProgramRun(Program given, const RunOptions& options)
    : program(std::move(given)),
      built(build_program(program.sources, program.variant, program.arch)) {
    MonitorSettings settings{program.only,
                             {},
                             options.wanted_launches,
                             options.captures_samples,
                             program.checks_all && options.captures_samples};
    for (const Path& folder : library_folders()) settings.library_folders.push_back(folder / "");
    settings.write(folder_.path());

    // The loader splits its list at spaces and colons, which the library's own path may have.
    const Path library = folder_.path() / "monitor.so";
    create_symlink(monitor_library(program.on_gpu), library);
    ChildOptions child{
        .command = {built.executable},
        .environment = {preload_setting(library),
                        fmt::format("{}={}", journal_variable, folder_.path().string())},
        .streams = options.streams,
        .timeout = program.timeout,
        .abandon = options.abandon,
        .output_file = options.output_file,
        .error_file = options.error_file,
        .folder = program.folder};
    child.command.insert(child.command.end(), program.arguments.begin(), program.arguments.end());
    end = run_child(child);
    journal = Journal::read(folder_.path());
    if (!journal.captures.empty()) find_host_lines();
}

void ProgramRun::find_host_lines() {
    const std::string executable = weakly_canonical(built.executable);
    std::set<uint64_t> addresses;
    for (const auto& [site, frames] : journal.sites) {
        for (const HostFrame& frame : frames) {
            if (frame.object == executable) addresses.insert(frame.offset);
        }
    }
    if (addresses.empty()) return;
    auto lines = lines_at(executable, addresses, folder_.path() / "lines");
    const Code names = code_of(program.sources, "");
    for (const auto& [site, frames] : journal.sites) {
        for (const HostFrame& frame : frames) {
            if (frame.object != executable) continue;
            for (const auto& [path, number, function] : lines[frame.offset]) {
                // nvcc's own launch stubs lie in files that are gone.
                const std::string file = names.given_name(path);
                if (names.source.owner_of(file) == FileOwner::user && exists(Path(file)))
                    host_lines_[site].push_back({file, number, function});
            }
        }
    }
}

std::shared_ptr<const SavedCapture> ProgramRun::capture(uint64_t launch) const {
    if (!journal.captures.contains(launch)) return nullptr;
    return std::make_shared<const SavedCapture>(folder_.path(), launch);
}

std::span<const HostLine> ProgramRun::lines_of(uint32_t site) const {
    const auto found = host_lines_.find(site);
    return found == host_lines_.end() ? std::span<const HostLine>() : found->second;
}

}  // namespace nancast::program
