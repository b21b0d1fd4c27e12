#pragma once

#include "diagnose/causes/causes.h"
#include "diagnose/finding.h"

namespace nancast {

/// The elements of one launch that have one record. There are few, however many are flagged.
struct ElementGroup {
    ptx::Record record{};
    size_t launch = 0;
    uint64_t size = 0;
    uint32_t first = 0;
    ElementRange longest;  ///< Its longest run.

    // What the record turned out to mean.
    bool hidden = false, uninitialised = false;
    std::vector<size_t> findings;
};

/// What one pass recorded in a range of elements.
struct Partition {
    /// One group, with nothing recorded.
    explicit Partition(ElementRange range);
    /// `launch_ends` has the element after each launch's last.
    Partition(const RecordRuns& runs, ElementRange range, std::span<const uint32_t> launch_ends);

    std::vector<ElementGroup> groups;  ///< Launch by launch, and in each the largest first.
    std::vector<uint32_t> ends;        ///< Of each run.
    std::vector<uint32_t> group_of_run;
};

/// Gives each group of a pass its findings, with a replay for each suspect.
class Attribution {
public:
    explicit Attribution(Replayer& replayer) : replayer_(replayer) {}

    void attribute_nans(Partition& partition, const ptx::Suspects& suspects);
    void attribute_infinities(Partition& partition);
    void attribute_unwritten(Partition& partition, const ptx::Suspects& suspects);

    /// One for each cause and line, with no counts yet.
    std::vector<Finding> findings;

private:
    /// A conclusion whose finding has been merged into `findings`.
    struct Entry {
        std::optional<size_t> finding;
        Symptom symptom = Symptom::none;
        std::string variable;
    };

    /// The elements of a group that are worth replaying, the best example first.
    std::vector<uint32_t> examples(const ElementGroup& group) const;
    /// Goes through those until a replay confirms the suspect.
    Conclusion replay_examples(const ElementGroup& group,
                               const std::function<Conclusion(size_t element)>& judge) const;
    Entry enter(Conclusion conclusion);
    static void apply(const Entry& entry, ElementGroup& group);

    Replayer& replayer_;
};

}  // namespace nancast
