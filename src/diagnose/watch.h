// The origin of every NaN of a workload: the watch passes say where to look, and replay decides.
// Safe from any thread.
#pragma once

#include <stop_token>

#include "diagnose/finding.h"

namespace nancast {

class Replayer;

/// Tells what an element has, by replaying it; nothing if it turns out to be sound.
using ElementJudge = std::function<std::optional<Finding>(Replayer&, size_t element)>;

struct WatchOptions {
    /// Also looks for unwritten values and races in the user's code, and checks lines against its
    /// -G build. That is many times slower than the rest.
    bool unwritten = true;

    /// Once this is set, the work ends early, with an Error.
    std::stop_token abandon{};

    /// Also looks for outputs that are further than this share from what higher precision gives.
    std::optional<double> tolerance{};
    /// For an element that then ran the subject's alarm mark.
    ElementJudge judge_alarm{};
};

struct Diagnosis {
    std::vector<Finding> findings;   ///< In the order of `comes_first`.
    std::vector<std::string> notes;  ///< What the user should hear, a sentence each.

    /// Elements of the main output that the watch changed; any NaN equals any NaN.
    uint64_t differing = 0;
    double watch_milliseconds = 0;   ///< The watched kernels alone.
    double shadow_milliseconds = 0;  ///< Likewise for those with a shadow in higher precision.
};

struct Survey : Diagnosis {
    /// Neighbouring elements with the same findings.
    struct Stretch {
        ElementRange elements;
        bool hidden, uninitialised;
        std::vector<size_t> findings;  ///< Rising, and at least one.
    };

    std::vector<Stretch> stretches;  ///< Those with a finding.
    uint64_t hidden = 0, uninitialised = 0;
    /// With a tolerance, for each element: the share by which its outputs are off. It is 1 where a
    /// decision of a finding went the other way.
    std::vector<float> errors;
};

/// Compiles ahead all that `survey` needs, and on the GPU the untouched code.
void prepare_passes(const Subject& subject, const Scope& scope, Executor& executor,
                    const WatchOptions& options = {});

/// Watches the replayer's subject and scope, whose untouched run had those `counts`. With `only`,
/// it heeds no other element.
Survey survey(Replayer& replayer, const Counts& counts, const WatchOptions& options,
              std::optional<ElementRange> only = {});

}  // namespace nancast
