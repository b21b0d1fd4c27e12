#include "program/host_lines.h"

#include <fnmatch.h>

#include <array>

#include "base/child.h"
#include "base/demangle.h"
#include "base/error.h"
#include "base/text.h"
#include "program/build.h"

namespace nancast::program {
namespace {

/// By return address: its line, then those of the calls that it was inlined into.
std::map<uint64_t, std::vector<HostLine>> lines_at(const Path& object,
                                                   const std::set<uint64_t>& addresses,
                                                   const Path& scratch_file) {
    ChildOptions addr2line{
        .command = {"addr2line", "--addresses", "--inlines", "--functions", "-e", object},
        .streams = ChildStreams::none,
        .output_file = scratch_file,
        .catches_interrupt = false};
    for (const uint64_t address : addresses)
        addr2line.command.push_back(fmt::format("{:#x}", address - 1));
    std::map<uint64_t, std::vector<HostLine>> lines;
    try {
        run_child(addr2line);
    } catch (const Error&) {
        // A machine with no compiler may lack binutils.
        return lines;
    }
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

/// To ask a library for lines that it lacks would take seconds.
bool may_be_users(const Path& object) {
    static const Path libraries[] = {"/lib",
                                     "/lib64",
                                     "/usr/lib",
                                     "/usr/lib64",
                                     "/usr/bin",
                                     "torch/lib",
                                     "site-packages/nvidia",
                                     "site-packages/cupy",
                                     "cupy_backends"};
    const std::string name = object.filename();
    const auto has_name = [&](const char* pattern) {
        return fnmatch(pattern, name.c_str(), 0) == 0;
    };
    return !name.empty() && !lies_in(object, libraries) &&
           std::ranges::none_of(std::array{"libnancast-*.so", "libcuda.so*", "libcudart.so*",
                                           "python3", "python3.[0-9]*"},
                                has_name);
}

}  // namespace

HostLines find_host_lines(const Journal& journal, const ProgramFiles& files) {
    std::map<std::string, std::set<uint64_t>> addresses;
    for (const auto& [site, frames] : journal.sites) {
        for (const HostFrame& frame : frames) addresses[frame.object].insert(frame.offset);
    }
    const TemporaryFolder scratch;
    std::map<std::string, std::map<uint64_t, std::vector<HostLine>>> lines;
    for (const auto& [object, offsets] : addresses) {
        if (may_be_users(object))
            lines[object] = lines_at(object, offsets, scratch.path() / "lines");
    }
    HostLines found;
    const Code names = code_of(files, "");
    for (const auto& [site, frames] : journal.sites) {
        for (const HostFrame& frame : frames) {
            for (const auto& [path, number, function] : lines[frame.object][frame.offset]) {
                // nvcc's own launch stubs lie in files that are gone.
                const std::string file = names.given_name(path);
                if (names.source.owner_of(file) == FileOwner::user && exists(Path(file)))
                    found[site].push_back({file, number, function});
            }
        }
    }
    return found;
}

}  // namespace nancast::program
