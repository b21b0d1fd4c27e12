#pragma once

#include <map>

#include "diagnose/finding.h"

namespace nancast {

/// The lines of a source's files.
class SourceText {
public:
    explicit SourceText(Source source) : source_(std::move(source)) {}

    /// `file` is a name from a line table. The compiler gives all of a statement its first line,
    /// so the text runs on to the statement's end.
    CodeLine line(const std::string& file, uint32_t number);

private:
    Source source_;
    std::map<std::string, std::vector<std::string>> files_;
};

std::string_view without_comment(std::string_view line);

}  // namespace nancast
