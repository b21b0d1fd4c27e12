// Where in the user's host code a program allocated and copied its memory.
#pragma once

#include "compile/source.h"
#include "program/capture/journal.h"

namespace nancast::program {

struct HostLine {
    std::string file;
    uint32_t line = 0;
    std::string function;
};

/// By site, and innermost first.
using HostLines = std::map<uint32_t, std::vector<HostLine>>;

/// The program and its libraries must still be as they ran.
HostLines find_host_lines(const Journal& journal, const ProgramFiles& files);

}  // namespace nancast::program
