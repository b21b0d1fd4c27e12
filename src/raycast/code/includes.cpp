#include "raycast/code/includes.h"

#include <set>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "compile/identifiers.h"

namespace nancast {
namespace {

std::string_view after_comments(std::string_view text) {
    for (text = trim(text); text.starts_with("/*");) {
        const size_t end = text.find("*/", 2);
        text = end == text.npos ? std::string_view{} : trim(text.substr(end + 2));
    }
    return text;
}

class IncludeScan {
public:
    explicit IncludeScan(const UserKernel& kernel) : folders_(kernel.include_folders) {
        // NVRTC looks beside the main file for every include.
        const Path folder = Path(kernel.name).parent_path();
        folders_.push_back(folder);
        read_text(kernel.text, folder);
    }

    Includes found;

private:
    void read_text(std::string_view text, const Path& folder) {
        const std::string joined = replace_all(replace_all(text, "\\\r\n", ""), "\\\n", "");
        for (const std::string_view line : split(joined, '\n')) {
            const size_t hash = line.find('#');
            if (hash == line.npos) continue;
            const std::string_view directive = after_comments(line.substr(hash + 1));
            const std::string_view word = leading_identifier(directive);
            if (word == "include" || word == "include_next") {
                const bool named = follow(directive.substr(word.size()), folder);
                if (!named && after_comments(line).starts_with('#')) found.complete = false;
            }
            constexpr std::string_view probe = "__has_include";
            for (size_t at = line.find(probe); at != line.npos; at = line.find(probe, at + 1)) {
                const std::string_view rest = trim(line.substr(at + probe.size()));
                if (rest.starts_with('(')) follow(rest.substr(1), folder);
            }
        }
    }

    /// Takes every file that the name could mean, so the order of the search doesn't matter.
    /// False if `text` starts with no name.
    bool follow(std::string_view text, const Path& folder) {
        text = after_comments(text);
        if (!text.starts_with('"') && !text.starts_with('<')) return false;
        const std::string_view name = text.substr(1, text.find(text[0] == '<' ? '>' : '"', 1) - 1);
        for (const std::string& spelling : {std::string(name), replace_all(name, "\\", "/")}) {
            read_candidate(folder / spelling, name);
            for (const Path& searched : folders_) read_candidate(searched / spelling, name);
        }
        return true;
    }

    void read_candidate(const Path& path, std::string_view spelling) {
        std::error_code error;
        if (!is_regular_file(path, error)) return;
        found.spellings.emplace_back(spelling);
        const Path real_folder = canonical(absolute(path, error).parent_path(), error);
        if (!seen_.insert(real_folder / path.filename()).second) return;
        std::string text;
        try {
            text = read_file(path);
        } catch (const Error&) {
            return;
        }
        found.files.push_back(path.lexically_normal());
        found.digest = content_hash(found.digest + path.string() + content_hash(text));
        read_text(text, path.parent_path());
    }

    std::vector<Path> folders_;
    std::set<Path> seen_;
};

}  // namespace

Includes find_includes(const UserKernel& kernel) {
    return IncludeScan(kernel).found;
}

}  // namespace nancast
