#include "diagnose/flatten/device_marks.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "diagnose/flatten/tokens.h"

namespace nancast {
namespace {

constexpr const char* probe_name = "nancast_probe.cu";

/// Without -default-device these are errors, of which only the first hundred are reported.
constexpr const char* unmarked_diagnostics =
    " unannotated_function_in_jit, unannotated_variable_in_jit,"
    " unannotated_static_data_member_in_jit, host_closure_class_in_jit\n";

/// Tokens are named by their index.
class DeviceMarker {
public:
    DeviceMarker(const Code& code, const std::string& text)
        : code_(code), text_(text), tokens_(source_tokens(text)) {
        for (size_t i = 0; i < tokens_.size(); ++i) {
            if (directive_at(tokens_, i) != "define") continue;
            const size_t end = directive_end(tokens_, i);
            if (i + 2 >= end) continue;
            size_t body = i + 3;
            if (is(body, "(") && tokens_[body].offset == tokens_[i + 2].end())
                body = after_brackets(body);
            macros_.insert({tokens_[i + 2].text, {body, end}});
            body_starts_.insert(body);
        }
    }

    std::string marked_text() {
        mark_reported();
        // NVRTC needs no mark on a constant, and so reports none, but nvcc can't index such an
        // array or take such a value's address.
        hides_const_ = true;
        mark_reported();
        std::string text = text_;
        for (auto mark = marks_.rbegin(); mark != marks_.rend(); ++mark)
            text.insert(tokens_[*mark].offset, "__device__ ");
        return text;
    }

private:
    struct Range {
        size_t begin, end;
    };
    struct Report {
        std::vector<size_t> unmarked;  ///< Each one's name, or the macro that declares it.
        size_t errors = 0;
    };

    bool is(size_t i, std::string_view text) const {
        return i < tokens_.size() && tokens_[i].text == text;
    }
    bool is_macro(size_t i) const { return macros_.contains(tokens_[i].text); }

    size_t after_brackets(size_t i) const {
        for (int depth = 0; i < tokens_.size(); ++i) {
            depth += int(is(i, "(")) - int(is(i, ")"));
            if (depth == 0) return i + 1;
        }
        return i;
    }

    void mark_reported() {
        Report report = ask_compiler();
        const size_t before = marks_.size();
        for (const size_t name : report.unmarked) {
            if (const auto start = declaration_start(name); start && !is_macro(name))
                marks_.insert(*start);
        }
        if (std::ranges::none_of(report.unmarked, [&](size_t i) { return is_macro(i); })) return;
        if (marks_.size() > before) report = ask_compiler();
        // The compiler names a macro's use and not the place in it, so each place is tried.
        int attempts_left = 64;
        for (const size_t place : places_in_macros(report.unmarked)) {
            if (report.unmarked.empty() || attempts_left-- == 0) break;
            if (!marks_.insert(place).second) continue;
            Report next = ask_compiler();
            if (next.unmarked.size() < report.unmarked.size() && next.errors <= report.errors) {
                report = std::move(next);
            } else {
                marks_.erase(place);
            }
        }
    }

    /// Where a declaration might start in these uses of macros, or in the macros that they lead to.
    std::set<size_t> places_in_macros(const std::vector<size_t>& uses) const {
        std::vector<Range> ranges;
        for (const size_t use : uses) {
            if (is_macro(use))
                ranges.push_back({use, is(use + 1, "(") ? after_brackets(use + 1) : use + 1});
        }
        std::set<std::string_view> followed;
        std::set<size_t> places;
        for (size_t n = 0; n < ranges.size(); ++n) {
            for (size_t i = ranges[n].begin; i < ranges[n].end; ++i) {
                if (!tokens_[i].is_word) continue;
                const auto start = declaration_start(i);
                const bool may_be_name = is(i, "operator") || is(i + 1, "(") || is(i + 1, "[") ||
                                         is(i + 1, "=") || is(i + 1, ";") || is_macro(i);
                // A use with no type before it is tried only if it is inside a macro itself.
                if (start && may_be_name && (*start < i || !is_macro(i))) places.insert(*start);
                if (!followed.insert(tokens_[i].text).second) continue;
                const auto [first, last] = macros_.equal_range(tokens_[i].text);
                for (auto macro = first; macro != last; ++macro) ranges.push_back(macro->second);
            }
        }
        return places;
    }

