// Gives what a program compiles with NVRTC lines and the variant's flags, and keeps its text, its
// PTX and a -G build of it. CuPy compiles its kernels so.
#include "base/error.h"
#include "base/hash.h"
#include "program/driver/hooks.h"
#include "program/driver/process.h"
#include "program/driver/real.h"

namespace nancast::program {
namespace {

// A toolkit may come without nvrtc.h. Its results are an enum, with 0 for success.
template <class... Args>
using RealNvrtc = int (*)(Args...);
using Texts = const char* const*;

int create_program(RealNvrtc<void**, const char*, const char*, int, Texts, Texts> real,
                   void** program, const char* text, const char* name, int header_count,
                   Texts headers, Texts header_names) {
    const Path folder = build_settings().folder;
    if (folder.empty() || text == nullptr)
        return real(program, text, name, header_count, headers, header_names);
    Path file = name ? name : "";
    const Path given_folder = file.parent_path();
    try {
        const Path temporary = std::filesystem::temp_directory_path();
        // The text may be in no file, or in one that is gone before the report is made.
        if (!is_regular_file(file) || lies_in(file, {&temporary, 1}) || read_file(file) != text) {
            file = folder / "sources" / content_hash(text).substr(0, 12) / "kernel.cu";
            make_folder(file.parent_path());
            write_file(file, text);
        }
    } catch (const std::exception&) {
        return real(program, text, name, header_count, headers, header_names);
    }
    const int result = real(program, text, file.c_str(), header_count, headers, header_names);
    if (result == 0) LockedProcess()->nvrtc_folders[*program] = given_folder;
    return result;
}

/// `kind` is "PTX" or "CUBIN". Empty if it has none.
std::string output_of(const void* library_function, void* program, std::string_view kind) {
    const auto function = [&](std::string_view suffix) {
        return reinterpret_cast<RealNvrtc<void*, void*>>(
            function_beside(library_function, fmt::format("nvrtcGet{}{}", kind, suffix).c_str()));
    };
    size_t size = 0;
    if (!function("Size") || function("Size")(program, &size) != 0) return "";
    std::string bytes(size, '\0');
    function("")(program, bytes.data());
    return kind == "PTX" ? bytes.substr(0, bytes.find('\0')) : bytes;
}

void keep_outputs(const std::string& ptx, const std::string& cubin, const std::string& debug_ptx) {
    const BuildSettings& settings = build_settings();
    const std::string name = content_hash(ptx);
    const Path compilation = settings.folder / compilations_name / name;
    make_folder(compilation);
    if (!debug_ptx.empty()) write_file(compilation / debug_ptx_name, debug_ptx);
    for (const Path& folder : {compilation, settings.jit_folder()})
        write_file(folder / (name + ".ptx"), ptx);
    if (!cubin.empty()) write_file(settings.jit_folder() / (name + ".cubin"), cubin);
}

int compile_program(RealNvrtc<void*, int, Texts> real, void* program, int count, Texts given) {
    const auto known = LockedProcess()->nvrtc_folders.extract(program);
    if (!known || count < 0) return real(program, count, given);
    std::vector<const char*> options(given, given + count);
    // A quoted #include is sought beside the file, which has moved.
    const std::string beside = "-I" + known.mapped().string();
    if (!known.mapped().empty()) options.insert(options.begin(), beside.c_str());
    for (const std::string& flag : build_settings().flags) options.push_back(flag.c_str());
    const auto output = [&](std::string_view kind) {
        return output_of(reinterpret_cast<const void*>(real), program, kind);
    };

    // Only the program knows which templates it wants, so the -G build is made now.
    options.push_back("-G");
    const std::string debug_ptx =
        real(program, int(options.size()), options.data()) == 0 ? output("PTX") : "";
    options.pop_back();
    const int result = real(program, int(options.size()), options.data());
    try {
        if (const std::string ptx = result == 0 ? output("PTX") : ""; !ptx.empty())
            keep_outputs(ptx, output("CUBIN"), debug_ptx);
    } catch (const std::exception& error) {
        if (const LockedProcess process; process->monitor)
            process->monitor->unsupported(
                fmt::format("What NVRTC compiled was not kept: {}.", error.what()));
    }
    return result;
}

constexpr Hook nvrtc_hook_table[] = {hook<create_program>("nvrtcCreateProgram"),
                                     hook<compile_program>("nvrtcCompileProgram")};

}  // namespace

std::span<const Hook> nvrtc_hooks() {
    return nvrtc_hook_table;
}

}  // namespace nancast::program
