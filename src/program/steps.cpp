#include "program/steps.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "compile/identifiers.h"
#include "compile/nvcc.h"

namespace nancast::program {
namespace {

/// The linker's --trace prints each file that it opens, and may print "archive(member)".
std::vector<Path> traced_files(std::string_view trace) {
    std::vector<Path> files;
    for (const Path file : split(trace, '\n')) {
        std::error_code error;
        if (is_regular_file(file, error)) files.push_back(file);
    }
    return files;
}

}  // namespace

BuildSteps::BuildSteps(NvccPlan plan)
    : plan_(std::move(plan)), cache_(program_source(program_files(plan_.units)), plan_.folder) {}

CompilerOutput BuildSteps::compile(const Path& unit, Stage stage) const {
    std::vector<std::string> flags = plan_.compile_flags;
    // Else a file with no external definition gets random names for what is private to it.
    if (plan_.is_cuda(unit) && plan_.seeds_names)
        flags.push_back("-frandom-seed=" + content_hash(unit.native()));
    flags.push_back(unit);
    const std::string object_key = cache_.key_of(flags, read_file(plan_.folder / unit));
    if (stage == Stage::ptx) {
        std::optional<CompilerOutput> object = cache_.find_current(object_key);
        if (object && !object->ptx.empty()) return std::move(*object);
    }
    const auto step = [&](const Path& scratch, CompilerOutput& output) {
        const Path made = scratch / "made", rule = scratch / "rule", kept = scratch / "kept";
        make_folder(kept);
        if (plan_.wraps_math && plan_.is_cuda(unit)) {
            write_math_wrappers(scratch / "include", true);
            flags.insert(flags.begin(), "-I" + (scratch / "include").string());
        }
        flags.insert(flags.end(), {stage == Stage::ptx ? "-ptx" : "-c", "-o", made, "-MD", "-MF",
                                   rule, "--keep", "--keep-dir", kept});
        NvccRun run = run_nvcc(flags, plan_.folder);
        output.log = run.output + run.log;
        output.compiled = run.succeeded;
        if (!run.succeeded) return std::vector<Path>{};
        (stage == Stage::ptx ? output.ptx : output.cubin) = read_file(made);
        // On its way to an object nvcc makes the PTX, which saves a later run.
        const Path ptx = kept / unit.filename().replace_extension(".ptx");
        if (stage == Stage::cubin && exists(ptx)) output.ptx = read_file(ptx);
        std::vector<Path> files = prerequisites_of(read_file(rule));
        for (Path& file : files) file = plan_.folder / file;
        return files;
    };
    return cache_.run_cached(stage == Stage::ptx ? object_key + "-ptx" : object_key, step);
}

CompilerOutput BuildSteps::link(const std::vector<CompilerOutput>& objects) const {
    std::vector<std::string> flags{plan_.linked.begin(), plan_.linked.end()};
    flags.insert(flags.end(), plan_.link_flags.begin(), plan_.link_flags.end());
    std::string hashes;
    for (const CompilerOutput& object : objects) hashes += content_hash(object.cubin);

    const auto step = [&](const Path& scratch, CompilerOutput& output) {
        std::vector<std::string> command;
        for (size_t i = 0; i < objects.size(); ++i) {
            const Path name = fmt::format("{}-{}.o", i, plan_.units[i].stem().string());
            write_file(command.emplace_back(scratch / name), objects[i].cubin);
        }
        command.insert(command.end(), flags.begin(), flags.end());
        command.insert(command.end(), {"-Xlinker", "--trace", "-o", scratch / "made"});
        const NvccRun run = run_nvcc(command);
        output.log = run.log;
        // The user knows each object by its source's name.
        for (size_t i = 0; i < objects.size(); ++i)
            output.log = replace_all(output.log, command[i], plan_.units[i].native());
        output.compiled = run.succeeded;
        if (run.succeeded) output.cubin = read_file(scratch / "made");
        std::vector<Path> files = traced_files(run.output);
        files.insert(files.end(), plan_.linked.begin(), plan_.linked.end());
        return files;
    };
    return cache_.run_cached(cache_.key_of(flags, hashes), step);
}

}  // namespace nancast::program
