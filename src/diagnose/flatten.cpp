#include "diagnose/flatten.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "compile/identifiers.h"
#include "compile/includes.h"
#include "diagnose/replay/build.h"

namespace nancast {
namespace {

/// Empty unless the line is an #include of a name.
std::string included_name(std::string_view line) {
    return std::string(header_name(after_directive(line, "include").value_or("")));
}

bool says_once(std::string_view line) {
    return after_directive(line, "pragma").value_or("").starts_with("once");
}

/// NVRTC takes a function with no `__device__` for one, and nvcc doesn't.
std::string as_device_function(std::string_view line, std::string_view line_before) {
    const std::string_view first = leading_identifier(trim(line));
    const bool is_macro =
        first.size() > 1 && std::ranges::none_of(first, [](char c) { return c >= 'a'; });
    const auto has_mark = [](std::string_view text) {
        return text.find("__device__") != text.npos;
    };
    const bool continues =
        !trim(line_before).empty() && line_before.find_first_of(";{}") == line.npos;
    if (is_macro || first.empty() || has_mark(line) || (continues && has_mark(line_before)) ||
        line.find('[') < line.find('(') || line.find('(') == line.npos) {
        return std::string(line);
    }
    const size_t start = first == "template" ? line.find('>') + 1 : line.find(first);
    return fmt::format("{}__device__ {}", line.substr(0, start), line.substr(start));
}

class Flattener {
public:
    Flattener(const Subject& subject, const Scope& scope, const Source& source) : source_(source) {
        if (!source.user) return;
        const std::shared_ptr<Build> debug = Build::for_unwritten(subject, scope);
        for (const auto& [file, line] : debug->debug.function_lines()) {
            const auto name = debug->module().files.find(file);
            if (name != debug->module().files.end())
                functions_.emplace(resolved(name->second), line);
        }
    }

    std::string own(std::string_view source) {
        std::string text;
        for (const std::string_view line : split(source, '\n')) {
            if (trim(line).empty() || trim(line).starts_with("//") || says_once(line)) continue;
            const std::string name = included_name(line);
            text += name.empty() ? std::string(line) + "\n" : own_header(name);
        }
        return text;
    }

    std::string users(const Path& path, std::string_view source) {
        const std::vector<std::string_view> lines = split(source, '\n');
        open_.push_back(resolved(path));
        std::string text;
        for (uint32_t i = 0; i < lines.size(); ++i) {
            const std::string name = included_name(lines[i]);
            if (says_once(lines[i]) || name.starts_with("nancast/")) {
                text += "\n";
            } else if (const auto headers = files_named(name, path.parent_path(), *source_.user);
                       !headers.empty()) {
                text += users_header(headers[0], name);
            } else if (functions_.contains({open_.back(), i + 1})) {
                text += as_device_function(lines[i], i > 0 ? lines[i - 1] : "") + "\n";
            } else {
                text += std::string(lines[i]) + "\n";
            }
        }
        open_.pop_back();
        return text;
    }

private:
    static Path resolved(const Path& path) {
        std::error_code error;
        return std::filesystem::weakly_canonical(std::filesystem::absolute(path, error), error);
    }

    /// nvcc has its own standard headers, and needs no stand-ins.
    std::string own_header(const std::string& name) {
        const bool is_ours = source_.owner_of(name) == FileOwner::subject;
        return is_ours && included_.insert(name).second ? own(source_.text_of(name).value_or(""))
                                                        : "";
    }

    /// An #if may leave out a header's first copy, so each #include gets one, under a guard.
    std::string users_header(const Path& path, const std::string& name) {
        if (std::ranges::count(open_, resolved(path)) > 0) return "\n";
        const std::string source = read_text(path);
        std::string text = users(path, source);
        if (std::ranges::any_of(split(source, '\n'), says_once)) {
            const size_t number = guards_.try_emplace(resolved(path), guards_.size()).first->second;
            text = fmt::format("#ifndef NANCAST_ONCE_{0}\n#define NANCAST_ONCE_{0}\n{1}\n#endif\n",
                               number, text);
        }
        return comment_line("begin " + name) + text + "\n" + comment_line("end " + name);
    }

    const Source& source_;
    std::set<std::pair<Path, uint32_t>> functions_;
    std::set<std::string> included_;
    std::vector<Path> open_;
    std::map<Path, size_t> guards_;
};

}  // namespace

FlatSource flatten_source(const Subject& subject, const Scope& scope) {
    const Source source = subject.code(scope)->source;
    Flattener flattener(subject, scope, source);
    FlatSource flat{flattener.own(source.preamble()), ""};
    if (source.user) flat.kernel = flattener.users(source.user->name, source.user->text);
    flat.kernel += "\n// ---- Its entry ----\n\n" + flattener.own(source.epilogue);
    return flat;
}

std::string comment_line(std::string_view text) {
    std::string line(text);
    std::ranges::replace_if(
        line, [](char c) { return c >= 0 && c < ' '; }, ' ');
    return "// " + line + (trim(line).ends_with('\\') ? ".\n" : "\n");
}

}  // namespace nancast
