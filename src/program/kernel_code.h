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
    /// Only for a program with a tolerance. Null if it can't be built again, as a capture can't.
    std::shared_ptr<const Code> shadowed;
    std::vector<Code> debug_units;       ///< What `debug` was made of.
    bool has_lines = false;              ///< Anyone's.
    std::vector<std::string> constants;  ///< Those that it names.

    /// That of the -G build, if there is one; and the kernel's parameters, if it has them all.
    const ptx::DebugInfo* debug_info = nullptr;
    std::vector<ptx::Declaration> parameters;
};

/// Makes each kernel's code when it is first asked for. Not safe from several threads.
class ProgramCode {
public:
    /// The run must outlive it.
    explicit ProgramCode(const ProgramRun& run) : run_(run) {}

    const KernelCode& of(const SavedCapture& capture);
    /// The same without the -G build, which takes seconds.
    const KernelCode& without_debug(const SavedCapture& capture);
    /// The kernel as another variant compiles it.
    KernelCode rebuilt(const SavedCapture& capture, const Variant& variant);

private:
    /// One translation unit, or all that were linked, contracted.
    struct Linked {
        std::vector<Code> units;
        Code identity;
        ptx::Module module;
        std::optional<ptx::DebugInfo> debug_info{};
    };

    Linked& link(const std::vector<Code>& units);
    Linked& own_unit(const SavedCapture& capture);
    Linked& unit_for(const Variant& variant, const SavedCapture& capture);
    std::shared_ptr<const Code> bound_as(const Variant& variant, const SavedCapture& capture);
    void add_debug(KernelCode& code, const SavedCapture& capture, const Variant& variant);

    const ProgramRun& run_;
    std::map<std::string, Linked> linked_;  ///< By the units' keys.
    std::map<std::string, KernelCode> kernels_;
};

}  // namespace nancast::program
