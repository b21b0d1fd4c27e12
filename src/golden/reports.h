#pragma once

#include <string>

#include "golden/result.h"

namespace nancast {

std::string junit_report(const SuiteRun& run);

/// One page that needs no other file.
std::string html_report(const SuiteRun& run);

}  // namespace nancast
