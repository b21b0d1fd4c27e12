// What `--set` gives for a variable, before the kernel is known.
#pragma once

#include <string>
#include <vector>

#include "base/file.h"

namespace nancast {

struct GivenValue {
    std::string name;                ///< Of a variable, or of a part of one: "params.tint".
    std::vector<std::string> words;  ///< Numbers; or, after a file, how a texture is read.
    Path file{};                     ///< Empty for numbers.
    std::string contents{};          ///< Of the file.
};

/// "NAME=1,2,3" or "NAME=FILE,MODE,MODE". It reads no file, and fails with the cause alone.
GivenValue parse_given_value(std::string_view text);

std::vector<GivenValue> read_given_values(const std::vector<std::string>& texts);

}  // namespace nancast
