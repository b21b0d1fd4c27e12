#pragma once

#include <string>
#include <string_view>

#include "golden/result.h"

namespace nancast {

std::string junit_report(const SuiteRun& run);

/// One page that needs no other file.
std::string html_report(const SuiteRun& run);

/// For the text or a quoted attribute of XML or HTML. Control characters and bytes that are not
/// UTF-8, which XML forbids, become U+FFFD.
std::string escape_markup(std::string_view text);

/// "data:image/png;base64,...".
std::string png_data_url(std::string_view png);

}  // namespace nancast
