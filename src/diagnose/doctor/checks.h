// The checks one by one, with their code as an input, so that wrong code can be seen to fail.
#pragma once

#include <string_view>

#include "diagnose/doctor.h"

namespace nancast {

/// The text of assets/doctor/NAME.cu.
std::string_view check_source(std::string_view name);

ToolchainCheck check_cell_index(std::string_view source, bool debug, bool on_gpu);
ToolchainCheck check_constant_lerp(std::string_view source, bool debug, bool on_gpu);
ToolchainCheck check_exclusive_scan(bool debug, bool on_gpu);

}  // namespace nancast
