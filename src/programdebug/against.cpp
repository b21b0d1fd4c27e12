#include "programdebug/against.h"

#include "base/error.h"

namespace nancast::program {

Divergence thread_divergence(DebuggedProgram& debugged, const Thread& thread,
                             const Variant& other) {
    const std::shared_ptr<CaptureSubject> ours = debugged.subject(thread.launch);
    const SavedCapture& capture = *ours->capture;
    const auto number = static_cast<uint32_t>(ours->element_of(ours->scope(), {0, thread.id}));
    const LaunchCheck check(ours, {number}, 0);
    if (!check.obstacle.empty())
        fail("--against: the launch can't be replayed: {}", check.obstacle);

    ProgramCode code(ours->run);
    const KernelCode rebuilt = code.rebuilt(capture, other);
    CaptureSubject theirs(ours->run, ours->capture, rebuilt);
    theirs.has_results = false;
    theirs.blocks = ours->blocks = {number / volume(capture.block)};
    theirs.step_limit = ours->step_limit;
    return find_divergence({*ours, ours->scope(), number}, {theirs, {other}, number}, emulator());
}

}  // namespace nancast::program
