#pragma once

#include <string>
#include <string_view>

namespace nancast {

/// 32 hex digits. Good against accidents, not against an adversary.
std::string content_hash(std::string_view bytes);

}  // namespace nancast
