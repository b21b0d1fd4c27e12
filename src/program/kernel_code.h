// The code of a program's kernels, made to work on the memory of its captures.
#pragma once

#include "program/run.h"
#include "ptx/debug/debug_info.h"

namespace nancast::program {

struct KernelCode {
    std::shared_ptr<const Code> own;  ///< As it ran.
    /// Under -G. Null if the kernel has none of the user's code, or `no_debug_reason` says why.
    std::shared_ptr<const Code> debug;
    std::string no_debug_reason;
    std::vector<std::string> constants;  ///< Those that it names.

    /// That of the -G build, if there is one; and the kernel's parameters, if it has them all.
    const ptx::DebugInfo* debug_info = nullptr;
    std::vector<ptx::Declaration> parameters;
};

/// Makes each kernel's code when it is first asked for. Not safe from several threads.
class ProgramCode {
public:
    explicit ProgramCode(Program program) : program_(std::move(program)) {}

    const KernelCode& of(const SavedCapture& capture);
    /// The same without the -G build, which takes seconds.
    const KernelCode& without_debug(const SavedCapture& capture);
    /// For a capture from a run under another variant: the kernel as this one compiles it.
    KernelCode rebuilt(const SavedCapture& capture);

private:
    /// One translation unit, or all that were linked, contracted.
    struct Linked {
        Code identity;
        ptx::Module module;
        std::optional<ptx::DebugInfo> debug_info{};
    };

    Linked& link(const std::vector<Code>& units);
    Linked& unit_for(const std::vector<Code>& units, const SavedCapture& capture,
                     const ptx::Module& own);
    Linked& debug_unit_for(const SavedCapture& capture, const ptx::Module& own);
    void add_debug(KernelCode& code, const SavedCapture& capture);

    Program program_;
    std::optional<std::vector<Code>> debug_units_;
    std::map<std::string, Linked> linked_;  ///< By the units' keys.
    std::map<std::string, KernelCode> kernels_;
};

}  // namespace nancast::program
