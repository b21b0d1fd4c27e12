// One silent run of a program, kept to be compared with others.
#pragma once

#include "diagnose/compare.h"
#include "program/picture.h"
#include "programdebug/origins.h"

namespace nancast::program {

/// What the contact sheet shows.
struct SheetRequest {
    PictureRequest picture;
    bool highlight = true;
};

class ComparedRun {
    TemporaryFolder folder_;

public:
    /// Captures the `wanted` launches and the last of each kernel, which may take a second run.
    ComparedRun(const Program& program, std::set<uint64_t> wanted);

    /// The threads for which the watch recorded something. Some may prove to be no findings.
    Counts watched_counts() const;
    /// All but the counts and the picture. Of a run against itself, it gives only how that ended.
    Measurement against(ComparedRun& baseline);
    /// The last picture that it wrote, else its last grid of threads; stretched to any `size`.
    Image<Rgb8> thumbnail(const SheetRequest& request, std::optional<Size> size);

    const ProgramRun& run() const { return *run_; }

private:
    /// Pairs of the baseline's launch and this one's, both finished and captured; the latest first.
    std::vector<std::pair<uint64_t, uint64_t>> matching_launches(const ComparedRun& baseline) const;
    std::set<std::string> stopped_kernels() const;

    std::optional<ProgramRun> run_;
    std::optional<Captures> captures_;
    std::string output_;
};

/// The last watched launch of each kernel.
std::set<uint64_t> last_launches(const Journal& journal);

}  // namespace nancast::program
