// A job's PTX, made ready for replay and for the watch passes.
#pragma once

#include <mutex>

#include "ptx/emulator.h"
#include "ptx/watch/passes.h"
#include "raycast/code/compile.h"
#include "raycast/watching_device.h"

namespace nancast {

enum class Pass { nans, infinities, unwritten };

/// A program's variables last between launches, so it runs one at a time.
struct LockedProgram {
    explicit LockedProgram(ptx::Module module) : program(std::move(module)) {}

    ptx::Program program;
    std::mutex mutex;
};

/// Safe to share between threads.
class Build {
public:
    struct Patched {
        ptx::Suspects suspects;
        PatchedKernel kernel;                    ///< If it is for a GPU.
        std::unique_ptr<LockedProgram> program;  ///< If not.
    };

    /// Both keep what they make, for a while.
    static std::shared_ptr<Build> of(const Job& job);

    /// For a `checking_job`. Where the compiler folded a scalar that is never written into a NaN
    /// literal, this has an unwritten register again.
    static std::shared_ptr<Build> for_checking(const Job& job);

    Build(const Job& job, std::shared_ptr<const CompiledKernel> kernel, bool unfolds);

    const ptx::Module& module() const { return untouched->program.module(); }
    const Patched& patched(Pass pass, bool for_gpu);

    /// Whether the user's code asks which thread it is, so that a pixel can't be rendered alone.
    bool reads_thread_index() const;

    std::shared_ptr<const CompiledKernel> compiled;
    ptx::DebugInfo debug;
    ptx::Contexts contexts;
    std::unique_ptr<LockedProgram> untouched;

private:
    std::mutex mutex_;
    std::map<std::pair<Pass, bool>, Patched> patched_;
};

/// The job under -G, where unwritten values survive and variables have names.
Job checking_job(Job job);

/// The NaN that the compiler puts in the place of an unwritten value, and of `nanf("")`.
bool is_folded_nan(uint64_t bits, ptx::Type type);

}  // namespace nancast
