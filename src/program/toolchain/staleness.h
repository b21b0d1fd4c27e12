// Makes a build tool compile device code again that it had built before the run, without nancast's
// flags. It stands before `stat` and `unlink`.
#pragma once

namespace nancast::program {

enum class BuildTool { none, make, ninja };

/// For a process's start. Until then, both functions are the C library's.
void heed_old_device_code(const char* journal_folder, BuildTool tool);

}  // namespace nancast::program
