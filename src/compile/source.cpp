#include "compile/source.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "compile/identifiers.h"
#include "compile/nvcc.h"

namespace nancast {

EmbeddedFiles embedded_stand_ins();

namespace {

constexpr std::string_view stand_in_folder = "nancast/compat/";

const cuda::SourceFile* find_header(std::span<const cuda::SourceFile> files,
                                    std::string_view name) {
    const auto found = std::ranges::find(files, name, &cuda::SourceFile::name);
    return found == files.end() ? nullptr : &*found;
}

/// As lines and not flags, so that they come after the prelude and can't change it.
std::string user_macros(const UserKernel& kernel) {
    std::string text;
    for (const std::string& define : kernel.defines) {
        const size_t equals = define.find('=');
        const std::string_view head = std::string_view(define).substr(0, equals);
        const std::string_view name = leading_identifier(head);
        const std::string_view rest = head.substr(name.size());
        if (name.empty() || !(rest.empty() || (rest.starts_with('(') && rest.ends_with(')')))) {
            fail("-D {}: '{}' is not the name of a macro", shell_quote(define), head);
        }
        if (define.find_first_of("\r\n") != std::string::npos || trim(define).ends_with('\\')) {
            fail("-D {}: a value must keep to one line", name);
        }
        text += fmt::format("#undef {}\n#define {} {}\n", name, head,
                            equals == std::string::npos ? "1" : define.substr(equals + 1));
    }
    return text;
}

std::string only_for_nvrtc(std::string_view header) {
    return fmt::format("#ifdef __CUDACC_RTC__\n#include <{}{}>\n#endif\n", stand_in_folder, header);
}

FileOwner owner_in_program(const ProgramFiles& program, const Path& file) {
    if (std::ranges::count(program.files, file) > 0) return FileOwner::user;
    const bool is_library = file.empty() || lies_in(file, program.library_folders);
    return is_library ? FileOwner::library : FileOwner::user;
}

}  // namespace

std::string Source::name() const {
    if (program) return program->files.empty() ? "the program" : program->files[0].string();
    return user ? user->name : built_in_name;
}

std::string Source::preamble() const {
    if (!user) return prelude;
    if (compiler == Compiler::nvcc)
        return fmt::format("{}#include <{}>\n{}", prelude, printing_header_name,
                           user_macros(*user));
    return prelude + only_for_nvrtc("runtime.h") + user_macros(*user) + only_for_nvrtc("cassert.h");
}

FileOwner Source::owner_of(std::string_view file) const {
    if (program) return owner_in_program(*program, file);
    if (file == prelude_name || file == built_in_name || find_header(headers, file) != nullptr) {
        return FileOwner::subject;
    }
    if (user && file == user->name) return FileOwner::user;
    static const std::vector<Path> libraries = [] {
        std::vector<Path> folders = library_folders();
        if (cuda::has_nvrtc())
            std::ranges::copy(cuda::toolkit_include_folders(), std::back_inserter(folders));
        return folders;
    }();
    const bool is_library = file.empty() || file.starts_with(stand_in_folder) ||
                            file.ends_with("__nv_nvrtc_builtin_header.h") ||
                            lies_in(file, libraries);
    return is_library ? FileOwner::library : FileOwner::user;
}

std::optional<std::string> Source::text_of(std::string_view file) const {
    if (user && file == user->name) return user->text;
    if (program) {
        const auto found = program->texts->find(std::string(file));
        if (found != program->texts->end()) return found->second;
        if (!program->reads_disk) return std::nullopt;
    }
    const auto in_memory = file.starts_with(stand_in_folder) ? stand_in_headers() : headers;
    if (const cuda::SourceFile* header = find_header(in_memory, file)) return header->text;
    try {
        return read_text(file);
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::vector<cuda::SourceFile> headers_moved(EmbeddedFiles files, std::string_view from,
                                            std::string_view to) {
    std::vector<cuda::SourceFile> headers;
    for (const EmbeddedFile& file : files) {
        headers.push_back({fmt::format("{}{}", to, file.name),
                           replace_all(file.contents, fmt::format("#include \"{}", from),
                                       fmt::format("#include \"{}", to))});
    }
    return headers;
}

std::span<const cuda::SourceFile> stand_in_headers() {
    static const std::vector<cuda::SourceFile> headers = [] {
        const std::pair<std::string_view, std::string_view> standard_names[] = {
            {"runtime.h",
             "cmath math.h cstdio stdio.h cstdlib stdlib.h cstddef stddef.h cstring string.h "
             "climits limits.h stdbool.h initializer_list new cuda.h cuda_runtime.h "
             "cuda_runtime_api.h device_launch_parameters.h device_functions.h math_functions.h "
             "vector_types.h vector_functions.h"},
            {"cassert.h", "cassert assert.h"},
            {"cfloat.h", "cfloat float.h"},
            {"cstdint.h", "cstdint stdint.h cinttypes inttypes.h"},
            {"algorithm.h", "algorithm utility"},
            {"array.h", "array"},
            {"limits.h", "limits"},
            {"type_traits.h", "type_traits"},
        };
        auto files = headers_moved(embedded_stand_ins(), "compile/headers/", stand_in_folder);
        for (const auto& [ours, names] : standard_names) {
            for (const std::string_view name : split(names, ' ')) {
                files.push_back(
                    {std::string(name), fmt::format("#include <{}{}>\n", stand_in_folder, ours)});
            }
        }
        return files;
    }();
    return headers;
}

}  // namespace nancast
