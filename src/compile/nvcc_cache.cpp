#include "compile/nvcc_cache.h"

#include <algorithm>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "compile/identifiers.h"
#include "compile/nvcc.h"

namespace nancast {
namespace {

/// Named so that nvcc finds them before the toolkit's <cuda_runtime.h>.
std::vector<cuda::SourceFile> wrapper_headers(bool hides_place = true) {
    std::vector<cuda::SourceFile> headers;
    for (const auto& [ours, name] : {std::pair{"nvcc_runtime.h", "cuda_runtime.h"},
                                     {"math_wrappers.h", "nancast_math_wrappers.h"}}) {
        const std::string text = *Source{}.text_of(fmt::format("nancast/compat/{}", ours));
        const std::string line = fmt::format("#line 1 \"{}/{}\"\n", math_wrapper_folder, ours);
        headers.push_back({name, hides_place ? line + text : text});
    }
    return headers;
}

}  // namespace

/// The rule has one file on each line: "target : first \", "    second \".
std::vector<Path> prerequisites_of(std::string_view rule) {
    std::vector<Path> files;
    for (std::string_view line : split(rule.substr(rule.find(" : ") + 3), '\n')) {
        if (line.ends_with('\\')) line.remove_suffix(1);
        if (!trim(line).empty()) files.emplace_back(replace_all(trim(line), "\\ ", " "));
    }
    return files;
}

void write_math_wrappers(const Path& include_folder, bool hides_place) {
    make_folder(include_folder);
    for (const auto& [name, text] : wrapper_headers(hides_place)) {
        const Path file = include_folder / name;
        if (!exists(file) || read_file(file) != text) write_file(file, text);
    }
}

NvccCache::NvccCache(Source owners, const Path& folder)
    : owners_(std::move(owners)),
      identity_(nvcc_identity() + (std::filesystem::current_path() / folder).string()) {
    for (const cuda::SourceFile& header : wrapper_headers()) identity_ += header.text;
}

std::string NvccCache::key_of(const std::vector<std::string>& flags, std::string_view input) const {
    return cache_key({identity_, join(flags, std::string(1, '\0')), input});
}

/// The contents of a user's file. A library's is large and seldom changes, so its date will do.
std::string NvccCache::state_of(const Path& file) const {
    try {
        const bool is_system =
            file.native().starts_with("/usr/") || file.native().starts_with("/lib");
        const bool is_shared = file.filename().native().find(".so") != std::string::npos;
        if (!is_system && !is_shared && owners_.owner_of(file.native()) == FileOwner::user)
            return content_hash(read_file(file));
        return fmt::format("{} {}", file_size(file),
                           last_write_time(file).time_since_epoch().count());
    } catch (const std::runtime_error&) {
        return "unreadable";
    }
}

std::optional<CompilerOutput> NvccCache::find_current(const std::string& key) const {
    std::optional<CompilerOutput> output = cache_.find(key);
    const auto is_current = [&](const auto& entry) {
        return state_of(entry.first) == entry.second;
    };
    if (output && !std::ranges::all_of(output->dependencies, is_current)) output.reset();
    return output;
}

CompilerOutput NvccCache::run_cached(const std::string& key, const Step& step) const {
    if (std::optional<CompilerOutput> output = find_current(key)) return std::move(*output);
    const TemporaryFolder scratch;
    // By the file system's clock, which lags the system's.
    const auto start = last_write_time(scratch.path());
    CompilerOutput output;
    bool is_settled = true;
    for (const Path& file : step(scratch.path(), output)) {
        if (file.native().starts_with(scratch.path().native())) continue;
        output.dependencies[file] = state_of(file);
        // A file that was saved while nvcc ran may not be the one that it read.
        std::error_code gone;
        const auto saved = last_write_time(file, gone);
        if (saved > start && saved <= std::filesystem::file_time_type::clock::now())
            is_settled = false;
    }
    if (is_settled) cache_.store(key, output);
    return output;
}

}  // namespace nancast
