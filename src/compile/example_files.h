// The files of assets/examples, which are compiled into nancast. An example with a fault has a
// STEM.fix, which turns its files into those of a twin without the fault.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace nancast {

/// What a twin's name adds to its example's.
constexpr std::string_view twin_suffix = "-fixed";

/// `stem` is a path in assets/examples, without the extension. Nothing if there is no such file.
std::optional<std::string> example_text(std::string_view stem, std::string_view extension,
                                        bool is_fixed);

/// The lines that the twin takes out ("-") and puts in ("+"). Empty if there is no twin.
std::string_view example_changes(std::string_view stem);

}  // namespace nancast
