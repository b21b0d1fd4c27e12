#pragma once

#include <map>

#include "diagnose/finding.h"
#include "raycast/code/compile.h"

namespace nancast {

/// The lines of a job's source files.
class SourceText {
public:
    explicit SourceText(Job job) : job_(std::move(job)) {}

    /// `file` is a name from a line table. The compiler gives all of a statement its first line,
    /// so the text runs on to the statement's end.
    CodeLine line(const std::string& file, uint32_t number);

private:
    Job job_;
    std::map<std::string, std::vector<std::string>> files_;
};

/// The scalar, never written by the compiler's word, that a NaN literal on this line stands for.
/// Empty if there is none, or if the statement asks for a NaN.
std::string unset_variable(const CompiledKernel& compiled, const CodeLine& line);

/// Whether the statement has the variable, and arithmetic.
bool computes_with(const CodeLine& line, const std::string& variable);

}  // namespace nancast
