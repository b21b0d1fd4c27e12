#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "golden/case.h"

namespace nancast {

/// The newest `format` of a suite that this release reads.
constexpr int suite_format = 1;

struct Suite {
    Path file;
    std::vector<TestCase> cases;
    std::vector<std::string> default_keys;  ///< Those that `[defaults]` sets, with _ for -.

    Path golden_folder() const { return file.parent_path() / "golden"; }
};

/// Paths are relative to `file`. A message starts with "FILE:LINE: ".
Suite parse_suite(std::string_view text, const Path& file);

/// Also fails if the suite has no test.
Suite read_suite(const Path& file);

/// Appends a test that renders `request`, whatever the suite's `[defaults]` say, and on any
/// device. Creates the file if need be, and keeps its text and comments. Fails, changing nothing,
/// if the suite is broken or the name is taken. `nancast test SUITE --update` makes the golden.
void add_test(const Path& suite, std::string_view name, const Request& request,
              bool expect_nan = false);

/// The key that a suite has for an option: "fail-on" is "fail_on".
std::string suite_key(std::string_view option);

}  // namespace nancast
