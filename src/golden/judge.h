#pragma once

#include "golden/result.h"
#include "golden/snapshot.h"

namespace nancast {

/// The bits of `flag` that only a watched frame has, and that fail this test.
U32 watched_failures(const TestCase& test);

/// Holds a picture to its test's rules and to its golden. Writes nothing: with `update`, the
/// result says whether its `actual_png` is to become the golden.
void judge(const TestCase& test, const Snapshot& actual, const PixelCounts& counts,
           const Path& golden_file, bool update, TestResult& result);

}  // namespace nancast
