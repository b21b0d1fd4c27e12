// The two things that can run a workload: the GPU and the emulator.
#pragma once

#include "launch/workload.h"
#include "ptx/watch/passes.h"

namespace nancast {

/// Why the emulator ended a run early.
struct StoppedLaunch : ptx::Stop {
    size_t launch = 0;
};

/// An array of records, as runs of equal ones.
struct RecordRuns {
    std::vector<uint32_t> starts;  ///< Each run's first index, from 0.
    std::vector<ptx::Record> records;

    /// Indices must rise.
    void add(uint32_t index, const ptx::Record& record) {
        if (!records.empty() && records.back() == record) return;
        starts.push_back(index);
        records.push_back(record);
    }
};

/// A workload that has run. It owns the buffers, which stay on its device.
class Run {
public:
    virtual ~Run() = default;

    virtual void read(size_t buffer, size_t offset, std::span<std::byte> target) const = 0;

    template <class T>
    std::vector<T> values(size_t buffer, size_t first, size_t count) const {
        std::vector<T> result(count);
        read(buffer, first * sizeof(T), std::as_writable_bytes(std::span(result)));
        return result;
    }

    // These two work where the buffers lie, so that only their answers cross the bus.

    virtual RecordRuns runs_of(size_t buffer, size_t count) const = 0;
    /// `other` must be a run of the same executor, with the same output.
    virtual uint64_t count_differing(const Run& other, const Output& output,
                                     size_t count) const = 0;

    std::vector<void*> addresses;        ///< Of the buffers.
    std::vector<ptx::Buffer> variables;  ///< Where those lay, after a `trace`.
    double milliseconds = 0;             ///< The kernels alone.
    uint64_t steps = 0;                  ///< The instructions that its warps ran, in the emulator.
    std::optional<StoppedLaunch> stop;

protected:
    /// The value's bytes, with its pointers made good for this run.
    std::vector<std::byte> resolved(const Value& value) const;
};

/// Safe from any thread.
class Executor {
public:
    virtual ~Executor() = default;

    virtual bool is_gpu() const = 0;
    const char* name() const { return is_gpu() ? "gpu" : "emulator"; }

    /// What to compile for, unless the user says.
    virtual std::string arch() const = 0;
    /// False for an architecture that is newer than the GPU.
    virtual bool can_run(const std::string& /*arch*/) const { return true; }

    /// Does ahead what `run` would do first with this code.
    virtual void prepare(const Code& code) = 0;

    /// A fault or a timeout on the GPU fails with ErrorKind::device_lost; in the emulator it is the
    /// run's `stop`. Only the emulator can be abandoned in the middle, and it then fails.
    virtual std::unique_ptr<Run> run(const Workload& workload,
                                     const std::stop_token& abandon = {}) = 0;
};

/// The first visible GPU. Fails with ErrorKind::device, and the reason, if there is none.
Executor& gpu_executor();

Executor& emulator();

/// Runs the launches before the thread's own in the emulator, and then `Program::trace` of it.
std::unique_ptr<Run> trace(const Workload& workload, const Thread& thread,
                           ptx::BlockObserver& observer);

void fail_if_abandoned(const std::stop_token& abandon);

/// The innermost line of the user's code, else of any; what happened; `where`; and what to do.
std::string describe_stop(const Code& code, const ptx::Stop& stop, std::string_view where);

}  // namespace nancast
