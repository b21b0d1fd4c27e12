#include "program/capture/compilation.h"

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"

namespace nancast::program {
namespace {

constexpr const char* call_name = "call";
constexpr const char* undo_name = "undo";

/// A program that is running can't be written, but its name can be taken.
void replace_with_copy(const Path& target, const Path& source, std::error_code& error) {
    remove(target, error);
    if (copy_file(source, target, error))
        last_write_time(target, last_write_time(source, error), error);
}

void warn_of_changed_file(const Path& file, const std::error_code& error) {
    std::fprintf(stderr, "nancast: %s can't be put back as it was (%s); build it again\n",
                 file.c_str(), error.message().c_str());
}

}  // namespace

void NvccCall::write(const Path& compilation) const {
    std::vector<std::string> words{folder, arch};
    words.insert(words.end(), arguments.begin(), arguments.end());
    write_file(compilation / call_name, join(words, std::string(1, '\0')));
}

std::optional<NvccCall> NvccCall::read(const Path& compilation) {
    if (!exists(compilation / call_name)) return std::nullopt;
    const std::string text = read_file(compilation / call_name);
    const std::vector<std::string_view> words = split(text, '\0');
    if (words.size() < 2) return std::nullopt;
    return NvccCall{words[0], {words.begin() + 2, words.end()}, std::string(words[1])};
}

std::vector<std::string> ptx_beside_cubin(std::string_view cubin, const Path& folder) {
    std::error_code error;
    if (cubin.empty()) return {};
    for (const Path& file : std::filesystem::recursive_directory_iterator(folder, error)) {
        if (file.extension() == ".cubin" && file_size(file, error) == cubin.size() &&
            read_file(file) == cubin)
            return {read_file(Path(file).replace_extension(".ptx"))};
    }
    return {};
}

bool has_option(std::span<const std::string> arguments,
                std::initializer_list<std::string_view> names) {
    return std::ranges::any_of(arguments, [&](std::string_view word) {
        const size_t start = word.find_first_not_of('-');
        return start != 0 && start != word.npos &&
               std::ranges::count(names, word.substr(start)) > 0;
    });
}

void keep_for_undo(const Path& journal_folder, const Path& file) {
    std::error_code error;
    const Path whole = weakly_canonical(absolute(file, error), error);
    // A build may try its tools with -o /dev/null.
    if (exists(whole, error) && !is_regular_file(whole, error)) return;
    const Path entry = journal_folder / undo_name / content_hash(whole.native());
    create_directory(entry.parent_path(), error);
    if (!create_directory(entry, error)) return;
    if (exists(whole, error)) replace_with_copy(entry / "contents", whole, error);
    if (!error) create_symlink(whole, entry / "place", error);
    if (error) warn_of_changed_file(whole, error);
}

void undo_builds(const Path& journal_folder) {
    std::error_code error;
    for (const Path& entry :
         std::filesystem::directory_iterator(journal_folder / undo_name, error)) {
        const Path file = read_symlink(entry / "place", error);
        if (error) continue;
        if (exists(entry / "contents", error))
            replace_with_copy(file, entry / "contents", error);
        else if (is_regular_file(file, error))
            remove(file, error);
        else
            continue;
        if (error) warn_of_changed_file(file, error);
    }
}

}  // namespace nancast::program
