#include <lz4.h>
#include <zstd.h>

#include "base/bytes.h"
#include "base/embedded.h"
#include "base/error.h"
#include "base/hash.h"
#include "fuzz/targets/targets.h"
#include "program/archive.h"
#include "program/capture/fatbin.h"
#include "programdebug/report.h"

namespace nancast {
EmbeddedFiles capture_seed_files();
}  // namespace nancast

namespace nancast::test {
namespace {

/// The input is a fatbin's entries. Its header gives their size, which a reader can't but trust.
void fuzz_fatbin(std::string_view input) {
    std::string fatbin;
    append_number<uint64_t>(fatbin, 0x00100001BA55ED50);
    append_number<uint64_t>(fatbin, input.size());
    fatbin += input;
    // With no spare byte at its end.
    const std::vector<char> exact(fatbin.begin(), fatbin.end());
    check_property(program::ptx_units_of(exact.data(), 90).size() <= 1, "a fatbin is one unit");
}

std::string fatbin_entry(uint64_t flags, std::string_view payload, size_t full_size) {
    std::string entry;
    append_number<uint64_t>(entry, 0x0000004001010001);
    for (const uint64_t word :
         {payload.size(), payload.size(), size_t{90} << 32, size_t{0}, flags, size_t{0}, full_size})
        append_number(entry, word);
    return entry.append(payload);
}

std::vector<std::string> fatbin_seeds() {
    const std::string text = ".version 8.0 .version 8.0 .version 8.0";
    std::string zstd(256, 0), lz4(256, 0);
    zstd.resize(ZSTD_compress(zstd.data(), zstd.size(), text.data(), text.size(), 3));
    lz4.resize(
        size_t(LZ4_compress_default(text.data(), lz4.data(), int(text.size()), int(lz4.size()))));
    return {fatbin_entry(0, text, 0), fatbin_entry(0x8000, zstd, text.size()),
            fatbin_entry(0x2000, lz4, text.size()) + fatbin_entry(0, text, 0)};
}

/// The input lacks the checksum, which hardly a mutation would get past.
void fuzz_archive(std::string_view input) {
    const std::string bytes = std::string(input) + content_hash(input);
    program::ArchiveReader archive(bytes);
    const uint64_t size = std::min<uint64_t>(archive.data_left(), 1 << 20);
    check_property(archive.read(size).size() == size, "it gives what is asked for");
}

std::vector<std::string> archive_seeds() {
    const std::string_view data[] = {"some data", "some more data"};
    const std::string bytes = program::pack_archive("{}", data);
    return {bytes.substr(0, bytes.size() - content_hash("").size())};
}

/// The input is the start of a manifest. Its kernel has no loop, so it can be explained too.
void fuzz_capture(std::string_view input) {
    const nlohmann::json ptx{{"kernel", embedded_contents(capture_seed_files(), "kernel.txt")}};
    std::string data(program::Blob::alignment + sizeof(program::FlaggedThread), 0);
    data[program::Blob::alignment + offsetof(program::FlaggedThread, record)] = 1;
    const std::string_view parts[] = {data};
    const TemporaryFolder folder;
    program::Program saved{{{folder.path() / "fuzz.nancap"}}};
    saved.form = program::Program::Form::capture;
    write_file(saved.sources.files[0],
               program::pack_archive(fmt::format(R"({}, "ptx": {}}})", input, ptx.dump()), parts));

    const program::ProgramRun run(saved, {});
    for (const uint64_t launch : run.journal.captures) {
        if (run.capture(launch)->thread_count() > 4096) return;
    }
    try {
        program::DebuggedProgram debugged(saved, {}, std::nullopt);
        debugged.picture({}, true);
        check_property(!(run_text(debugged) + explanation_body(debugged.explanation())).empty(),
                       "there is a report");
    } catch (const Error&) {
        // These may quote the capture's own names, line ends and all.
        fail("it can't be explained");
    }
}

std::vector<std::string> capture_seeds() {
    return {std::string(embedded_contents(capture_seed_files(), "manifest.json"))};
}

}  // namespace

std::vector<FuzzTarget> program_fuzz_targets() {
    return {{"fatbin", fuzz_fatbin, fatbin_seeds},
            {"archive", fuzz_archive, archive_seeds},
            {"capture", fuzz_capture, capture_seeds}};
}

}  // namespace nancast::test
