#include "program/archive.h"

#include <zstd.h>

#include "base/bytes.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"

namespace nancast::program {
namespace {

constexpr std::string_view archive_magic = "\x89NANCAP\n";
constexpr size_t version_at = 8, manifest_size_at = 12, data_size_at = 20, archive_header_size = 28;
constexpr size_t checksum_size = 32;

void require_within_limits(uint64_t manifest_size, uint64_t data_size) {
    constexpr uint64_t most_manifest = 256 << 20, most_data = uint64_t{16} << 30;
    if (manifest_size > most_manifest)
        fail("it has {} bytes of code and text, and the limit is 256 MiB",
             with_commas(manifest_size));
    if (data_size > most_data)
        fail("it has {} bytes of memory, and the limit is 16 GiB", with_commas(data_size));
}

}  // namespace

std::string pack_archive(std::string_view manifest, std::span<const std::string_view> data) {
    uint64_t data_size = 0;
    for (const std::string_view part : data) data_size += part.size();
    require_within_limits(manifest.size(), data_size);
    std::string bytes(archive_magic);
    append_number(bytes, capture_format_version);
    append_number<uint64_t>(bytes, manifest.size());
    append_number(bytes, data_size);

    const std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx*)> context(ZSTD_createCCtx(),
                                                                     ZSTD_freeCCtx);
    std::string piece(ZSTD_CStreamOutSize(), '\0');
    const auto add = [&](std::string_view part, ZSTD_EndDirective directive) {
        ZSTD_inBuffer input{part.data(), part.size(), 0};
        for (size_t pending = 1; directive == ZSTD_e_end ? pending > 0 : input.pos < input.size;) {
            ZSTD_outBuffer output{piece.data(), piece.size(), 0};
            pending = ZSTD_compressStream2(context.get(), &output, &input, directive);
            if (ZSTD_isError(pending))
                fail("it can't be compressed: {}", ZSTD_getErrorName(pending));
            bytes.append(piece, 0, output.pos);
        }
    };
    add(manifest, ZSTD_e_continue);
    for (const std::string_view part : data) add(part, ZSTD_e_continue);
    add("", ZSTD_e_end);
    bytes += content_hash(bytes);
    return bytes;
}

ArchiveReader::ArchiveReader(std::string_view bytes) : context_(ZSTD_createDCtx(), ZSTD_freeDCtx) {
    if (!bytes.starts_with(archive_magic)) fail("it is no capture of nancast's");
    if (bytes.size() < archive_header_size + checksum_size) fail("it is cut short");
    if (const auto version = load_number<uint32_t>(&bytes[version_at]);
        version != capture_format_version)
        fail("its format is version {}, and this nancast reads version {}", version,
             capture_format_version);
    const auto manifest_size = load_number<uint64_t>(&bytes[manifest_size_at]);
    const auto data_size = load_number<uint64_t>(&bytes[data_size_at]);
    require_within_limits(manifest_size, data_size);
    const std::string_view checked = bytes.substr(0, bytes.size() - checksum_size);
    if (content_hash(checked) != bytes.substr(checked.size()))
        fail("it is damaged or cut short: its checksum is wrong");
    packed_ = checked.substr(archive_header_size);
    left_ = manifest_size + data_size;
    manifest = read(manifest_size);
}

std::string ArchiveReader::read(uint64_t size) {
    if (size > left_) fail("it has less data than its manifest says");
    left_ -= size;
    std::string bytes(size, '\0');
    ZSTD_outBuffer output{bytes.data(), bytes.size(), 0};
    while (output.pos < output.size) {
        ZSTD_inBuffer input{packed_.data(), packed_.size(), 0};
        const size_t before = output.pos;
        const size_t result = ZSTD_decompressStream(context_.get(), &output, &input);
        if (ZSTD_isError(result)) fail("it can't be decompressed: {}", ZSTD_getErrorName(result));
        if (input.pos == 0 && output.pos == before) fail("it has less data than its header says");
        packed_.remove_prefix(input.pos);
    }
    return bytes;
}

}  // namespace nancast::program
