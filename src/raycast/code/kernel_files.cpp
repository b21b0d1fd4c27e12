// The files of kernel_source.h: nancast's own headers, and whose a file is.
#include <algorithm>
#include <charconv>

#include "base/embedded.h"
#include "base/error.h"
#include "base/text.h"
#include "compile/identifiers.h"
#include "raycast/code/kernel_source.h"

namespace nancast {

EmbeddedFiles embedded_kernel_files();
EmbeddedFiles embedded_stand_ins();

namespace {

const cuda::SourceFile* find_kernel_header(std::string_view name) {
    const auto found = std::ranges::find(kernel_headers(), name, &cuda::SourceFile::name);
    return found == kernel_headers().end() ? nullptr : &*found;
}

constexpr std::string_view wrappers_file = "nancast/kernel/compat/math_wrappers.h";

/// "pow" for "_Z3powff".
std::string_view unmangled(std::string_view function) {
    if (!function.starts_with("_Z")) return function;
    function.remove_prefix(function.starts_with("_ZL") ? 3 : 2);
    size_t size = 0;
    const char* end = function.data() + function.size();
    const std::string_view rest(std::from_chars(function.data(), end, size).ptr, end);
    // A user's overload for a type of their own has that type's name, after its length.
    const bool takes_numbers = rest.find_first_of("0123456789", size) == rest.npos;
    return takes_numbers ? rest.substr(0, size) : std::string_view{};
}

bool is_wrapped(std::string_view name) {
    const std::string& text = find_kernel_header(wrappers_file)->text;
    return std::ranges::any_of(
        split("UNARY BINARY OVERLOAD PLAIN SWITCHED FAST", ' '), [&](auto macro) {
            return name != "name" && (text.find(fmt::format("_{}({})", macro, name)) != text.npos ||
                                      text.find(fmt::format("_{}({},", macro, name)) != text.npos);
        });
}

}  // namespace

const std::vector<cuda::SourceFile>& kernel_headers() {
    // All go under nancast/, as they do when installed, where no user's header can clash.
    static const std::vector<cuda::SourceFile> headers = [] {
        std::vector<cuda::SourceFile> files;
        for (const EmbeddedFile& file : embedded_kernel_files()) {
            files.push_back({(file.name.starts_with("nancast/") ? "" : "nancast/kernel/") +
                                 std::string(file.name),
                             replace_all(file.contents, "#include \"raycast/kernel/",
                                         "#include \"nancast/kernel/")});
        }
        for (const EmbeddedFile& file : embedded_stand_ins()) {
            files.push_back({"nancast/kernel/compat/" + std::string(file.name),
                             replace_all(file.contents, "#include \"compile/headers/",
                                         "#include \"nancast/kernel/compat/")});
        }
        return files;
    }();
    return headers;
}

const std::vector<cuda::SourceFile>& standard_headers() {
    static const std::vector<cuda::SourceFile> headers = [] {
        const std::pair<std::string_view, std::string_view> stand_ins[] = {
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
        std::vector<cuda::SourceFile> files;
        for (const auto& [ours, names] : stand_ins) {
            for (const std::string_view name : split(names, ' ')) {
                files.push_back({std::string(name),
                                 fmt::format("#include <nancast/kernel/compat/{}>\n", ours)});
            }
        }
        return files;
    }();
    return headers;
}

FileOwner owner_of_file(std::string_view file) {
    if (file == wrappers_file) return FileOwner::math;
    if (file == prelude_file_name || file == built_in_file_name ||
        find_kernel_header(file) != nullptr) {
        return FileOwner::nancast;
    }
    static const std::vector<Path> toolkit =
        cuda::has_nvrtc() ? cuda::toolkit_include_folders() : std::vector<Path>{};
    const bool in_toolkit = !toolkit.empty() && file.starts_with(toolkit[0].native() + "/");
    const bool is_nvrtcs = file.ends_with("__nv_nvrtc_builtin_header.h");
    return file.empty() || in_toolkit || is_nvrtcs ? FileOwner::toolkit : FileOwner::user;
}

std::optional<std::string> text_of_file(const Job& job, std::string_view file) {
    if (job.kernel != nullptr && file == job.kernel->name) return job.kernel->text;
    if (const cuda::SourceFile* header = find_kernel_header(file)) return header->text;
    try {
        return decode_text(read_file(file));
    } catch (const Error&) {
        return std::nullopt;
    }
}

std::string math_function_name(std::string_view function) {
    const std::string_view name = unmangled(function);
    const std::string_view plain = name.starts_with("__") ? name.substr(2) : name;
    if (plain.empty()) return {};
    const bool wrapped = is_wrapped(plain) ||
                         (plain.ends_with('f') && is_wrapped(plain.substr(0, plain.size() - 1)));
    return wrapped ? std::string(name) : std::string();
}

}  // namespace nancast
