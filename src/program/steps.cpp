#include "program/steps.h"

#include <algorithm>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "compile/identifiers.h"
#include "compile/nvcc.h"

namespace nancast::program {
namespace {

/// Named so that nvcc finds them before the toolkit's <cuda_runtime.h>.
std::vector<cuda::SourceFile> wrapper_headers(bool hides_place = true) {
    std::vector<cuda::SourceFile> headers;
    for (const auto& [ours, name] : {std::pair{"nvcc_runtime.h", "cuda_runtime.h"},
                                     {"math_wrappers.h", "nancast_math_wrappers.h"}}) {
        const std::string text = *Source{}.text_of(fmt::format("nancast/compat/{}", ours));
        const std::string line =
            fmt::format("#line 1 \"{}/{}\"\n", BuildSteps::wrapper_folder, ours);
        headers.push_back({name, hides_place ? line + text : text});
    }
    return headers;
}

/// nvcc writes a Makefile rule with one file on each line: "target : first \", "    second \".
std::vector<Path> prerequisites_of(std::string_view rule) {
    std::vector<Path> files;
    for (std::string_view line : split(rule.substr(rule.find(" : ") + 3), '\n')) {
        if (line.ends_with('\\')) line.remove_suffix(1);
        if (!trim(line).empty()) files.emplace_back(replace_all(trim(line), "\\ ", " "));
    }
    return files;
}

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

void BuildSteps::write_wrappers(const Path& include_folder, bool hides_place) {
    make_folder(include_folder);
    for (const auto& [name, text] : wrapper_headers(hides_place)) {
        const Path file = include_folder / name;
        if (!exists(file) || read_file(file) != text) write_file(file, text);
    }
}

BuildSteps::BuildSteps(NvccPlan plan)
    : plan_(std::move(plan)),
      owners_(program_source(program_files(plan_.units))),
      identity_(nvcc_identity() + (std::filesystem::current_path() / plan_.folder).string()) {
    for (const cuda::SourceFile& header : wrapper_headers()) identity_ += header.text;
}

std::string BuildSteps::key_of(const std::vector<std::string>& flags,
                               std::string_view input) const {
    return cache_key({identity_, join(flags, std::string(1, '\0')), input});
}

/// The contents of a user's file. A library's is large and seldom changes, so its date will do.
std::string BuildSteps::state_of(const Path& file) const {
    try {
        const bool is_system =
            file.native().starts_with("/usr/") || file.native().starts_with("/lib");
        const bool is_shared = file.filename().native().find(".so") != std::string::npos;
        if (!is_system && !is_shared && owners_.owner_of(file.native()) == FileOwner::user)
            return content_hash(read_file(file));
        return fmt::format("{} {}", file_size(file),
                           last_write_time(file).time_since_epoch().count());
    } catch (const std::runtime_error&) {
        return "unreadable";
    }
}

std::optional<CompilerOutput> BuildSteps::find_current(const std::string& key) const {
    std::optional<CompilerOutput> output = cache_.find(key);
    const auto is_current = [&](const auto& entry) {
        return state_of(entry.first) == entry.second;
    };
    if (output && !std::ranges::all_of(output->dependencies, is_current)) output.reset();
    return output;
}

CompilerOutput BuildSteps::run_cached(const std::string& key, const Step& step) const {
    if (std::optional<CompilerOutput> output = find_current(key)) return std::move(*output);
    const TemporaryFolder scratch;
    // By the file system's clock, which lags the system's.
    const auto start = last_write_time(scratch.path());
    CompilerOutput output;
    bool is_settled = true;
    for (const Path& file : step(scratch.path(), output)) {
        if (file.native().starts_with(scratch.path().native())) continue;
        output.dependencies[file] = state_of(file);
        // A file that was saved while nvcc ran may not be the one that it read.
        std::error_code gone;
        const auto saved = last_write_time(file, gone);
        if (saved > start && saved <= std::filesystem::file_time_type::clock::now())
            is_settled = false;
    }
    if (is_settled) cache_.store(key, output);
    return output;
}

CompilerOutput BuildSteps::compile(const Path& unit, Stage stage) const {
    std::vector<std::string> flags = plan_.compile_flags;
    // Else a file with no external definition gets random names for what is private to it.
    if (plan_.is_cuda(unit) && plan_.seeds_names)
        flags.push_back("-frandom-seed=" + content_hash(unit.native()));
    flags.push_back(unit);
    const std::string object_key = key_of(flags, read_file(plan_.folder / unit));
    if (stage == Stage::ptx) {
        std::optional<CompilerOutput> object = find_current(object_key);
        if (object && !object->ptx.empty()) return std::move(*object);
    }
    const auto step = [&](const Path& scratch, CompilerOutput& output) {
        const Path made = scratch / "made", rule = scratch / "rule", kept = scratch / "kept";
        make_folder(kept);
        if (plan_.wraps_math && plan_.is_cuda(unit)) {
            write_wrappers(scratch / "include", true);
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
    return run_cached(stage == Stage::ptx ? object_key + "-ptx" : object_key, step);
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
    return run_cached(key_of(flags, hashes), step);
}

}  // namespace nancast::program
