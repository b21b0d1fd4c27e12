#include "viewer/file_watch.h"

#include <sys/stat.h>

#include <algorithm>

namespace nancast::viewer {

FileWatch::Stamp FileWatch::stamp_of(const Path& path) {
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return {};
    const auto nanoseconds = [](timespec time) {
        return time.tv_sec * 1'000'000'000 + time.tv_nsec;
    };
    return {status.st_ino, status.st_size, nanoseconds(status.st_mtim),
            nanoseconds(status.st_ctim)};
}

void FileWatch::watch(const std::vector<Path>& files, Moment read_at) {
    std::map<Path, Stamp> stamps;
    for (const Path& file : files) {
        if (const auto known = stamps_.find(file); known != stamps_.end()) {
            stamps.insert(*known);
            continue;
        }
        stamps[file] = stamp_of(file);
        std::error_code missing;
        const Moment written = std::filesystem::last_write_time(file, missing);
        if (!missing && written >= read_at && written <= now()) changing_ = true;
    }
    stamps_ = std::move(stamps);
}

bool FileWatch::poll() {
    if (seconds_to_wait() > 0) return false;
    since_look_.lap();
    bool moved = false;
    for (auto& [file, stamp] : stamps_) {
        const Stamp current = stamp_of(file);
        moved = moved || current != stamp;
        stamp = current;
    }
    const bool settled = changing_ && !moved;
    changing_ = moved;
    return settled;
}

double FileWatch::seconds_to_wait() const {
    return std::max(0.0, 0.02 - since_look_.milliseconds() / 1000);
}

}  // namespace nancast::viewer
