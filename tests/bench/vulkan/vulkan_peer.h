#pragma once

#include "bench/tracing/peer.h"

namespace nancast::bench {

/// A ray-tracing pipeline: opaque geometry, one instance, built for fast tracing.
std::unique_ptr<Peer> make_vulkan_peer();

}  // namespace nancast::bench
