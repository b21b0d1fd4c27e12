// What nvcc is told, for a user's program under a variant.
#pragma once

#include "program/build.h"

namespace nancast::program {

struct NvccPlan {
    std::vector<Path> units;   ///< The files to compile.
    std::vector<Path> linked;  ///< Objects and libraries.
    std::vector<std::string> compile_flags;
    std::vector<std::string> link_flags;
    bool all_cuda = false;  ///< Under `-x cu`, every unit may have device code.
    bool wraps_math = true;
    bool seeds_names = true;  ///< Whether -frandom-seed is ours to give.
    Path folder;              ///< Where nvcc runs, if not in this process's working folder.

    bool is_cuda(const Path& unit) const { return all_cuda || unit.extension() == ".cu"; }
};

/// A flag of the user's takes the place of ours for the same option. Fails on a missing file, on a
/// switch that is no compiler flag, and on a flag that stops nvcc short of a program.
NvccPlan plan_build(const Sources& sources, const Variant& variant, const std::string& arch);

/// Compiles what the call compiled, with the variant's flags after its own. It links nothing.
NvccPlan plan_again(const NvccCall& call, const Variant& variant);

/// For lines, and for the switches that differ from the compiler's defaults. Fails on a switch that
/// is no compiler flag.
std::vector<std::string> variant_flags(const Variant& variant);

}  // namespace nancast::program
