#pragma once

#include "diagnose/causes/causes.h"
#include "diagnose/watch/partition.h"

namespace nancast {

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
