#pragma once

#include <string_view>

namespace nancast {

std::string_view version();

}  // namespace nancast
