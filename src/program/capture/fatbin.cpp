#include "program/capture/fatbin.h"

#include <elf.h>
#include <lz4.h>
#include <zstd.h>

#include <cstdint>
#include <cstring>

#include "base/bytes.h"
#include "base/error.h"

namespace nancast::program {
namespace {

/// `__fatBinC_Wrapper_t` of the toolkit's fatbinary_section.h.
struct FatbinWrapper {
    static constexpr uint32_t known_magic = 0x466243B1;
    static constexpr uint32_t plain = 1, linked = 2;

    uint32_t magic;
    uint32_t version;
    const char* fatbin;
    const char* const* prelinked;  ///< If linked: a fatbin for each unit, and then null.
};

struct FatbinHeader {
    static constexpr uint32_t known_magic = 0xBA55ED50;
    static constexpr uint16_t known_version = 1;

    uint32_t magic;
    uint16_t version;
    uint16_t header_size;
    uint64_t entries_size;
};

struct FatbinEntry {
    static constexpr uint16_t ptx = 1;
    static constexpr uint16_t known_version = 0x101;
    static constexpr uint64_t lz4 = 0x2000, zstd = 0x8000;

    uint16_t kind;
    uint16_t version;
    uint32_t header_size;
    uint64_t padded_size;
    uint32_t compressed_size;
    uint32_t unused_a[2];
    uint32_t arch;
    uint64_t unused_b;
    uint64_t flags;
    uint64_t unused_c;
    uint64_t uncompressed_size;
};

std::string text_of_entry(const char* start) {
    const auto entry = load_number<FatbinEntry>(start);
    const char* payload = start + entry.header_size;
    if ((entry.flags & (FatbinEntry::zstd | FatbinEntry::lz4)) == 0)
        return {payload, strnlen(payload, entry.padded_size)};

    constexpr uint64_t most_text = 256 << 20;
    if (entry.uncompressed_size > most_text)
        fail("the fatbin's PTX for sm_{} is larger than 256 MiB", entry.arch);
    std::string text(entry.uncompressed_size, '\0');
    const size_t size =
        (entry.flags & FatbinEntry::zstd) != 0
            ? ZSTD_decompress(text.data(), text.size(), payload, entry.compressed_size)
            : static_cast<size_t>(LZ4_decompress_safe(payload, text.data(),
                                                      static_cast<int>(entry.compressed_size),
                                                      static_cast<int>(text.size())));
    if (size != text.size()) fail("the fatbin's PTX for sm_{} can't be decompressed", entry.arch);
    text.resize(std::strlen(text.c_str()));
    return text;
}

void add_fatbin_unit(const char* fatbin, int highest_arch, std::vector<std::string>& units) {
    const auto header = load_number<FatbinHeader>(fatbin);
    if (header.magic != FatbinHeader::known_magic ||
        header.version != FatbinHeader::known_version) {
        fail("nancast can't read a fatbin with magic {:#x} and version {}", header.magic,
             header.version);
    }
    const char* best = nullptr;
    int best_arch = 0;
    for (uint64_t offset = 0; offset < header.entries_size;) {
        const char* start = fatbin + header.header_size + offset;
        const uint64_t left = header.entries_size - offset;
        if (left < sizeof(FatbinEntry)) fail("the fatbin ends inside an entry's header");
        const auto entry = load_number<FatbinEntry>(start);
        if (entry.version != FatbinEntry::known_version)
            fail("nancast can't read a fatbin's entry of version {:#x}", entry.version);
        if (entry.header_size < sizeof entry || entry.header_size > left ||
            entry.padded_size > left - entry.header_size ||
            entry.compressed_size > entry.padded_size) {
            fail("an entry of the fatbin has a size that doesn't fit");
        }
        const auto arch = static_cast<int>(entry.arch);
        if (entry.kind == FatbinEntry::ptx && arch <= highest_arch && arch > best_arch) {
            best = start;
            best_arch = arch;
        }
        offset += entry.header_size + entry.padded_size;
    }
    if (best != nullptr) units.push_back(text_of_entry(best));
}

}  // namespace

std::string_view cubin_at(const void* image) {
    const auto* bytes = static_cast<const char*>(image);
    if (std::memcmp(bytes, ELFMAG, SELFMAG) != 0) return {};
    // Its two tables come last.
    const auto elf = load_number<Elf64_Ehdr>(bytes);
    return {bytes, std::max(elf.e_shoff + size_t{elf.e_shnum} * elf.e_shentsize,
                            elf.e_phoff + size_t{elf.e_phnum} * elf.e_phentsize)};
}

std::vector<std::string> ptx_units_of(const void* image, int highest_arch) {
    const auto* bytes = static_cast<const char*>(image);
    const auto magic = load_number<uint32_t>(bytes);
    std::vector<std::string> units;
    if (magic == FatbinWrapper::known_magic) {
        const auto wrapper = load_number<FatbinWrapper>(bytes);
        if (wrapper.version == FatbinWrapper::plain) {
            add_fatbin_unit(wrapper.fatbin, highest_arch, units);
        } else if (wrapper.version == FatbinWrapper::linked) {
            for (const char* const* next = wrapper.prelinked; *next != nullptr; ++next)
                add_fatbin_unit(*next, highest_arch, units);
        } else {
            fail("nancast can't read a fatbin's wrapper of version {}", wrapper.version);
        }
    } else if (magic == FatbinHeader::known_magic) {
        add_fatbin_unit(bytes, highest_arch, units);
    } else if (std::memcmp(bytes, ELFMAG, SELFMAG) != 0) {
        if (std::strstr(bytes, ".version") == nullptr)
            fail("nancast can't read device code with magic {:#x}: it is no fatbin, cubin or PTX",
                 magic);
        units.emplace_back(bytes);
    }
    return units;
}

}  // namespace nancast::program
