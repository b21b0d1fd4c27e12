// Some launches of a run, with all that it takes to explain them on another machine.
#pragma once

#include "base/child.h"
#include "compile/code.h"
#include "compile/variant.h"
#include "program/capture/capture.h"
#include "program/host_lines.h"

namespace nancast::program {

struct SavedRun {
    struct Unit {
        std::string ptx;  ///< A key of `SavedRun::ptx`.
        std::string log;  ///< The compiler's warnings.
    };
    /// A kernel's -G build, or why it has none.
    struct DebugBuild {
        std::vector<Unit> units;
        std::string obstacle;
    };

    /// Fails with the obstacle.
    std::vector<Code> debug_units(const Capture& capture) const;

    Variant variant;
    bool on_gpu = false;
    std::optional<double> timeout;
    ChildEnd end;
    uint64_t launch = 0;  ///< The one that it was saved for. The others come before it.
    ProgramFiles files;   ///< With the texts.
    Journal journal;      ///< Once it is opened, its watched launches are those that were saved.
    HostLines host_lines;
    std::map<std::string, std::string>
        ptx;  ///< By the names in `Capture::unit_files`, among others.
    std::map<uint64_t, DebugBuild> debug_builds;  ///< By launch.
};

/// The bytes of a .nancap file.
std::string encode_saved_run(const SavedRun& run,
                             std::span<const std::shared_ptr<const SavedCapture>> captures);

/// Puts its captures into `folder`, as a monitor would have. It trusts nothing in the bytes.
SavedRun decode_saved_run(std::string_view bytes, const Path& folder);

/// The same for a file, which its errors name.
SavedRun open_saved_run(const Path& file, const Path& folder);

}  // namespace nancast::program
