#pragma once

#include <mutex>

#include "programdebug/debugged_program.h"
#include "viewer/analysis.h"
#include "viewer/picture.h"
#include "viewer/viewer.h"

namespace nancast::viewer {

/// Which of a run's pictures is wanted.
struct BufferChoice {
    /// The name that stands for a launch's grid of threads.
    static constexpr const char* threads = "the grid of threads";

    std::optional<uint64_t> launch;  ///< Unset for the one that `render` would draw.
    std::string buffer{};            ///< Its own picture if it has no buffer of this name.
    bool is_before = false;
    bool by_origin = false;

    bool operator==(const BufferChoice&) const = default;
};

struct ListedBuffer {
    std::string name;
    uint64_t bytes;
    bool is_written;
};

struct LaunchView {
    BufferChoice choice;  ///< With the launch and the buffer that it came to.
    std::string shape;    ///< "<<<40x25, 8x8>>>"
    std::vector<ListedBuffer> buffers;
    program::Picture picture;
    Still still;
    Analysis analysis;
};

/// One run of a program under the debugger. Its methods are slow, and safe from any thread.
class ViewedRun : public std::enable_shared_from_this<ViewedRun> {
public:
    /// Builds and runs it.
    ViewedRun(const program::Program& program, const program::RunOptions& options);

    LaunchView view(const BufferChoice& choice, const program::PictureRequest& request);
    void explain(Inspected& inspected, const Thread& thread, const std::optional<Variant>& against);

    /// These write a file, and say so.
    std::string save_capture(const Path& file, uint64_t launch);
    std::string save_reproducer(const Path& file, const Thread& thread);

private:
    std::mutex mutex_;
    program::DebuggedProgram debugged_;

public:
    const program::ProgramRun& run = debugged_.run();
    const std::vector<program::ListedLaunch> launches = debugged_.launches();
    const std::string summary;
    /// Bits of `flag`; all of them if the program failed.
    const U32 found;
    const Source source;  ///< With the user's files as they were when it ran.
};

}  // namespace nancast::viewer
