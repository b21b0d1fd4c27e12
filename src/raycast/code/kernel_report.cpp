#include "raycast/code/kernel_report.h"

#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"
#include "raycast/code/kernel_code.h"
#include "raycast/values/binding.h"

namespace nancast {
namespace {

/// The bodies of the functions, without their line numbers.
std::string user_instructions(Job job, Variant variant) {
    // -G contracts nothing, though its PTX shows the flag.
    if (variant.debug) variant.fmad = true;
    job.variant = variant;
    const auto module = compile_kernel(job, Entry::user_only, Stage::ptx)->module();
    std::string code;
    for (const ptx::Function& function : module->functions) {
        for (const ptx::Variable& variable : function.variables) {
            code += fmt::format("{}[{}]\n", variable.name, variable.size());
        }
        for (const ptx::Instruction& instruction : function.body) {
            if (instruction.op != ptx::Op::label) code += print(*module, function, instruction);
        }
    }
    return code;
}

std::string whose_functions(const UserKernel& kernel, const KernelReport& report) {
    const std::vector<std::string>& names = report.functions;
    return fmt::format("using {} from {}{}{}", join(names, " and "), kernel.name,
                       report.compiler == Compiler::nvcc ? ", compiled by nvcc" : "",
                       names.size() > 1          ? ""
                       : names[0] == "intersect" ? ", and the built-in shade"
                                                 : ", and the built-in intersect");
}

/// "ftz=on", for each switch that is off its default to no effect.
std::vector<std::string> idle_settings(const Job& job) {
    std::vector<std::string> settings(switches().size());
    parallel_for(settings.size(), [&](size_t i) {
        const Switch& row = switches()[i];
        Variant without = job.variant;
        row.set(without, 0);
        try {
            if (without != job.variant && leaves_user_code_alone(job, without)) {
                settings[i] = row.setting_in(job.variant);
            }
        } catch (const Error&) {
            // Code that needs the switch in order to compile is changed by it.
            return;
        }
    });
    std::erase(settings, "");
    return settings;
}

}  // namespace

bool leaves_user_code_alone(const Job& job, const Variant& other) {
    return user_instructions(job, job.variant) == user_instructions(job, other);
}

KernelReport report_on_kernel(const Job& job) {
    KernelReport report;
    if (job.kernel == nullptr) {
        if (job.variant.scratch != Scratch::local) {
            report.notes.emplace_back(
                "scratch changes nothing: the built-in kernel has no NANCAST_SCRATCH array");
        }
        if (job.tolerance)
            report.notes.emplace_back(
                "precision is checked only in your own code, and there is no --kernel");
        return report;
    }
    const auto compiled = compile_kernel(job, Entry::plain, Stage::ptx);
    if (compiled->user_shade) report.functions.emplace_back("shade");
    if (compiled->user_shade_ray) report.functions.emplace_back("shade_ray");
    if (compiled->user_intersect) report.functions.emplace_back("intersect");
    report.compiler = compiled->source.compiler;
    report.warnings = compiled->warnings;
    report.notes = compiled->notes;
    report.notes.insert(report.notes.begin(), whose_functions(*job.kernel, report));
    std::ranges::move(notes_on_variables(job, *compiled), std::back_inserter(report.notes));
    if ((compiled->user_shade || compiled->user_shade_ray) && job.ao > 0) {
        report.notes.emplace_back("--ao has no effect: it belongs to the built-in shade");
    }
    if (const std::vector<std::string> idle = idle_settings(job); !idle.empty()) {
        report.notes.push_back(fmt::format("{} {} the code of {} as it was", join(idle, ", "),
                                           idle.size() == 1 ? "leaves" : "leave",
                                           job.kernel->name));
    }
    return report;
}

}  // namespace nancast
