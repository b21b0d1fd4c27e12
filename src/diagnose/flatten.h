// A source as text that nvcc takes with no -I, for a reproducer.
#pragma once

#include <string>
#include <string_view>

#include "compile/source.h"

namespace nancast {

/// Whether it is a system library's header or folder, which a reproducer names and doesn't copy.
bool is_installed(const Path& file);

/// The user's -D and their file, with their headers in it and without the subject's. Empty if the
/// source has no user's file.
std::string flatten_users(const Source& source);

/// An #if may leave out a guarded header's first copy, so only `each` is sure to be right.
enum class HeaderCopies { each, first };

/// A program's files, one after another, with the user's headers in them.
std::string flatten_files(const std::vector<Path>& files, const std::vector<Path>& include_folders,
                          HeaderCopies copies);

/// `text` with the subject's headers in it, as the device's compiler sees it: each #if is decided,
/// and comment lines and blank lines are gone. Fails on a condition that is more than one macro.
std::string flatten_own(const Source& source, std::string_view text);

/// "// text", in which nothing can end the comment or continue it.
std::string comment_line(std::string_view text);

}  // namespace nancast
