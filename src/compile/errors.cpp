// Why code can't be run, in terms of the user's own files.
#include <fmt/ranges.h>

#include <algorithm>

#include "base/demangle.h"
#include "base/error.h"
#include "base/text.h"
#include "compile/code.h"
#include "compile/identifiers.h"

namespace nancast {
namespace {

constexpr size_t most_errors_shown = 10;

std::vector<Diagnostic> errors_to_show(const Code& code) {
    const Source& source = code.source;
    std::vector<Diagnostic> errors = parse_diagnostics(code.log);
    std::erase_if(errors, [](const Diagnostic& found) { return !found.is_error; });
    if (source.user && code.log.find("At end of source: ") != std::string::npos) {
        const std::string_view text = source.user->text;
        const std::string_view before_end = text.substr(0, text.find_last_not_of(" \t\r\n"));
        for (Diagnostic& error : errors) {
            if (!error.file.empty()) continue;
            error.file = source.name();
            error.line = static_cast<int>(std::ranges::count(before_end, '\n')) + 1;
            error.message += " at the end of the file";
        }
    }
    // After an error of the user's, those in nancast's headers only follow from it. The prelude's
    // are the user's own, since it has their -D.
    const auto is_ours = [&](const Diagnostic& error) {
        return error.file.starts_with("nancast/") && error.file != Source::prelude_name &&
               source.owner_of(error.file) != FileOwner::user;
    };
    if (!std::ranges::all_of(errors, is_ours)) std::erase_if(errors, is_ours);
    return errors;
}

}  // namespace

void fail_to_compile(const Code& code, std::string_view how) {
    if (code.source.compiler == Compiler::nvrtc &&
        code.log.find("--gpu-architecture") != std::string::npos) {
        fail("NVRTC {} can't compile for {}; it knows sm_{}", cuda::nvrtc_version(), code.arch,
             fmt::join(cuda::nvrtc_architectures(), ", sm_"));
    }
    // The PTX names a function that has no body better than ptxas does.
    if (code.source.user && code.log.find("ptxas ") != std::string::npos) {
        const Code as_ptx = compile(code.source, code.arch, Stage::ptx);
        if (as_ptx.compiled) require_bodies(as_ptx);
    }

    const std::vector<Diagnostic> errors = errors_to_show(code);
    std::string text = errors.empty() ? "\n" + std::string(trim(code.log)) : "";
    for (size_t i = 0; i < std::min(errors.size(), most_errors_shown); ++i) {
        text += "\n" + errors[i].text();
    }
    if (errors.size() > most_errors_shown) {
        text += "\n... and " + counted(errors.size() - most_errors_shown, "more error");
    }
    fail("{} does not compile{}{}:{}",
         code.source.user ? code.source.name() : "the built-in kernel",
         code.source.compiler == Compiler::nvcc ? " with nvcc" : "", how, text);
}

void require_bodies(const Code& code) {
    for (const std::string& name : code.outline.extern_functions) {
        const std::string shown = demangled(name);
        const bool is_given = name == "vprintf" || name == "malloc" || name == "free" ||
                              name.starts_with("__") || shown.starts_with("nancast::");
        if (is_given) continue;
        fail("{}: {} is called, but has no body. #include the file that defines it",
             place_of_name(code, leading_identifier(shown)), shown);
    }
}

std::string place_of_name(const Code& code, std::string_view name) {
    std::vector<std::string> files{code.source.name()};
    files.insert(files.end(), code.included_files.begin(), code.included_files.end());
    for (const std::string& file : files) {
        const std::string text = code.source.text_of(file).value_or("");
        for (size_t at = find_identifier(text, name); at != text.npos;
             at = find_identifier(text, name, at + 1)) {
            const std::string_view before(text.data(), at);
            const size_t opened = before.rfind("/*");
            const bool in_comment = before.find("//", before.rfind('\n') + 1) != text.npos ||
                                    (opened != text.npos && before.find("*/", opened) == text.npos);
            if (in_comment) continue;
            return fmt::format("{}:{}", file, std::ranges::count(before, '\n') + 1);
        }
    }
    return code.source.name();
}

}  // namespace nancast
