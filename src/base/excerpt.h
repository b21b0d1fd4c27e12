#pragma once

#include <string>
#include <string_view>

namespace nancast {

/// A piece of a file, fit for a one-line message: in quotes, cut short, and with every byte
/// that is not printable ASCII as \xNN.
std::string quoted_excerpt(std::string_view bytes);

}  // namespace nancast
