#include "diagnose/flatten.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "compile/identifiers.h"
#include "compile/includes.h"
#include "diagnose/flatten/tokens.h"

namespace nancast {
namespace {

bool says_once(std::string_view line) {
    return after_directive(line, "pragma").value_or("").starts_with("once");
}

class UsersFlattener {
public:
    explicit UsersFlattener(const UserKernel& kernel, HeaderCopies copies = HeaderCopies::each)
        : kernel_(kernel), copies_(copies) {}

    /// An #if may leave out a header's first copy, so each #include gets one, under a guard.
    std::string file(const Path& path, std::string_view source) {
        open_.push_back(resolved(path));
        const std::vector<SourceToken> tokens = source_tokens(source);
        std::string text;
        size_t copied = 0;
        bool is_once = false;
        for (size_t i = 0; i < tokens.size(); ++i) {
            const std::string_view directive = directive_at(tokens, i);
            if (directive.empty()) continue;
            const size_t end = tokens[directive_end(tokens, i) - 1].end();
            const std::string_view rest = trim(source.substr(0, end).substr(tokens[i + 1].end()));
            const std::string name(directive == "include" ? header_name(rest) : "");
            const bool is_pragma_once = directive == "pragma" && rest == "once";
            const bool is_dropped = is_pragma_once || name.starts_with("nancast/");
            std::vector<Path> headers = files_named(name, path.parent_path(), kernel_);
            std::erase_if(headers, is_installed);
            if (!is_dropped && headers.empty()) continue;
            is_once = is_once || is_pragma_once;
            text += source.substr(copied, tokens[i].offset - copied);
            if (!is_dropped) text += header(headers[0], name);
            copied = source.substr(end).starts_with('\n') ? end + 1 : end;
        }
        // The blank line ends a last line that is continued.
        text += std::string(source.substr(copied)) + "\n";
        if (!source.ends_with('\n')) text += "\n";
        const bool has_guard = tokens.size() > 5 && directive_at(tokens, 0).starts_with("if") &&
                               directive_at(tokens, directive_end(tokens, 0)) == "define" &&
                               tokens.back().text == "endif";
        if (copies_ == HeaderCopies::first) {
            if (is_once || has_guard) taken_.insert(open_.back());
        } else if (is_once) {
            const size_t number = guards_.try_emplace(open_.back(), guards_.size()).first->second;
            text = fmt::format("#ifndef NANCAST_ONCE_{0}\n#define NANCAST_ONCE_{0}\n{1}#endif\n",
                               number, text);
        }
        open_.pop_back();
        return text;
    }

private:
    static Path resolved(const Path& path) {
        std::error_code error;
        return std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
    }

    std::string header(const Path& path, const std::string& name) {
        if (std::ranges::count(open_, resolved(path)) > 0 || taken_.contains(resolved(path)))
            return "";
        // What is to be pruned gets no marks, which would lose their partners.
        if (copies_ == HeaderCopies::first) return "\n" + file(path, read_text(path));
        return comment_line("begin " + name) + file(path, read_text(path)) +
               comment_line("end " + name);
    }

    const UserKernel& kernel_;
    HeaderCopies copies_;
    std::vector<Path> open_;
    std::set<Path> taken_;
    std::map<Path, size_t> guards_;
};

class OwnFlattener {
public:
    explicit OwnFlattener(const Source& source) : source_(source) {}

    std::string file(std::string_view source) {
        std::string text;
        for (const std::string_view line : split(source, '\n')) {
            if (decides(line) || !is_active()) continue;
            if (trim(line).empty() || trim(line).starts_with("//") || says_once(line)) continue;
            if (const auto definition = after_directive(line, "define")) {
                const std::string_view name = leading_identifier(*definition);
                macros_[std::string(name)] = trim(definition->substr(name.size()));
            }
            const std::string name(header_name(after_directive(line, "include").value_or("")));
            if (name.empty() || source_.owner_of(name) != FileOwner::subject) {
                text += std::string(line) + "\n";
            } else if (included_.insert(name).second) {
                text += file(source_.text_of(name).value_or(""));
            }
        }
        return text;
    }

private:
    enum class Branch { awaited, active, past };

    bool is_active() const {
        return std::ranges::all_of(branches_, [](Branch b) { return b == Branch::active; });
    }

    bool is_defined(std::string_view name) const { return macros_.contains(std::string(name)); }

    bool holds(std::string_view condition) const {
        const bool asks = condition.starts_with("defined(") && condition.ends_with(')');
        const std::string name(asks ? condition.substr(8, condition.size() - 9) : condition);
        if (leading_identifier(name) != name) fail("a reproducer can't decide #if {}", condition);
        return is_defined(name) && (asks || macros_.at(name) != "0");
    }

    /// Follows the line if it is an #if or a part of one.
    bool decides(std::string_view line) {
        const auto open = [&](bool is_taken) {
            branches_.push_back(is_taken ? Branch::active : Branch::awaited);
        };
        const auto go_on = [&](bool is_taken) {
            Branch& branch = branches_.back();
            if (branch != Branch::awaited || is_taken)
                branch = branch == Branch::awaited ? Branch::active : Branch::past;
        };
        if (const auto condition = after_directive(line, "if")) {
            open(holds(*condition));
        } else if (const auto present = after_directive(line, "ifdef")) {
            open(is_defined(*present));
        } else if (const auto absent = after_directive(line, "ifndef")) {
            open(!is_defined(*absent));
        } else if (const auto other = after_directive(line, "elif")) {
            go_on(holds(*other));
        } else if (after_directive(line, "else")) {
            go_on(true);
        } else if (after_directive(line, "endif")) {
            branches_.pop_back();
        } else {
            return false;
        }
        return true;
    }

    const Source& source_;
    std::map<std::string, std::string> macros_{{"__CUDACC__", "1"}, {"__CUDA_ARCH__", "1"}};
    std::vector<Branch> branches_;
    std::set<std::string> included_;
};

}  // namespace

bool is_installed(const Path& file) {
    return lies_in(file, std::array<Path, 2>{"/usr/include", "/usr/local/include"});
}

std::string flatten_users(const Source& source) {
    if (!source.user) return "";
    // The rest of what follows the prelude is only for NVRTC.
    const std::string preamble = source.preamble().substr(source.prelude.size());
    std::string text;
    for (const std::string_view line : split(preamble, '\n')) {
        if (line.starts_with("#undef ") || line.starts_with("#define "))
            text += std::string(line) + "\n";
    }
    return text + UsersFlattener(*source.user).file(source.user->name, source.user->text);
}

std::string flatten_files(const std::vector<Path>& files, const std::vector<Path>& include_folders,
                          HeaderCopies copies) {
    const UserKernel search{files.at(0), "", true, include_folders, {}};
    UsersFlattener flattener(search, copies);
    std::string text;
    for (const Path& file : files) text += flattener.file(file, read_text(file));
    return text;
}

std::string flatten_own(const Source& source, std::string_view text) {
    return OwnFlattener(source).file(text);
}

std::string comment_line(std::string_view text) {
    std::string line(text);
    std::ranges::replace_if(
        line, [](char c) { return c >= 0 && c < ' '; }, ' ');
    return "// " + line + (trim(line).ends_with('\\') ? ".\n" : "\n");
}

}  // namespace nancast
