#include "program/build.h"

#include <algorithm>
#include <mutex>

#include "base/activity.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/parallel.h"
#include "base/text.h"
#include "compile/includes.h"
#include "compile/nvcc.h"
#include "program/flags.h"
#include "program/steps.h"

namespace nancast::program {
namespace {

/// Programs run from here and not from the cache, which another process may empty at any time.
Path place_executable(const Path& name, const std::string& bytes) {
    static const TemporaryFolder home;
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    Path file = home.path() / content_hash(bytes) / name;
    if (exists(file)) return file;
    make_folder(file.parent_path());
    write_file(file, bytes);
    permissions(file, std::filesystem::perms::owner_all);
    return file;
}

std::string as_variant(const Variant& variant) {
    return variant == Variant{} ? "" : " as " + variant_name(variant);
}

/// One failure is reported, the first in the user's order, however the threads were timed.
std::vector<CompilerOutput> compile_each(const BuildSteps& steps, const std::vector<Path>& units,
                                         Stage stage, const Variant& variant) {
    std::vector<CompilerOutput> outputs(units.size());
    parallel_for(units.size(), [&](size_t i) { outputs[i] = steps.compile(units[i], stage); });
    for (size_t i = 0; i < units.size(); ++i) {
        if (outputs[i].compiled) continue;
        const bool needs_link = outputs[i].log.find("Unresolved extern") != std::string::npos;
        fail("{} does not compile{}:\n{}{}", units[i].string(), as_variant(variant),
             trim(outputs[i].log),
             needs_link ? "\nDevice code in another file needs --nvcc-flag=-rdc=true." : "");
    }
    return outputs;
}

std::vector<Code> compile_plan(const NvccPlan& plan, const Variant& variant,
                               const std::string& arch, const ProgramFiles& files) {
    std::vector<Path> units = plan.units;
    std::erase_if(units, [&](const Path& unit) { return !plan.is_cuda(unit); });
    if (units.empty()) return {};
    const Activity activity(
        fmt::format("compiling {}{} to PTX with nvcc", units[0].string(), as_variant(variant)));
    std::vector<Code> codes;
    for (CompilerOutput& output : compile_each(BuildSteps(plan), units, Stage::ptx, variant)) {
        Code& code = codes.emplace_back(code_of(files, std::move(output.ptx)));
        code.arch = arch;
        code.log = std::move(output.log);
        code.take_warnings_from_log();
        for (const auto& [file, state] : output.dependencies) {
            if (code.source.owner_of(file) == FileOwner::user)
                code.included_files.emplace_back(file);
        }
    }
    return codes;
}

}  // namespace

ProgramFiles program_files(std::vector<Path> files) {
    std::vector<Path> libraries = library_folders();
    libraries.emplace_back(BuildSettings::wrapper_folder_name);
    return {std::move(files), std::move(libraries), std::filesystem::current_path()};
}

std::vector<Path> headers_of(const Sources& sources) {
    std::vector<Path> headers;
    for (const Path& file : sources.files) {
        try {
            const UserKernel unit{file, read_text(file), true, sources.include_folders, {}};
            std::ranges::copy(find_includes(unit).files, std::back_inserter(headers));
        } catch (const Error&) {
            // The build reports it.
            continue;
        }
    }
    return headers;
}

Source program_source(ProgramFiles files) {
    Source source;
    source.program = std::move(files);
    return source;
}

Code code_of(const ProgramFiles& files, std::string ptx) {
    Code code;
    code.compiled = true;
    code.folder = files.folder;
    code.source = program_source(files);
    // Parsed modules are shared by key, and hold the names of the files.
    std::string naming = code.folder;
    for (const Path& file : files.files) naming += '\n' + file.string();
    code.key = content_hash(content_hash(ptx) + naming);
    code.ptx = std::move(ptx);
    return code;
}

BuiltProgram build_program(const Sources& sources, const Variant& variant,
                           const std::string& arch) {
    const NvccPlan plan = plan_build(sources, variant, arch);
    const Path first = plan.units.empty() ? plan.linked[0] : plan.units[0];
    const Activity activity(
        fmt::format("building {}{} with nvcc", first.string(), as_variant(variant)));
    const BuildSteps steps(plan);
    const std::vector<CompilerOutput> objects =
        compile_each(steps, plan.units, Stage::cubin, variant);
    const CompilerOutput linked = steps.link(objects);
    if (!linked.compiled) {
        fail("{} does not link{}:\n{}", first.string(), as_variant(variant), trim(linked.log));
    }
    std::string notes;
    for (const CompilerOutput& object : objects) notes += object.log;
    return {place_executable(first.stem(), linked.cubin), notes + linked.log};
}

std::vector<Code> compile_units(const Sources& sources, const Variant& variant,
                                const std::string& arch) {
    return compile_plan(plan_build(sources, variant, arch), variant, arch,
                        program_files(sources.files));
}

std::vector<Code> compile_units(const NvccCall& call, const Variant& variant,
                                const ProgramFiles& files) {
    return compile_plan(plan_again(call, variant), variant, call.arch, files);
}

Path preloaded_library(std::string_view name) {
    Path library = own_library_folder() / fmt::format("libnancast-{}.so", name);
    if (std::error_code error; is_regular_file(library, error)) return library;
    fail_device(
        "{} is missing, and this program can't be watched without it; build or install nancast "
        "again",
        library.string());
}

}  // namespace nancast::program
