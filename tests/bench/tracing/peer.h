#pragma once

#include <memory>
#include <string>

#include "raycast/device.h"

namespace nancast::bench {

/// Another tracer, given a job's mesh and camera rays. It keeps the tree of the last model.
class Peer : public StagedDevice {
public:
    virtual std::string name() const = 0;
    virtual std::string description() const = 0;
};

/// Single rays in robust mode, on nancast's own threads.
std::unique_ptr<Peer> make_embree_peer();

}  // namespace nancast::bench
