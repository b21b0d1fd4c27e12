// How every command shows a KernelReport.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "raycast/code/kernel_report.h"

namespace nancast {

/// The value of a command's "kernel" key.
nlohmann::ordered_json kernel_json(const KernelReport& report);

/// On standard error.
void print_warnings(const KernelReport& report);

}  // namespace nancast
