// A subject's source as one text that nvcc takes with no -I, for a reproducer.
#pragma once

#include "launch/subject.h"

namespace nancast {

struct FlatSource {
    std::string support;  ///< The prelude with the subject's headers, without their comments.
    std::string kernel;   ///< The user's file with its own headers, then the epilogue.
};

FlatSource flatten_source(const Subject& subject, const Scope& scope);

/// "// text", in which nothing can end the comment or continue it.
std::string comment_line(std::string_view text);

}  // namespace nancast
