// The files that this process takes as inputs, which none of its outputs may replace.
#pragma once

#include <set>
#include <string>
#include <string_view>

#include "base/file.h"

namespace nancast {

/// `read_file` notes every file that it reads. Note one beforehand, and an output that clashes with
/// it is refused before any work is done. The file need not exist.
void note_input(const Path& path);

/// Returns the inputs and forgets them, for a child process to hand to the parent that writes.
std::set<std::string> take_inputs();

/// Fails if `output` is the same file as an input, by whatever link or spelling. Inputs that
/// were named with `spared_extension` don't count.
void require_not_input(const Path& output, std::string_view spared_extension = {});

/// `write_file`, for a path that the user chose. Call it once all the inputs have been read.
void write_output(const Path& path, std::string_view contents);

}  // namespace nancast
