#pragma once

#include <string>
#include <vector>

#include "base/file.h"

namespace nancast::test {

struct Outcome {
    int status;  ///< 128 + the signal, if one ended the program.
    std::string out;
    std::string err;  ///< Without the notices of long waits, which depend on the machine's load.
};

/// Runs a program to its end. Set variables with {"env", "NAME=VALUE", program...}.
Outcome run_program(const std::vector<std::string>& words);

/// The shipped program, which lies beside the test programs.
Path nancast_program();

Outcome run_nancast(std::vector<std::string> arguments);

}  // namespace nancast::test
