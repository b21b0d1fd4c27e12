// This library is preloaded into each process of a user's command. In nvcc it adds nancast's flags
// and records the call. In the tools that write the results, it sees that they can be undone.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"
#include "program/capture/journal.h"
#include "program/toolchain/staleness.h"

namespace nancast::program {
namespace {

using Arguments = std::vector<std::string>;

/// Names the compilation's folder, in the processes that nvcc starts.
constexpr const char* compilation_variable = "NANCAST_COMPILATION";
/// A file in the journal's folder, once nvcc has been given flags.
constexpr const char* nvcc_marker = "nvcc-ran";

/// "ld" for x86_64-linux-gnu-ld.bfd.
std::string tool_name(const Path& program) {
    const std::string name = program.stem();
    return name.substr(name.rfind('-') + 1);
}

/// "90", or "90a" if the build asks for the features that only that card has.
std::string arch_number(const Arguments& arguments, const std::string& arch) {
    const std::string number = arch.substr(arch.find('_') + 1), special = number + "a";
    const auto asks = [&](const std::string& word) {
        return word.find("sm_" + special) != word.npos ||
               word.find("compute_" + special) != word.npos;
    };
    return std::ranges::any_of(arguments, asks) ? special : number;
}

/// Empty if the option is not there.
std::string value_of(const Arguments& arguments, std::initializer_list<std::string_view> options) {
    const auto option = std::ranges::find_first_of(arguments, options);
    return option == arguments.end() || option + 1 == arguments.end() ? "" : option[1];
}

bool asks_for_fast_math(const Arguments& arguments) {
    const std::string file = value_of(arguments, {"--options-file", "-optf"});
    const std::string text = join(arguments, " ") + (exists(Path(file)) ? read_file(file) : "");
    return text.find("-use_fast_math") != text.npos;
}

/// Without one, a file with no external definition gets random names for what is private to it.
/// Older releases lack the option.
bool needs_seed(const Arguments& arguments) {
    constexpr std::string_view option = "frandom-seed";
    const MappedFile nvcc("/proc/self/exe");
    return join(arguments, " ").find(option) == std::string::npos &&
           memmem(nvcc.bytes().data(), nvcc.bytes().size(), option.data(), option.size()) !=
               nullptr;
}

/// What the user's environment has stays nearer to the command line.
void add_to_variable(const char* name, Arguments flags, bool in_front) {
    if (const char* users = std::getenv(name))
        flags.insert(in_front ? flags.end() : flags.begin(), users);
    setenv(name, join(flags, " ").c_str(), 1);
}

void keep_users_file(const Path& journal, const Path& file) {
    if (file.empty()) return;
    const Path own = MonitorSettings::read(journal).builds.folder;
    if (!lies_in(absolute(file), {&own, 1})) keep_for_undo(journal, file);
}

/// A rule for make would name the wrappers, which may be gone by the user's next build.
void keep_dependency_files(const Path& journal, const Arguments& arguments) {
    const Path named = value_of(arguments, {"-MF", "--dependency-output"});
    if (!named.empty()) return keep_users_file(journal, named);
    if (!has_option(arguments, {"MD", "MMD", "generate-dependencies-with-compile"})) return;
    const Path output = value_of(arguments, {"-o", "--output-file"});
    if (!output.empty()) keep_users_file(journal, Path(output).replace_extension(".d"));
    for (const Path source : arguments) {
        if (source.extension() == ".cu")
            keep_users_file(journal, source.filename().replace_extension(".d"));
    }
}

void enter_nvcc(const Path& journal, const Arguments& arguments) {
    // These make no object, and most of them refuse a second architecture.
    if (has_option(arguments, {"E", "preprocess", "M", "MM", "ptx", "cubin", "fatbin", "optix-ir",
                               "ltoir", "V", "version", "h", "help", "dryrun"}))
        return;
    const BuildSettings settings = MonitorSettings::read(journal).builds;
    const std::string number = arch_number(arguments, settings.arch);
    Arguments flags = settings.flags;
    // nvcc warns of the two together.
    if (has_option(arguments, {"G", "device-debug"})) std::erase(flags, "-lineinfo");
    for (const char* code : {"compute", "sm"})
        flags.push_back(fmt::format("-gencode=arch=compute_{0},code={1}_{0}", number, code));
    flags.emplace_back("-Xcompiler=-g1");
    if (settings.shares_runtime) flags.emplace_back("-cudart=shared");
    if (asks_for_fast_math(flags)) flags.emplace_back(fast_intrinsics_flag);
    add_to_variable("NVCC_APPEND_FLAGS", flags, false);

    // These go into the record too, for the builds under other variants.
    NvccCall call{std::filesystem::current_path(), arguments, "sm_" + number};
    const std::string identity = content_hash(call.folder.string() + join(arguments, " "));
    Arguments first{"-I" + settings.wrapper_folder().string()};
    if (asks_for_fast_math(arguments)) first.emplace_back(fast_intrinsics_flag);
    if (needs_seed(arguments)) first.push_back("-frandom-seed=" + identity);
    call.arguments.insert(call.arguments.begin(), first.begin(), first.end());
    first[0] = "-I\"" + first[0].substr(2) + "\"";
    add_to_variable("NVCC_PREPEND_FLAGS", first, true);
    keep_dependency_files(journal, arguments);

    // What is built in nancast's folder serves later runs too, and so must its record.
    const Path& home = lies_in(call.folder / "", {&settings.folder, 1}) ? settings.folder : journal;
    const Path compilation = home / compilations_name / identity;
    remove_all(compilation);
    make_folder(compilation);
    call.write(compilation);
    setenv(compilation_variable, compilation.c_str(), 1);
    write_file(journal / nvcc_marker, "");
}

/// Its arguments name the PTX: --image3=kind=ptx,sm=90,file=/tmp/a.ptx
void enter_fatbinary(const Path& compilation, const Arguments& arguments) {
    constexpr std::string_view key = ",file=";
    for (const std::string& word : arguments) {
        const size_t at = word.find(key);
        if (at == word.npos || !word.ends_with(".ptx")) continue;
        const std::string ptx = read_file(word.substr(at + key.size()));
        write_file(compilation / (content_hash(ptx) + ".ptx"), ptx);
    }
}

Path output_of(const std::string& tool, const Arguments& arguments) {
    if (tool != "ar") return value_of(arguments, {"-o"});
    const auto archive = std::ranges::find_if(
        arguments, [](const std::string& word) { return word.ends_with(".a"); });
    return archive == arguments.end() ? "" : *archive;
}

/// glibc hands a constructor the arguments of `main`.
[[gnu::constructor]] void enter_process(int count, char** words) {
    const char* const journal = std::getenv(journal_variable);
    if (journal == nullptr || count == 0) return;
    const std::string tool = tool_name(words[0]);
    const char* const compilation = std::getenv(compilation_variable);
    const Arguments arguments(words + 1, words + count);
    try {
        if (tool == "nvcc") enter_nvcc(journal, arguments);
        if (tool == "fatbinary" && compilation) enter_fatbinary(compilation, arguments);
        const bool links = tool == "ld" || tool == "mold" || tool == "ar";
        if (tool == "as" ? compilation != nullptr : links && exists(Path(journal) / nvcc_marker))
            keep_users_file(journal, output_of(tool, arguments));
    } catch (const std::exception& error) {
        fmt::print(stderr, "nancast: in {}: {}\n", tool, error.what());
    }
    heed_old_device_code(journal, tool == "make" || tool == "gmake" ? BuildTool::make
                                  : tool == "ninja"                 ? BuildTool::ninja
                                                                    : BuildTool::none);
}

}  // namespace
}  // namespace nancast::program
