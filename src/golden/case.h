#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "golden/difference.h"
#include "golden/program_request.h"

namespace nancast {

/// One test under one of its variants.
struct TestCase {
    std::string name;
    std::string variant;  ///< As the suite spells it, so that no release renames a golden.
    int line = 0;
    Request request;
    ProgramRequest program;  ///< Has no files unless the subject is a program.
    Path folder;             ///< The suite's, in which a program runs.
    std::string command;     ///< For a shell: it opens the view, or explains the program.
    std::string options;     ///< The request as a command's words, with the suite's own paths.
    Tolerance tolerance;
    bool expect_nan = false;
    bool per_device = false;

    bool is_program() const { return !program.files.empty(); }

    /// "NAME.VARIANT".
    std::string id() const { return name + "." + variant; }

    /// The id, with %XX for each character that could lead out of a folder or upset a file system.
    std::string file_stem() const;

    std::string golden_name(DeviceKind device) const;
};

/// Counted from 1.
struct Shard {
    size_t index = 1;
    size_t count = 1;
};

/// "I/N".
Shard parse_shard(std::string_view text);

/// The cases that match any filter and fall to `shard`; the shards take them in turn. A filter with
/// * ? or [ must match a whole name or id; any other may be part of an id. Fails if no case
/// matches, but a shard may be left with none.
std::vector<TestCase> select_cases(const std::vector<TestCase>& cases,
                                   const std::vector<std::string>& filters, Shard shard);

}  // namespace nancast
