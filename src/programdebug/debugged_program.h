// A program under the debugger: its run, its findings, and its launches on demand.
#pragma once

#include "program/picture.h"
#include "programdebug/run_analysis.h"

namespace nancast::program {

/// A picture, with the findings of each pixel.
struct MarkedPicture {
    Picture picture;
    Image<Rgb> colors;
    Image<Symptom> symptoms;  ///< `nan`, `inf` or `none`.
    Image<uint16_t> origins;  ///< The pixel's first finding, from 1; 0 for none.
};

struct UncheckedKernel {
    std::string kernel;
    uint64_t launches;
    std::string reason;
};

struct ListedLaunch {
    uint64_t number;
    std::string kernel;
    std::string reason;  ///< Why it was not watched, or empty.
    bool is_captured;
};

class DebuggedProgram {
public:
    /// Runs the program. `launch` is the one that the user asked about, if any. Fails if no launch
    /// could be checked.
    DebuggedProgram(const Program& program, RunOptions options, std::optional<uint64_t> launch);

    /// That of the launch that was asked about, else of the first finding, else of the last launch
    /// that writes one. With `insists`, the program may run again for it, and the grid of threads
    /// stands in for a picture. Gives the findings their pixels.
    std::optional<MarkedPicture> picture(const PictureRequest& request, bool insists);
    /// The same for any picture of one of this program's `subject`s.
    MarkedPicture mark(const Picture& picture);

    /// Those of the journal's timeline, and all that were captured, in order.
    std::vector<ListedLaunch> launches() const;
    /// The user's files that the captured launches name, as they are now.
    ProgramFiles::Texts users_texts();

    /// The launch that was asked about, else that of the first finding, else the last one watched.
    uint64_t shown_launch() const;
    /// Runs the program again, in silence, if that launch was not captured.
    std::shared_ptr<CaptureSubject> subject(uint64_t launch);

    /// The bytes of a .nancap file, with that launch and the earlier ones that its findings need.
    std::string capture_file(uint64_t launch);

    /// The whole run's findings.
    Explanation explanation() const;
    /// One thread's story, and its findings alone.
    Explanation explain_thread(uint64_t launch, const ptx::ThreadId& id);

    std::vector<UncheckedKernel> unchecked() const;
    const ProgramRun& run() const { return *runs_.front(); }
    bool has_failed() const { return analysis_->has_stopped || !run().end.succeeded(); }

private:
    void require_checked_launch() const;
    std::optional<Picture> last_picture(const PictureRequest& request, bool insists);

    std::optional<uint64_t> asked_launch_;
    std::stop_token abandon_;
    std::vector<std::unique_ptr<ProgramRun>> runs_;  ///< The first is the one that the user saw.
    std::vector<std::unique_ptr<Captures>> later_captures_;
    std::optional<RunAnalysis> analysis_;
    std::vector<std::string> notes_;
};

/// One for each reason, with the kernels that were launched most.
std::vector<std::string> unchecked_lines(std::span<const UncheckedKernel> kernels);

/// "launches 0, 3", for a run that was saved.
std::string saved_launches_text(const ProgramRun& run);

/// "exited with status 1"
std::string end_text(const ProgramRun& run);

}  // namespace nancast::program
