#include "compile/nvcc_kernel.h"

#include <algorithm>
#include "base/activity.h"
#include "base/error.h"
#include "base/text.h"
#include "compile/identifiers.h"
#include "compile/nvcc.h"
#include "compile/nvcc_cache.h"

namespace nancast {
namespace {

/// As both a #line and a host compiler's file of options take it.
std::string in_quotes(std::string_view text) {
    return '"' + replace_all(replace_all(text, "\\", "\\\\"), "\"", "\\\"") + '"';
}

/// Each file keeps the name that it has under NVRTC, in messages and in line tables.
cuda::SourceFile under_name(const std::string& file, std::string_view name, std::string_view text) {
    return {file, fmt::format("#line 1 {}\n{}", in_quotes(name), text)};
}

/// The first is the one to compile.
std::vector<cuda::SourceFile> files_for_nvcc(const Source& source) {
    cuda::SourceFile unit =
        under_name("kernel.cu", source.name(), source.user->text + source.epilogue);
    unit.text.insert(0, fmt::format("#include <{}>\n", Source::prelude_name));
    std::vector<cuda::SourceFile> files{unit};
    const auto add_header = [&](const std::string& name, std::string_view text) {
        files.push_back(under_name("include/" + name, name, text));
    };
    add_header(Source::prelude_name, source.preamble());
    add_header(Source::printing_header_name, *source.text_of(Source::printing_header_name));
    for (const auto& [name, text] : source.headers) add_header(name, text);
    return files;
}

/// The user's folders go to the preprocessor in a file, since nvcc hands its flags to a shell. With
/// -iquote, a "math.h" beside the kernel doesn't hide the system's.
std::string search_options(const UserKernel& kernel) {
    const Path beside = Path(kernel.name).parent_path();
    std::string options = "-iquote " + in_quotes(beside.empty() ? "." : beside.native());
    for (const Path& folder : kernel.include_folders)
        options += " -I " + in_quotes(folder.native());
    return options;
}

}  // namespace

CompilerOutput compile_with_nvcc(const Source& source, const std::string& arch, Stage stage) {
    const std::vector<cuda::SourceFile> files = files_for_nvcc(source);
    const std::string search = search_options(*source.user);
    std::vector<std::string> flags = source.flags;
    flags.insert(flags.end(), {"-arch=" + arch, "--expt-relaxed-constexpr", "--extended-lambda"});
    // The math wrappers come before the prelude, and must know this too.
    if (source.prelude.find("#define NANCAST_FAST_INTRINSICS") != std::string::npos)
        flags.emplace_back("-DNANCAST_FAST_INTRINSICS=1");

    std::string input = search;
    for (const cuda::SourceFile& file : files) input += file.text;
    const NvccCache cache(source, {});
    const std::string key = cache.key_of(flags, input);
    // An entry with a cubin has the PTX too.
    if (std::optional<CompilerOutput> whole = cache.find_current(key)) return std::move(*whole);

    const auto step = [&](const Path& scratch, CompilerOutput& output) {
        const bool is_debug = std::ranges::count(flags, "-G") > 0;
        const Activity activity(
            fmt::format("compiling {} with nvcc{}", source.name(), is_debug ? " -G" : ""));
        for (const auto& [name, text] : files) {
            make_folder((scratch / name).parent_path());
            write_file(scratch / name, text);
        }
        write_math_wrappers(scratch / "include", true);
        write_file(scratch / "search", search);
        const Path ptx = scratch / "kernel.ptx", cubin = scratch / "kernel.cubin";
        flags.insert(flags.end(),
                     {"-I", scratch / "include", "-Xcompiler", "@" + (scratch / "search").string(),
                      stage == Stage::ptx ? "-ptx" : "-cubin", scratch / files[0].name, "-o",
                      stage == Stage::ptx ? ptx : cubin, "-MD", "-MF", scratch / "rule", "--keep",
                      "--keep-dir", scratch});
        const NvccRun run = run_nvcc(flags);
        output.log = run.output + run.log;
        output.compiled = run.succeeded;
        output.folder = std::filesystem::current_path();
        if (!run.succeeded) return std::vector<Path>{};
        // Without the scratch folder's name, equal code is equal text.
        output.ptx = replace_all(read_file(ptx), scratch.native(), "/nancast");
        if (stage == Stage::cubin) output.cubin = read_file(cubin);
        output.outline = outline_of(ptx::parse(output.ptx));
        return prerequisites_of(read_file(scratch / "rule"));
    };
    return cache.run_cached(stage == Stage::ptx ? key + "-ptx" : key, step);
}

}  // namespace nancast
