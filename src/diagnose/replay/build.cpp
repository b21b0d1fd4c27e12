#include "diagnose/replay/build.h"

#include <algorithm>

#include "base/text.h"
#include "diagnose/replay/source_text.h"
#include "ptx/debug/inlining.h"
#include "ptx/watch/unwritten.h"
#include "raycast/emulation.h"

namespace nancast {
namespace {

using ptx::FileKind;

FileKind kind_of_file(std::string_view file) {
    const FileOwner owner = owner_of_file(file);
    if (owner == FileOwner::user) return FileKind::user;
    if (owner != FileOwner::nancast || Path(file).parent_path().filename() == "compat")
        return FileKind::math;
    const std::string name = Path(file).stem();
    const auto is_among = [&](std::initializer_list<std::string_view> names) {
        return std::ranges::count(names, name) > 0;
    };
    if (is_among({"vector", "arithmetic"})) return FileKind::helper;
    if (name == "traversal") return FileKind::search;
    const bool trusted = is_among({"box_test", "camera_ray", "moller_trumbore", "occlusion",
                                   "order", "tree", "views", "watertight"});
    return trusted ? FileKind::trusted : FileKind::built_in;
}

bool has_users_code(const ptx::Module& module, const ptx::Function& function) {
    std::map<uint32_t, bool> is_users;
    for (const auto& [number, name] : module.files) {
        is_users[number] = owner_of_file(name) == FileOwner::user;
    }
    return std::ranges::any_of(function.body, [&](const ptx::Instruction& instruction) {
        return instruction.location != ptx::no_index &&
               is_users[module.locations[instruction.location].file];
    });
}

/// The literal is taken for an unwritten scalar if the compiler warned of one by then, and the
/// statement asks for no NaN.
void unfold_unwritten(ptx::Module& module, const ptx::Contexts& contexts, const Job& job,
                      const CompiledKernel& compiled) {
    SourceText source(job);
    const auto unfold = [&](ptx::Function& function, ptx::Instruction& instruction,
                            ptx::Operand& literal) {
        const ptx::Context& context = contexts.of(instruction);
        if (context.kind != FileKind::user) return;
        const ptx::Location& at = module.locations[context.blamed];
        const CodeLine line = source.line(module.files.at(at.file), at.line);
        const std::string variable = unset_variable(compiled, line);
        if (variable.empty()) return;
        const ptx::Type type = instruction.source_type;
        literal =
            ptx::Operand::reg(function.add_register(type, std::string(ptx::unset_stem) + variable));
        // Arithmetic on it is folded too, and what is left would pass for a copy.
        if (instruction.op == ptx::Op::mov && ptx::is_real(type) && computes_with(line, variable)) {
            static_cast<ptx::Opcode&>(instruction) =
                ptx::Opcode(type == ptx::Type::f32 ? "cvt.f32.f32" : "cvt.f64.f64");
        }
    };
    for (ptx::Function& function : module.functions) {
        for (ptx::Instruction& instruction : function.body) {
            const bool wide = ptx::size_of(instruction.source_type) == 8;
            for (ptx::Operand& operand : instruction.operands) {
                if (operand.kind == ptx::Operand::Kind::immediate &&
                    is_folded_nan(operand.value, wide ? ptx::Type::f64 : ptx::Type::f32)) {
                    unfold(function, instruction, operand);
                }
            }
        }
    }
}

std::shared_ptr<Build> kept_build(const Job& job, bool unfolds) {
    constexpr size_t most_kept = 48;
    using Kept = std::pair<std::string, std::shared_ptr<Build>>;
    static std::mutex mutex;
    static std::vector<Kept> kept;  // The last used comes last.

    auto compiled = compile_kernel(job, Entry::plain, Stage::ptx);
    const std::string key = compiled->key + (unfolds ? " checking" : "");
    std::unique_lock lock(mutex);
    if (const auto found = std::ranges::find(kept, key, &Kept::first); found != kept.end()) {
        std::rotate(found, found + 1, kept.end());
        return kept.back().second;
    }
    lock.unlock();
    auto build = std::make_shared<Build>(job, std::move(compiled), unfolds);
    lock.lock();
    if (kept.size() == most_kept) kept.erase(kept.begin());
    return kept.emplace_back(key, std::move(build)).second;
}

}  // namespace

std::shared_ptr<Build> Build::of(const Job& job) {
    return kept_build(job, false);
}

std::shared_ptr<Build> Build::for_checking(const Job& job) {
    return kept_build(job, true);
}

Build::Build(const Job& job, std::shared_ptr<const CompiledKernel> kernel, bool unfolds)
    : compiled(std::move(kernel)) {
    ptx::Module module = contracted_module(compiled->ptx);
    debug = ptx::DebugInfo(module);
    if (module.is_debug()) {
        ptx::inline_calls(module,
                          [&](const auto& callee) { return !has_users_code(module, callee); });
    }
    ptx::keep_only(module, frame_kernel_name);
    module.sections.clear();
    contexts = ptx::Contexts(module, kind_of_file);
    if (unfolds) unfold_unwritten(module, contexts, job, *compiled);
    untouched = std::make_unique<LockedProgram>(std::move(module));
}

const Build::Patched& Build::patched(Pass pass, bool for_gpu) {
    const std::lock_guard lock(mutex_);
    if (const auto found = patched_.find({pass, for_gpu}); found != patched_.end()) {
        return found->second;
    }
    ptx::Module copy = module();
    const ptx::WatchTarget target{
        copy, contexts, debug, {WatchRecord::reached_count, WatchRecord::noted_count, block_size}};
    Patched result;
    result.suspects = pass == Pass::nans         ? ptx::watch_nans(target)
                      : pass == Pass::infinities ? ptx::watch_infinities(target)
                                                 : ptx::watch_unwritten(target);
    if (for_gpu) {
        result.kernel = {compiled->key + " pass " + std::to_string(static_cast<int>(pass)),
                         ptx::print(copy)};
    } else {
        result.program = std::make_unique<LockedProgram>(std::move(copy));
    }
    return patched_[{pass, for_gpu}] = std::move(result);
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

Job checking_job(Job job) {
    Variant& variant = job.variant;
    variant.debug = true;
    variant.fmad = true;
    variant.scratch = Scratch::local;
    variant.params = ParamPassing::argument;
    return job;
}

bool is_folded_nan(uint64_t bits, ptx::Type type) {
    return type == ptx::Type::f64 ? bits << 1 == 0xfffULL << 52 : (bits & 0x7fffffff) == 0x7fc00000;
}

}  // namespace nancast
