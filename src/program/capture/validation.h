#pragma once

#include "program/capture/capture.h"

namespace nancast::program {

/// Fails unless a capture that came from elsewhere holds all that a monitor's own would: above all,
/// that each of its blobs lies within its data.
void require_consistent(const Capture& capture, uint64_t data_size);

}  // namespace nancast::program
