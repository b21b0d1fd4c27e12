// From the values of a suite to the texts that a command line would have.
#pragma once

#include <toml++/toml.h>

#include <string>
#include <vector>

#include "raycast/request/options.h"

namespace nancast {

/// A string, number or boolean.
std::string scalar_text(const toml::node& node);

/// The items of a list, or the one value.
std::vector<std::string> list_texts(const toml::node& node);

/// One text for each time that the option would be given; none for "" or [].
std::vector<std::string> option_texts(const RequestOption& option, const toml::node& node);

/// Takes Windows's separators too, unless a file really has such a name.
Path suite_path(const Path& folder, std::string text);

}  // namespace nancast
