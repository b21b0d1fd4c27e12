#include "compile/cache.h"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "base/hash.h"

namespace nancast {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Outline, first_bytes, variables, extern_functions, stack_bytes)

namespace {

constexpr std::string_view entry_extension = ".nancast-kernel";

/// In every key. Raise it when the same input should no longer give what entries hold.
constexpr std::string_view cache_generation = "7";

/// Each field is its length, a colon, and its bytes.
std::string record_of(std::initializer_list<std::string_view> fields) {
    std::string record;
    for (const std::string_view field : fields) {
        record.append(std::to_string(field.size())).append(":").append(field);
    }
    return record;
}

bool take_field(std::string_view& record, std::string& field) {
    size_t size = 0;
    const auto [end, error] = std::from_chars(record.data(), record.data() + record.size(), size);
    record.remove_prefix(static_cast<size_t>(end - record.data()));
    if (error != std::errc{} || !record.starts_with(':') || size >= record.size()) return false;
    field = record.substr(1, size);
    record.remove_prefix(size + 1);
    return true;
}

/// Covers the key too, so that an entry under another's name is a miss.
std::string checksum(const std::string& key, std::string_view body) {
    return content_hash(key + content_hash(body));
}

}  // namespace

Path DiskCache::usual_folder() {
    return folder_from_environment(
        {{"NANCAST_CACHE_DIR", ""}, {"XDG_CACHE_HOME", "/nancast"}, {"HOME", "/.cache/nancast"}});
}

Path DiskCache::path_of(const std::string& key) const {
    return folder_ / (key + std::string(entry_extension));
}

std::optional<CompilerOutput> DiskCache::find(const std::string& key) const {
    std::error_code error;
    if (folder_.empty() || !is_regular_file(path_of(key), error)) return std::nullopt;
    std::string bytes;
    try {
        bytes = read_file(path_of(key));
    } catch (const Error&) {
        return std::nullopt;
    }
    std::string_view record = bytes;
    std::string sum, outline, dependencies;
    CompilerOutput output;
    if (!take_field(record, sum) || sum != checksum(key, record)) return std::nullopt;
    for (std::string* field :
         {&output.log, &output.ptx, &output.cubin, &output.folder, &outline, &dependencies}) {
        if (!take_field(record, *field)) return std::nullopt;
    }
    output.compiled = true;
    output.outline = nlohmann::json::parse(outline);
    output.dependencies = nlohmann::json::from_cbor(dependencies);
    last_write_time(path_of(key), std::filesystem::file_time_type::clock::now(), error);
    return output;
}

void DiskCache::store(const std::string& key, const CompilerOutput& output) const {
    // A failure may be the machine's and not the source's: NVRTC reports a lack of memory, or a
    // header that it could not open, as it does any compile error.
    if (folder_.empty() || !output.compiled) return;
    // Unlike JSON text, CBOR takes a path that is not UTF-8.
    std::string dependencies;
    nlohmann::json::to_cbor(output.dependencies, dependencies);
    const std::string body = record_of({output.log, output.ptx, output.cubin, output.folder,
                                        nlohmann::json(output.outline).dump(), dependencies});
    try {
        make_folder(folder_);
        write_file(path_of(key), record_of({checksum(key, body)}) + body);
        make_room();
    } catch (const std::runtime_error&) {
        return;
    }
}

void DiskCache::make_room() const {
    struct Entry {
        std::filesystem::file_time_type used;
        uint64_t size;
        Path path;
    };
    std::vector<Entry> entries;
    for (const auto& file : std::filesystem::directory_iterator(folder_)) {
        if (file.path().extension() != entry_extension) continue;
        std::error_code gone;
        const uint64_t size = file.file_size(gone);
        if (!gone) entries.push_back({file.last_write_time(gone), size, file.path()});
    }
    std::ranges::sort(entries, std::greater<>(), &Entry::used);
    uint64_t total = 0;
    for (const Entry& entry : entries) {
        total += entry.size;
        std::error_code gone;
        if (total > capacity_) remove(entry.path, gone);
    }
}

std::string cache_key(std::initializer_list<std::string_view> parts) {
    return content_hash(record_of({cache_generation}) + record_of(parts));
}

std::string cache_key(const cuda::NvrtcInput& input, std::string_view from_disk) {
    std::string record = record_of({cache_generation, cuda::nvrtc_identity(), from_disk,
                                    input.source.name, input.source.text});
    for (const std::string& option : input.options) record += record_of({option});
    for (const auto& [name, text] : input.headers) record += record_of({name, text});
    return content_hash(record);
}

}  // namespace nancast