    /// The first token of the type before a name, after any template head. A second declarator has
    /// none, since the mark of the first serves it too.
    std::optional<size_t> declaration_start(size_t name) const {
        size_t at = name;
        while (at > 0 && !body_starts_.contains(at) &&
               tokens_[at - 1].directive == tokens_[name].directive) {
            const size_t last = at - 1;
            if (is(last, ",")) return std::nullopt;
            // Only a parser could tell where a constraint ends.
            if (is(last, "requires")) return name;
            if (is(last, ">")) {
                size_t open = last;
                for (int depth = 1; depth > 0 && open > 0;) {
                    --open;
                    depth += int(is(open, ">")) - int(is(open, "<"));
                }
                if (open == 0 || is(open - 1, "template")) break;
                at = open;
            } else if ((tokens_[last].is_word && !is_macro(last)) || is(last, "::") ||
                       is(last, "*") || is(last, "&") || is(last, "~") || is(last, "##") ||
                       (is(last, "(") && is(at, "*"))) {
                at = last;
            } else {
                break;
            }
        }
        return at;
    }

    /// Each word starts a line, so that a line's number names a token. `firsts` gets those tokens.
    std::string probe_text(std::vector<size_t>& firsts) const {
        std::string text;
        int brackets = 0;
        for (size_t i = 0; i < tokens_.size(); ++i) {
            if (directive_at(tokens_, i) == "line") {
                i = directive_end(tokens_, i) - 1;
                continue;
            }
            const SourceToken& token = tokens_[i];
            if (i == 0 || token.directive != tokens_[i - 1].directive ||
                (token.directive == 0 && (token.is_word || is(i, "~")))) {
                text += firsts.empty() ? "" : "\n";
                firsts.push_back(i);
            } else if (token.offset > tokens_[i - 1].end()) {
                text += ' ';
            }
            brackets += int(is(i, "(")) - int(is(i, ")"));
            if (marks_.contains(i)) text += "__device__ ";
            // A parameter's and a method's `const` tell overloads apart, and so must stay.
            const bool is_const = (is(i, "const") || is(i, "constexpr")) && brackets == 0;
            if (hides_const_ && is_const && !is(i + 1, "{") && !is(i + 1, ";")) continue;
            text += token.text;
            firsts.insert(firsts.end(), std::ranges::count(token.text, '\n'), i);
        }
        // The error saves the time that making code would take.
        return text + "\nstatic_assert(false);\n";
    }

    Report ask_compiler() const {
        std::vector<size_t> firsts;
        Source bare = code_.source;
        UserKernel kernel = *bare.user;
        kernel.defines.clear();
        bare.user = std::make_shared<const UserKernel>(kernel);
        cuda::NvrtcInput input{{probe_name, probe_text(firsts)},
                               {bare.headers.begin(), bare.headers.end()},
                               bare.flags};
        input.headers.insert(input.headers.end(), stand_in_headers().begin(),
                             stand_in_headers().end());
        input.headers.push_back({Source::prelude_name, std::string("#pragma nv_diag_suppress") +
                                                           unmarked_diagnostics + bare.preamble() +
                                                           "#pragma nv_diag_warning" +
                                                           unmarked_diagnostics});
        input.options.insert(
            input.options.end(),
            {"-arch=" + code_.arch, std::string("--pre-include=") + Source::prelude_name});
        for (const Path& folder : cuda::toolkit_include_folders())
            input.options.push_back("-I" + folder.string());

        Report report;
        for (const Diagnostic& found : parse_diagnostics(cuda::run_nvrtc(input).log)) {
            const auto line = static_cast<size_t>(found.line);
            const bool is_unmarked =
                found.message.starts_with("A namespace scope variable without") ||
                (found.message.starts_with("A function without") && !hides_const_);
            if (is_unmarked && found.file == probe_name && line - 1 < firsts.size())
                report.unmarked.push_back(firsts[line - 1]);
            report.errors += found.is_error ? 1 : 0;
        }
        return report;
    }

    const Code& code_;
    const std::string& text_;
    std::vector<SourceToken> tokens_;
    std::multimap<std::string_view, Range> macros_;  ///< Their bodies.
    std::set<size_t> body_starts_;
    std::set<size_t> marks_;  ///< `__device__` goes before each.
    bool hides_const_ = false;
};

}  // namespace

std::string with_device_marks(const Code& code, const std::string& text) {
    const bool may_lack_marks = code.source.user && code.source.compiler == Compiler::nvrtc;
    return may_lack_marks ? DeviceMarker(code, text).marked_text() : text;
}

}  // namespace nancast
