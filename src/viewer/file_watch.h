#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "base/file.h"
#include "base/stopwatch.h"

namespace nancast::viewer {

/// Notices that files have been saved. It looks at names rather than asking for events, and so also
/// works for an editor that saves by renaming, behind a symbolic link, and on a network share.
class FileWatch {
public:
    using Moment = std::filesystem::file_time_type;
    static Moment now() { return Moment::clock::now(); }

    /// The files need not exist. One that is new to the watch, and was written after `read_at`,
    /// counts as changed.
    void watch(const std::vector<Path>& files, Moment read_at);

    /// True once for each change, when the file has stayed the same for a moment: a save is often
    /// a truncation or a removal, and then a write.
    bool poll();

    /// How long until `poll` would look again.
    double seconds_to_wait() const;

private:
    /// A file's inode, its size, and when its contents and its status changed; zero if it is
    /// missing.
    using Stamp = std::tuple<uint64_t, int64_t, int64_t, int64_t>;
    static Stamp stamp_of(const Path& path);

    std::map<Path, Stamp> stamps_;
    bool changing_ = false;
    Stopwatch since_look_;
};

}  // namespace nancast::viewer
