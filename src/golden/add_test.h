#pragma once

#include <string_view>

#include "raycast/request/request.h"

namespace nancast {

/// Appends a test that renders `request`, whatever the suite's `[defaults]` say, and on any
/// device. Creates the file if need be, and keeps its text and comments. Fails, changing nothing,
/// if the suite is broken or the name is taken. `nancast test SUITE --update` makes the golden.
void add_test(const Path& suite, std::string_view name, const Request& request,
              bool expect_nan = false);

}  // namespace nancast
