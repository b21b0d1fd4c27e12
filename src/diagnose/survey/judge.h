#pragma once

#include "diagnose/causes/causes.h"
#include "diagnose/survey/partition.h"

namespace nancast {

/// Gives each group of a pass its flags and findings, with a replay for each suspect.
class Judge {
public:
    explicit Judge(Replays& replays) : replays_(replays) {}

    void judge_nans(Partition& partition, const ptx::Suspects& suspects);
    void judge_infinities(Partition& partition);
    void judge_unwritten(Partition& partition, const ptx::Suspects& suspects);

    /// One for each cause and line, with no counts yet.
    std::vector<Finding> findings;

private:
    struct Ruling {
        std::optional<size_t> finding;
        U32 flag = 0;
        std::string variable;
    };

    using Trial = std::function<Verdict(PixelPosition)>;

    /// Tries a few of the group's pixels, until a replay bears the suspect out.
    Verdict try_pixels(const PixelGroup& group, const Trial& trial) const;
    Ruling rule(Verdict verdict);
    static void apply(const Ruling& ruling, PixelGroup& group);

    Replays& replays_;
};

}  // namespace nancast
