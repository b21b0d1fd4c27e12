// What one block needs of a capture.
#pragma once

#include "program/subject.h"

namespace nancast::program {

struct Footprint {
    /// Runs the block of that thread again. Fails if it reads a texture or a surface.
    Footprint(const CaptureSubject& subject, uint32_t thread);

    /// By buffer, the offsets of the 32-bit words that the block reads and
    /// that the program had written before the launch.
    std::map<const CapturedMemory*, std::set<uint64_t>> words;
    /// Those that the kernel names and the host has set.
    std::vector<const CapturedConstant*> constants;
};

/// The buffer that a pointer points into or just past; null if there is none.
const CapturedMemory* pointee(const SavedCapture& capture, uint64_t pointer);

}  // namespace nancast::program
