#include "diagnose/replay/build.h"

#include <algorithm>

#include "base/text.h"
#include "diagnose/replay/source_text.h"
#include "ptx/debug/inlining.h"
#include "ptx/watch/unwritten_rules.h"

namespace nancast {
namespace {

/// Under -G even `fmaxf` is a call, and whose call it is decides whether it hides a NaN.
void inline_library_calls(ptx::Module& module, const ptx::Conventions& conventions) {
    std::map<uint32_t, bool> is_users;
    for (const auto& [number, name] : module.files) {
        is_users[number] = conventions.kind_of_file(name) == ptx::FileKind::user;
    }
    ptx::inline_calls(module, [&](const ptx::Function& callee) {
        return std::ranges::none_of(callee.body, [&](const ptx::Instruction& instruction) {
            return instruction.location != ptx::no_index &&
                   is_users[module.locations[instruction.location].file];
        });
    });
}

void unfold_unwritten(ptx::Module& module, const ptx::Contexts& contexts, const Code& compiled) {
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
    const ptx::Conventions conventions = subject.conventions(compiled);
    ptx::Module module = compiled.contracted_module();
    debug = ptx::DebugInfo(module);
    if (module.is_debug()) inline_library_calls(module, conventions);
    if (!conventions.only_kernel.empty()) ptx::keep_only(module, conventions.only_kernel);
    module.sections.clear();
    contexts = ptx::Contexts(module, conventions);
    if (unfolds) unfold_unwritten(module, contexts, compiled);
    untouched = compiled.rewrite(std::move(module), unfolds ? "unfolded" : "replayed");
}

std::shared_ptr<const Build::Patched> Build::patched(WatchPass pass) {
    return patched_.get(pass, [&] {
        constexpr std::array passes{ptx::watch_nans, ptx::watch_infinities, ptx::watch_unwritten};
        const auto number = static_cast<size_t>(pass);
        ptx::Module copy = module();
        ptx::Suspects suspects = passes[number]({copy, contexts, debug});
        return std::make_shared<const Patched>(Patched{
            std::move(suspects), untouched->rewrite(std::move(copy), std::to_string(number))});
    });
}

bool Build::reads_thread_index() const {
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

}  // namespace nancast
