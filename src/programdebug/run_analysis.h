// A whole run's findings: each capture is checked, and what they have is joined by origin.
#pragma once

#include "diagnose/explain.h"
#include "programdebug/origins.h"

namespace nancast::program {

class RunAnalysis {
public:
    explicit RunAnalysis(const ProgramRun& run);

    /// Indices into `findings`, rising. A thread that only passed on a NaN has that one's finding.
    std::vector<size_t> findings_of(const SavedCapture& capture, uint32_t thread) const;

    Captures captures;
    std::vector<Finding> findings;  ///< In the order in which they are reported.
    std::vector<std::string> notes;
    Agreement agreement = Agreement::no_gpu;
    bool has_stopped = false;  ///< Some kernel faulted, failed an assertion or did not end.

private:
    /// A finding that may yet prove to be none.
    struct Candidate {
        Finding finding;
        bool is_origin = true;
        bool reaches_host = false;     ///< Only heeded for an Inf.
        bool is_absorbed = false;      ///< A later candidate's chain starts with it.
        std::set<size_t> passes_on{};  ///< The candidates whose value it read.
        uint64_t seen = 0,
                 watched = 0;         ///< Its threads in the emulator's blocks, and on the device.
        std::set<size_t> reported{};  ///< The indices in `findings` that it comes to.
    };
    /// A kernel, a suspect, and whether it is in the list of those that reached an output.
    using SuspectKey = std::tuple<std::string, uint32_t, bool>;
    /// By the first thread of each stretch: its end, and its candidates.
    using Stretches = std::map<uint32_t, std::pair<uint32_t, std::set<size_t>>>;

    /// A value that a launch read from an earlier one: the line that used it, its symptom, whether
    /// it was only copied, the buffer that it reached, and its writer.
    using Relay =
        std::tuple<std::string, uint32_t, Symptom, bool, const CapturedMemory*, Captures::Writer>;
    using Relays = std::map<Relay, std::vector<size_t>>;

    void check(uint64_t launch);
    std::map<SuspectKey, std::vector<uint32_t>> new_suspects(const SavedCapture& capture) const;
    size_t candidate_for(const Finding& finding, const CaptureSubject& subject, Relays& relays);
    size_t add_candidate(Finding finding, const CaptureSubject& subject);
    size_t merge(Candidate candidate);
    void settle_suspect(const SuspectKey& key, std::span<const uint32_t> threads,
                        LaunchCheck& check);
    std::set<size_t> candidates_seen(uint64_t launch, uint32_t thread) const;
    std::set<size_t> candidates_for(const std::string& kernel, const ptx::Record& record) const;
    void note_unset_constants(const SavedCapture& capture);
    void note_no_debug_build(const SavedCapture& capture);
    void note(std::string sentence);
    void sum_up();
    void note_coverage();

    const Journal& journal_;
    std::vector<Candidate> candidates_;
    std::map<SuspectKey, std::set<size_t>> suspects_;
    std::map<uint64_t, Stretches> stretches_;  ///< By launch.
    uint64_t steps_left_;
    uint64_t checked_launches_ = 0, checked_blocks_ = 0, blocks_in_checked_ = 0;
    std::set<std::string> unsampled_kernels_;  ///< Those with no -G build of the user's code.
    std::map<std::string, std::set<std::string>> without_debug_build_;  ///< Kernels, by the reason.
    size_t faithful_ = 0, unfaithful_ = 0;
};

}  // namespace nancast::program
