// The user's part of a block's reproducer.
#pragma once

#include "programdebug/reproducer/harness.h"

namespace nancast::program {

/// The files that the kernel was built from, with their headers in them, and a line in the kernel
/// that ends every other block. With `prunes`, only what the kernel and the harness need; else all
/// but `main`. Fails if the kernel's definition is not to be found there.
std::string users_code(const CaptureSubject& subject, ptx::Dim3 block, const Harness& harness,
                       bool prunes);

/// The user's flags, less those that name files and folders, which the reproducer does without.
std::vector<std::string> flags_without_paths(const Sources& sources);

}  // namespace nancast::program
