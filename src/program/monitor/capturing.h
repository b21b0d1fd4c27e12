#pragma once

#include "program/capture/capture.h"
#include "program/monitor/watched_code.h"

namespace nancast::program {

/// The allocations that a launch's arguments, constants and variables point into.
std::vector<Address> roots_of(const KernelCall& call, const WatchedKernel& kernel,
                              const ProgramMemory& memory);

/// Saves one launch, in two steps.
class Capturing {
public:
    /// Saves the code, the arguments, and the memory that they may lead to. Stamps of the launch's
    /// own threads count as unknown, since they have replaced those from before it.
    Capturing(JournalWriter& journal, Backend& backend, const ProgramMemory& memory,
              WatchedCode& code, const WatchedKernel& kernel, const KernelCall& call,
              const Capture& identity);

    void add_watch(std::vector<FlaggedThread> flagged, const std::optional<ptx::Stop>& stop);
    /// With `finished`, also saves the memory as the launch left it.
    void end(Capture::End end);

    uint64_t size() const { return writer_.size(); }

private:
    std::vector<std::byte> read(Address address, size_t size);
    void add_memory(Address address, std::vector<Address>& pending);

    Backend& backend_;
    const ProgramMemory& memory_;
    CaptureWriter writer_;
    Capture& capture_ = writer_.capture;
};

}  // namespace nancast::program
