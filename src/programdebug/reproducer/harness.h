// The part of a block's reproducer that nancast writes: the data, the launch and the check.
#pragma once

#include "diagnose/replay/replay.h"
#include "programdebug/reproducer/footprint.h"

namespace nancast::program {

struct Harness {
    /// `expected` are the stores to print. `stops` says that the kernel is to fail.
    Harness(const CaptureSubject& subject, const Footprint& footprint,
            std::span<const StoredValue> expected, bool stops);

    std::string text;  ///< Follows the user's code, and needs `harness_includes` before that.
    /// A vtable is only compiled along with some kernel that makes its objects.
    bool needs_vtables = false;
};

constexpr std::string_view harness_includes =
    "#include <cstdio>\n#include <cstdlib>\n#include <cstring>\n#include <vector>\n";

}  // namespace nancast::program
