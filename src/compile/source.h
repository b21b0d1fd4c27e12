// What the compiler is given, and whose the files are that come back in its line tables.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>

#include "base/embedded.h"
#include "base/file.h"
#include "cuda/nvrtc.h"

namespace nancast {

enum class Compiler { nvrtc, nvcc };

/// The user's own code, or an example's.
struct UserKernel {
    std::string name;  ///< The path as the user gave it; messages and line tables use this.
    std::string text;  ///< UTF-8.
    bool on_disk = true;
    std::vector<Path> include_folders;
    std::vector<std::string> defines;    ///< NAME or NAME=VALUE.
    std::optional<Compiler> compiler{};  ///< Unset to take the one that can compile it.
};

enum class FileOwner {
    user,
    subject,  ///< One of `Source::headers`, or the text around the user's.
    library,  ///< The headers in `library_folders`, and the stand-ins for the standard ones.
};

/// The files of a program that nvcc builds from disk.
struct ProgramFiles {
    using Texts = std::map<std::string, std::string>;  ///< By the files' names.

    std::vector<Path> files;            ///< As the user gave them; there may be none.
    std::vector<Path> library_folders;  ///< Every file outside these is the user's.
    Path folder;                        ///< What a relative name starts from.
    std::shared_ptr<const Texts> texts = std::make_shared<const Texts>();
    bool reads_disk = true;  ///< For a file that `texts` lacks.
};

/// One translation unit: `prelude`, the user's text, then `epilogue`.
struct Source {
    /// The names of the prelude, and of a unit with no user's file.
    static constexpr const char* prelude_name = "nancast/prelude.h";
    static constexpr const char* built_in_name = "nancast/built_in.cu";
    static constexpr const char* printing_header_name = "nancast/compat/printing.h";

    std::shared_ptr<const UserKernel> user;  ///< May be null.
    std::vector<std::string> flags;          ///< As both nvcc and NVRTC spell them; no arch, no -I.
    std::string prelude{};
    std::string epilogue{};
    std::span<const cuda::SourceFile> headers{};  ///< In memory that lasts as long as the process.
    Compiler compiler = Compiler::nvrtc;          ///< nvcc needs a user's file.
    std::optional<ProgramFiles> program{};        ///< If it is set, none of the above is.

    std::string name() const;

    /// The prelude, then the user's -D and what nvcc gives every file but NVRTC lacks. Fails on a
    /// -D that is no macro.
    std::string preamble() const;

    /// `file` is a name from a line table or a Diagnostic.
    FileOwner owner_of(std::string_view file) const;
    std::optional<std::string> text_of(std::string_view file) const;
};

/// A `__constant__ int`, at first 0. While it is, the user's printf gets a null format, and so
/// prints nothing; the call itself stays, with all that it does to the optimiser.
constexpr const char* printing_variable_name = "nancast_printing";

/// Gives embedded headers of the folder `from` names in the folder `to`, in their #includes too.
std::vector<cuda::SourceFile> headers_moved(EmbeddedFiles files, std::string_view from,
                                            std::string_view to);

/// The files of compile/headers, and <cmath> and the other standard names that lead to them.
std::span<const cuda::SourceFile> stand_in_headers();

}  // namespace nancast
