// From a source to the code that an executor runs.
#pragma once

#include "compile/cache.h"
#include "compile/diagnostics.h"
#include "compile/source.h"
#include "ptx/module.h"

namespace nancast {

/// The cubin takes about as long again as the PTX, and only the GPU needs it.
enum class Stage { ptx, cubin };

struct Code : CompilerOutput {
    std::string key;   ///< Equal keys mean equal instructions.
    std::string arch;  ///< "sm_90"; empty for PTX that was written by hand.
    Source source;
    std::vector<Diagnostic> warnings;  ///< Those about the user's files.
    std::vector<Path> included_files;  ///< Those on disk that the user's file may include.
    /// If it is set, its functions take the place of the PTX's weak ones of the same names.
    std::shared_ptr<const Code> library;
    /// What a pass made of the PTX. It is contracted already, and takes the place of the PTX.
    std::shared_ptr<const ptx::Module> rewritten;

    static std::shared_ptr<const Code> of_ptx(std::string ptx, std::string cubin = {});

    /// The name that the user knows a file of a line table by.
    std::string given_name(const Path& file) const;

    /// Fills `warnings`, with each file under the name that `module` gives it.
    void take_warnings_from_log();

    /// The PTX, parsed and linked, with files under the names that the user knows.
    std::shared_ptr<const ptx::Module> module() const;
    /// The same, with the multiplies and adds fused that ptxas would fuse.
    ptx::Module contracted_module() const;
    /// Code that runs `module`. `label` must tell it from all else that is made of this code.
    std::shared_ptr<const Code> rewrite(ptx::Module module, std::string_view label) const;
};

Outline outline_of(const ptx::Module& module);

/// Goes through the disk cache. A compile error is in the result, and is not thrown.
Code compile(const Source& source, const std::string& arch, Stage stage);

/// Reports why `code` did not compile, in terms of the user's own files. `how` is empty, or says
/// which build it was: " as fast-math".
[[noreturn]] void fail_to_compile(const Code& code, std::string_view how);

/// Fails if the PTX calls a function that has no body.
void require_bodies(const Code& code);

/// "mine.cu:14", where the name first stands outside a comment. Only messages rest on this search.
std::string place_of_name(const Code& code, std::string_view name);

}  // namespace nancast
