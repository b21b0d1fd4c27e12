#include "program/saved_run.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "base/hash.h"
#include "base/inputs.h"
#include "base/text.h"
#include "program/archive.h"
#include "program/build.h"
#include "program/capture/serialisation.h"
#include "program/capture/validation.h"

namespace nancast::program {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(HostLine, file, line, function)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SavedRun::Unit, ptx, log)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SavedRun::DebugBuild, units, obstacle)

namespace {

using Manifest = nlohmann::json;

std::string_view as_text(std::span<const std::byte> bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

template <class Value>
Manifest list_of(const std::optional<Value>& value) {
    return value ? Manifest::array({*value}) : Manifest::array();
}

template <class Value>
std::optional<Value> optional_in(const Manifest& list) {
    return list.empty() ? std::nullopt : std::optional(list.at(0).get<Value>());
}

Manifest journal_manifest(const Journal& journal) {
    Manifest kernels = Manifest::object();
    for (const auto& [key, kernel] : journal.kernels)
        kernels[key] = {{"unchecked", kernel.unchecked}, {"suspects", kernel.suspects}};
    return {{"launches", journal.launches},         {"unfinished", list_of(journal.unfinished)},
            {"lost", list_of(journal.lost)},        {"kernels", kernels},
            {"seen_by_host", journal.seen_by_host}, {"notes", journal.notes}};
}

Journal journal_in(const Manifest& manifest) {
    Journal journal;
    manifest.at("launches").get_to(journal.launches);
    journal.unfinished = optional_in<uint64_t>(manifest.at("unfinished"));
    journal.lost = optional_in<uint64_t>(manifest.at("lost"));
    manifest.at("seen_by_host").get_to(journal.seen_by_host);
    manifest.at("notes").get_to(journal.notes);
    for (const auto& [key, kernel] : manifest.at("kernels").items()) {
        kernel.at("unchecked").get_to(journal.kernels[key].unchecked);
        kernel.at("suspects").get_to(journal.kernels[key].suspects);
    }
    return journal;
}

SavedRun run_in(const Manifest& manifest) {
    SavedRun run;
    const Manifest &program = manifest.at("program"), &files = manifest.at("files");
    run.variant = parse_variant(program.at("variant").get<std::string>());
    run.on_gpu = program.at("on_gpu");
    run.timeout = optional_in<double>(program.at("timeout"));
    run.end = {program.at("end"), program.at("end_number").get<uint8_t>()};
    if (run.end.kind < ChildEnd::Kind::exited || run.end.kind > ChildEnd::Kind::interrupted)
        fail("its program has no known end");
    run.files = {files.at("sources"), files.at("library_folders"),
                 files.at("folder").get<std::string>(),
                 std::make_shared<const ProgramFiles::Texts>(files.at("texts")), false};
    run.launch = manifest.at("launch");
    run.journal = journal_in(manifest.at("journal"));
    manifest.at("host_lines").get_to(run.host_lines);
    manifest.at("ptx").get_to(run.ptx);
    manifest.at("debug_builds").get_to(run.debug_builds);
    return run;
}

const std::string& ptx_named(const SavedRun& run, const std::string& name) {
    if (!run.ptx.contains(name)) fail("it lacks the PTX {}", quoted_excerpt(name));
    return run.ptx.at(name);
}

void unpack_capture(Capture capture, uint64_t size, ArchiveReader& archive, SavedRun& run,
                    const Path& folder) {
    require_consistent(capture, size);
    if (capture.launch >= run.journal.launches ||
        !run.journal.captures.insert(capture.launch).second)
        fail("the number of its launch {} doesn't fit", capture.launch);
    // The file's own names never become paths.
    for (std::string& unit : capture.unit_files) {
        const std::string& ptx = ptx_named(run, unit);
        unit = content_hash(ptx) + ".ptx";
        write_file(folder / unit, ptx);
    }
    CaptureWriter writer(folder, capture.launch);
    writer.capture = std::move(capture);
    constexpr uint64_t piece = 256 * Blob::alignment;
    for (uint64_t at = 0; at < size; at += piece) {
        const std::string bytes = archive.read(std::min(piece, size - at));
        writer.add(std::as_bytes(std::span(bytes)));
    }
    writer.commit();

    const SavedCapture saved(folder, writer.capture.launch);
    Journal::Kernel& kernel = run.journal.kernels[saved.key];
    kernel.watched = {kernel.watched.count + 1, std::max(kernel.watched.last, saved.launch)};
    uint64_t next = 0;
    for (const auto& [number, record] : saved.view<FlaggedThread>(saved.flagged)) {
        if (number < next || number >= saved.thread_count()) fail("its flagged threads don't fit");
        next = uint64_t{number} + 1;
        ++kernel.threads[record];
    }
}

}  // namespace

std::vector<Code> SavedRun::debug_units(const Capture& capture) const {
    const auto build = debug_builds.find(capture.launch);
    if (build == debug_builds.end()) fail("its -G build was not saved");
    if (build->second.units.empty()) fail("{}", build->second.obstacle);
    std::vector<Code> codes;
    for (const Unit& unit : build->second.units) {
        Code& code = codes.emplace_back(code_of(files, ptx_named(*this, unit.ptx)));
        code.log = unit.log;
        code.take_warnings_from_log();
    }
    return codes;
}

std::string encode_saved_run(const SavedRun& run,
                             std::span<const std::shared_ptr<const SavedCapture>> captures) {
    Manifest manifest{{"program",
                       {{"variant", variant_name(run.variant)},
                        {"on_gpu", run.on_gpu},
                        {"timeout", list_of(run.timeout)},
                        {"end", run.end.kind},
                        {"end_number", run.end.number}}},
                      {"files",
                       {{"sources", run.files.files},
                        {"library_folders", run.files.library_folders},
                        {"folder", run.files.folder},
                        {"texts", *run.files.texts}}},
                      {"launch", run.launch},
                      {"journal", journal_manifest(run.journal)},
                      {"host_lines", run.host_lines},
                      {"ptx", run.ptx},
                      {"debug_builds", run.debug_builds}};
    std::vector<std::string_view> data;
    for (const std::shared_ptr<const SavedCapture>& capture : captures) {
        Manifest entry = static_cast<const Capture&>(*capture);
        entry["data_size"] = data.emplace_back(as_text(capture->data.bytes())).size();
        manifest["captures"].push_back(std::move(entry));
    }
    return pack_archive(manifest.dump(-1, ' ', false, Manifest::error_handler_t::replace), data);
}

SavedRun decode_saved_run(std::string_view bytes, const Path& folder) {
    ArchiveReader archive(bytes);
    if (archive.data_left() > space(folder).available)
        fail("it needs {} bytes in {}, which has less room", with_commas(archive.data_left()),
             folder.parent_path().string());
    // The library's conversions recurse.
    const auto is_shallow = [](int depth, Manifest::parse_event_t, Manifest&) {
        if (depth > 16) fail("its manifest is nested too deeply");
        return true;
    };
    try {
        const Manifest manifest = Manifest::parse(archive.manifest, is_shallow);
        SavedRun run = run_in(manifest);
        for (const Manifest& capture : manifest.at("captures"))
            unpack_capture(capture, capture.at("data_size"), archive, run, folder);
        if (!run.journal.captures.contains(run.launch)) fail("it lacks its launch {}", run.launch);
        if (run.journal.lost && !run.journal.captures.contains(*run.journal.lost))
            run.journal.lost.reset();
        return run;
    } catch (const Manifest::exception& error) {
        fail("its manifest is not as its format says: {}",
             quoted_excerpt(std::strchr(error.what(), ']') + 2));
    }
}

SavedRun open_saved_run(const Path& file, const Path& folder) {
    note_input(file);
    if (is_directory(file)) fail("cannot read {}: it is a folder", file.string());
    const MappedFile mapped(file);
    try {
        return decode_saved_run(as_text(mapped.bytes()), folder);
    } catch (const Error& error) {
        fail("{}: {}", file.string(), error.what());
    }
}

}  // namespace nancast::program
