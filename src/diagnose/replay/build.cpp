#include "diagnose/replay/build.h"

#include <algorithm>

#include "base/text.h"
#include "ptx/watch/precision.h"
#include "ptx/watch/unwritten_rules.h"

namespace nancast {
namespace {

void unfold_unwritten(ptx::Module& module, const ptx::Contexts& contexts,
                      const ptx::DebugInfo& debug, const Code& compiled) {
    ptx::unwritten::forget_at_each_turn(module, contexts, debug);
    std::vector<ptx::unwritten::UnsetWarning> warnings;
    for (const Diagnostic& warning : compiled.warnings) {
        const std::vector<std::string_view> pieces = split(warning.message, '"');
        if (warning.number != Diagnostic::used_before_set || pieces.size() < 3) continue;
        warnings.push_back({warning.file, uint32_t(warning.line), std::string(pieces[1])});
    }
    SourceText text(compiled.source);
    ptx::unwritten::unfold(module, contexts, warnings, [&](const std::string& file, uint32_t line) {
        return std::string(without_comment(text.line(file, line).text));
    });
}

std::shared_ptr<Build> recent_build(const Subject& subject, const Scope& scope, bool unfolds) {
    static Recent<std::pair<std::string, bool>, std::shared_ptr<Build>> recent(48);
    const std::shared_ptr<const Code> code = subject.code(scope);
    return recent.get({code->key, unfolds},
                      [&] { return std::make_shared<Build>(subject, *code, unfolds); });
}

bool continues(std::string_view statement) {
    const auto unclosed = [&](char open, char close) {
        return std::ranges::count(statement, open) > std::ranges::count(statement, close);
    };
    return !statement.empty() &&
           (unclosed('(', ')') || statement.find_last_of(",+-*/=?:&|") == statement.size() - 1);
}

}  // namespace

Scope debug_scope(Scope scope) {
    Variant& variant = scope.variant;
    variant.debug = true;
    variant.fmad = true;
    variant.scratch = Scratch::local;
    variant.params = ParamPassing::argument;
    return scope;
}

std::shared_ptr<Build> Build::of(const Subject& subject, const Scope& scope) {
    return recent_build(subject, scope, false);
}

std::shared_ptr<Build> Build::for_unwritten(const Subject& subject, const Scope& scope) {
    return recent_build(subject, debug_scope(scope), true);
}

Build::Build(const Subject& subject, const Code& compiled, bool unfolds) {
    ptx::Module module = compiled.contracted_module();
    static_cast<Preparation&>(*this) = {module, subject.conventions(compiled)};
    if (unfolds) unfold_unwritten(module, contexts, debug, compiled);
    untouched = compiled.rewrite(std::move(module), unfolds ? "unfolded" : "replayed");
}

std::shared_ptr<const Build::Patched> Build::patched(WatchPass pass) {
    return patched_.get(pass, [&] {
        constexpr std::array passes{ptx::watch_nans, ptx::watch_origins, ptx::watch_unwritten,
                                    ptx::watch_precision, ptx::trace_precision};
        const auto number = static_cast<size_t>(pass);
        ptx::Module copy = module();
        ptx::Suspects suspects = passes[number]({copy, contexts, debug});
        return std::make_shared<const Patched>(Patched{
            std::move(suspects), untouched->rewrite(std::move(copy), std::to_string(number))});
    });
}

bool Build::depends_on_thread() const {
    if (ptx::threads_cooperate(module())) return true;
    for (const ptx::Function& function : module().functions) {
        for (const ptx::Instruction& instruction : function.body) {
            if (contexts.of(instruction).blames_user &&
                std::ranges::count(instruction.operands, ptx::Operand::Kind::special,
                                   &ptx::Operand::kind) > 0) {
                return true;
            }
        }
    }
    return false;
}

std::string_view without_comment(std::string_view line) {
    return trim(line.substr(0, line.find("//")));
}

CodeLine SourceText::line(const std::string& file, uint32_t number) {
    const auto [found, is_new] = files_.try_emplace(file);
    std::vector<std::string>& lines = found->second;
    if (is_new) {
        const std::string text = source_.text_of(file).value_or("");
        for (const std::string_view line : split(text, '\n')) lines.emplace_back(trim(line));
    }
    CodeLine result{file, number, "", "", source_.owner_of(file) == FileOwner::user};
    if (number == 0 || number > lines.size()) return result;
    result.text = lines[number - 1];
    constexpr size_t most_lines = 5;
    for (size_t next = number; next < std::min(lines.size(), number - 1 + most_lines) &&
                               continues(without_comment(result.text));
         ++next) {
        result.text = std::string(without_comment(result.text)) + " " + lines[next];
    }
    return result;
}

}  // namespace nancast
