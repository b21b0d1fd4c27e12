// The runs of nvcc that make a program, each behind the disk cache.
#pragma once

#include "compile/nvcc_cache.h"
#include "program/flags.h"

namespace nancast::program {

/// In each output, `cubin` is the file that the step made. Safe from any thread.
class BuildSteps {
public:
    explicit BuildSteps(NvccPlan plan);

    /// The PTX for Stage::ptx, else an object file.
    CompilerOutput compile(const Path& unit, Stage stage) const;

    /// The executable.
    CompilerOutput link(const std::vector<CompilerOutput>& objects) const;

private:
    NvccPlan plan_;
    NvccCache cache_;
};

}  // namespace nancast::program
