// Whole CUDA programs that know nothing of nancast. One with a fault has a twin, NAME-fixed.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace nancast::program {

struct ProgramExample {
    std::string name;
    std::string summary;  ///< One line: the lesson, or for a twin the fix.
    bool is_fixed = false;
    std::string text;      ///< Its only source file.
    std::string_view fix;  ///< The lines that the twin takes out and puts in; empty with no twin.
};

/// Each program, then its twin if it has one.
std::span<const ProgramExample> program_examples();

/// Null if there is none.
const ProgramExample* find_program_example(std::string_view name);

}  // namespace nancast::program
