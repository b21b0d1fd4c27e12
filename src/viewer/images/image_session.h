#pragma once

#include "viewer/file_watch.h"
#include "viewer/session.h"

namespace nancast::viewer {

/// An image file, or two. One that can't be read leaves its last good picture.
class ImageSession final : public Session {
public:
    /// Fails if a file can't be read.
    static void check(const Path& file);

    explicit ImageSession(const ViewerOptions& options);

    const Pictures& pictures() const override { return pictures_; }
    std::string title() const override;
    std::string error() const override { return error_; }
    void reload() override { must_read_ = true; }
    double seconds_to_wait() const override { return watch_.seconds_to_wait(); }

    /// It becomes side B.
    void open_file(const Path& file) override { open(1, file); }
    /// Empty closes side B.
    void open(size_t side, const Path& file);
    const Path& file(size_t side) const { return files_[side]; }

private:
    bool advance(double patience) override;
    bool is_working() const override { return must_read_ || reader_.busy(); }
    std::string work() const override { return is_working() ? "Loading…" : ""; }

    std::array<Path, side_count> files_;
    Pictures pictures_;
    std::string error_;
    bool must_read_ = true;
    FileWatch watch_;
    Worker reader_;
};

}  // namespace nancast::viewer
