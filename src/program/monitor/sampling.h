#pragma once

#include <set>

#include "program/monitor/monitor.h"

namespace nancast::program {

/// Chooses the launches that are captured though the watch saw nothing new in them, to be checked
/// for unwritten values, overruns and races. A small program has all of them checked. In a large
/// one they are the first few of each kernel that differ in their shape or their buffers.
class Sampling {
public:
    bool wants(const KernelCall& call, const std::vector<Address>& buffers);
    void spend(uint64_t bytes) {
        ++captures_;
        bytes_ += bytes;
    }

private:
    std::map<std::string, std::set<std::vector<uint64_t>>> shapes_;  ///< By kernel.
    uint64_t captures_ = 0, bytes_ = 0;
};

}  // namespace nancast::program
