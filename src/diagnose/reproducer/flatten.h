// A job's source as one text that nvcc takes with no -I.
#pragma once

#include <string>

#include "raycast/code/compile.h"

namespace nancast {

struct FlatSource {
    std::string support;  ///< The switches and nancast's headers, without their comments.
    std::string kernel;   ///< The user's file with its own headers, then the entry.
};

FlatSource flatten_source(const Job& job, const CompiledKernel& compiled);

/// "// text", in which nothing can end the comment or continue it.
std::string comment_line(std::string_view text);

}  // namespace nancast
