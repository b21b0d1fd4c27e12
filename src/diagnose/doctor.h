// Whether this machine's compilers compute correctly, on faults reported against older ones.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace nancast {

struct ToolchainCheck {
    enum class Verdict { pass, fail, skip };

    std::string name;  ///< "cell-index", "constant-lerp" or "exclusive-scan".
    bool debug = false;
    std::string compiler;  ///< "NVRTC 13.0"; empty if there is none.
    std::string device;    ///< "gpu" or "emulator"; empty for a skip.
    Verdict verdict = Verdict::skip;
    std::string detail;  ///< What agreed, the first wrong value, or the reason for a skip.
};

/// Each check, optimised and then under -G. Without a GPU, NVRTC's code runs in the emulator.
std::vector<ToolchainCheck> check_toolchain(bool on_gpu);

// The checks one by one, with their code as an input, so that wrong code can be seen to fail.

/// The text of assets/doctor/NAME.cu.
std::string_view check_source(std::string_view name);

ToolchainCheck check_cell_index(std::string_view source, bool debug, bool on_gpu);
ToolchainCheck check_constant_lerp(std::string_view source, bool debug, bool on_gpu);
ToolchainCheck check_exclusive_scan(bool debug, bool on_gpu);

}  // namespace nancast
