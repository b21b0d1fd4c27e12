// A user's kernel compiled by nvcc, which unlike NVRTC takes the host's headers and host code.
#pragma once

#include "compile/code.h"

namespace nancast {

/// As `compile`. The host's functions are parsed, and give no code.
CompilerOutput compile_with_nvcc(const Source& source, const std::string& arch, Stage stage);

}  // namespace nancast
