#include "raycast/code/compile_errors.h"

#include <cxxabi.h>

#include <algorithm>
#include <cstdlib>

#include "base/error.h"
#include "base/text.h"
#include "compile/identifiers.h"

namespace nancast {
namespace {

constexpr size_t most_errors_shown = 10;

constexpr std::string_view shade_signature =
    "__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene& scene)";
constexpr std::string_view intersect_signature =
    "__device__ bool intersect(const nancast::Ray& ray, const nancast::Triangle& tri, "
    "nancast::Hit& hit)";

/// "mine.cu:14", where the name first stands outside a comment. Only messages rest on this search.
std::string place_of_name(const Job& job, const CompiledKernel& compiled, std::string_view name) {
    std::vector<std::string> files{job.kernel->name};
    files.insert(files.end(), compiled.included_files.begin(), compiled.included_files.end());
    for (const std::string& file : files) {
        const std::string text = text_of_file(job, file).value_or("");
        for (size_t at = find_identifier(text, name); at != text.npos;
             at = find_identifier(text, name, at + 1)) {
            const std::string_view before(text.data(), at);
            const size_t opened = before.rfind("/*");
            const bool in_comment = before.find("//", before.rfind('\n') + 1) != text.npos ||
                                    (opened != text.npos && before.find("*/", opened) == text.npos);
            if (!in_comment)
                return fmt::format("{}:{}", file, std::ranges::count(before, '\n') + 1);
        }
    }
    return job.kernel->name;
}

/// The states are those of kernel/user_code.h.
bool defines_function(const Job& job, const CompiledKernel& compiled, std::string_view name,
                      std::string_view signature) {
    const auto has_state = [&](int state) {
        return compiled.ptx.find(fmt::format("nancast_{}_state = {};", name, state)) !=
               std::string::npos;
    };
    if (has_state(3)) {
        fail("{}: {} has the wrong signature. It must be\n  {}\nIf it is a helper, rename it.",
             place_of_name(job, compiled, name), name, signature);
    }
    return has_state(2);
}

std::string demangled_function(const std::string& name) {
    const std::unique_ptr<char, void (*)(void*)> text(
        abi::__cxa_demangle(name.c_str(), nullptr, nullptr, nullptr), std::free);
    return text && name.starts_with("_Z") ? text.get() : name;
}

void require_bodies(const Job& job, const CompiledKernel& compiled) {
    const std::string_view ptx = compiled.ptx;
    constexpr std::string_view marker = "\n.extern .func";
    for (size_t at = ptx.find(marker); at != ptx.npos; at = ptx.find(marker, at + 1)) {
        const std::string_view line = ptx.substr(at + 1, ptx.find('\n', at + 1) - at - 1);
        const std::string name(leading_identifier(line.substr(line.rfind(' ') + 1)));
        const std::string shown = demangled_function(name);
        if (name == "vprintf" || name == "malloc" || name == "free" || name.starts_with("__") ||
            shown.starts_with("nancast::")) {
            continue;
        }
        fail("{}: {} is called, but has no body. #include the file that defines it",
             place_of_name(job, compiled, leading_identifier(shown)), shown);
    }
}

}  // namespace

void fail_to_compile(const Job& job, const std::string& log) {
    if (log.find("--gpu-architecture") != std::string::npos) {
        std::vector<std::string> known;
        for (const int number : cuda::nvrtc_architectures()) {
            known.push_back(fmt::format("sm_{}", number));
        }
        fail("NVRTC {} can't compile for {}; it knows {}", cuda::nvrtc_version(), job.arch,
             join(known, ", "));
    }
    std::vector<Diagnostic> errors = parse_diagnostics(log);
    std::erase_if(errors, [](const Diagnostic& found) { return !found.is_error; });
    if (job.kernel && log.find("At end of source: ") != std::string::npos) {
        const std::string_view text = job.kernel->text;
        const std::string_view before_end = text.substr(0, text.find_last_not_of(" \t\r\n"));
        for (Diagnostic& error : errors) {
            if (!error.file.empty()) continue;
            error.file = job.kernel->name;
            error.line = static_cast<int>(std::ranges::count(before_end, '\n')) + 1;
            error.message += " at the end of the file";
        }
    }
    // After an error of the user's, those in nancast's code only follow from it.
    const auto is_ours = [](const Diagnostic& error) {
        return owner_of_file(error.file) == FileOwner::nancast && error.file != prelude_file_name;
    };
    if (!std::ranges::all_of(errors, is_ours)) std::erase_if(errors, is_ours);

    std::string text = errors.empty() ? "\n" + std::string(trim(log)) : "";
    for (size_t i = 0; i < std::min(errors.size(), most_errors_shown); ++i) {
        text += "\n" + errors[i].text();
    }
    if (errors.size() > most_errors_shown) {
        text += "\n... and " + counted(errors.size() - most_errors_shown, "more error");
    }
    fail("{} does not compile{}:{}", job.kernel ? job.kernel->name : "the built-in kernel",
         job.variant == Variant{} ? "" : " as " + variant_name(job.variant), text);
}

void check_user_functions(const Job& job, CompiledKernel& compiled) {
    compiled.user_shade = defines_function(job, compiled, "shade", shade_signature);
    compiled.user_intersect = defines_function(job, compiled, "intersect", intersect_signature);
    if (!compiled.user_shade && !compiled.user_intersect) {
        fail(
            "{} defines neither shade nor intersect at global scope. It needs either or both of"
            "\n  {}\n  {}",
            job.kernel->name, shade_signature, intersect_signature);
    }
    require_bodies(job, compiled);
}

}  // namespace nancast
