#pragma once

#include <gtest/gtest.h>

#include "cuda/nvrtc.h"
#include "ptx/module.h"
#include "support/files.h"
#include "support/process.h"

namespace nancast::test {

/// The one beside NVRTC, which takes that NVRTC's version of PTX.
inline Path ptxas_path() {
    return cuda::nvrtc_path().parent_path() / "../bin/ptxas";
}

inline bool has_ptxas() {
    return cuda::has_nvrtc() && std::filesystem::exists(ptxas_path());
}

/// Skips the test if this ptxas is older than the module's version of PTX.
inline void expect_assembles(const ptx::Module& module) {
    const ScratchFolder folder;
    const Outcome outcome = run_program(
        {ptxas_path(), "-arch=" + module.target.substr(0, module.target.find(',')),
         module.is_debug() ? "-g" : "-O1", folder.write("printed.ptx", ptx::print(module)), "-o",
         folder / "printed.cubin"});
    if (outcome.err.find("Unsupported .version") != std::string::npos ||
        outcome.err.find("not defined for option 'gpu-name'") != std::string::npos) {
        GTEST_SKIP() << outcome.err;
    }
    EXPECT_EQ(outcome.status, 0) << outcome.err.substr(0, 2000);
}

}  // namespace nancast::test
