#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "ptx/heap.h"
#include "ptx/module.h"
#include "ptx/texture.h"

namespace nancast::ptx {

inline constexpr uint32_t warp_size = 32;

struct Dim3 {
    uint32_t x = 1, y = 1, z = 1;
};

struct ThreadId {
    Dim3 block{0, 0, 0};
    Dim3 thread{0, 0, 0};
};

inline uint64_t volume(Dim3 size) {
    return uint64_t{size.x} * size.y * size.z;
}

/// Positions are numbered with x running fastest.
inline uint64_t linear_index(Dim3 index, Dim3 size) {
    return (uint64_t{index.z} * size.y + index.y) * size.x + index.x;
}

inline Dim3 spatial_index(uint64_t index, Dim3 size) {
    return {uint32_t(index % size.x), uint32_t(index / size.x % size.y),
            uint32_t(index / size.x / size.y)};
}

/// Host memory that a kernel may use as global memory.
struct Buffer {
    uint64_t device_address() const {
        return address != 0 ? address : reinterpret_cast<uintptr_t>(data);
    }

    const void* data = nullptr;
    size_t size = 0;
    bool writable = false;
    std::string name;      ///< For messages.
    uint64_t address = 0;  ///< Where the kernel sees it; 0 for its host address.
};

struct Launch {
    std::string kernel;
    Dim3 grid;
    Dim3 block;
    std::vector<const void*> arguments;  ///< One pointer for each parameter, as cuLaunchKernel has.
    std::vector<Buffer> buffers;
    uint32_t dynamic_shared_bytes = 0;
    std::vector<uint64_t> blocks;      ///< The only ones to run, by rising number; empty for all.
    uint64_t step_limit = 1ULL << 32;  ///< Instructions that one warp may run.
    double timeout_seconds = 0;        ///< 0 for none.
    std::stop_token abandon;           ///< Ends the launch as a timeout does.
    std::vector<Texture> textures;     ///< Surfaces too.

    /// Lies in one of `buffers`. Without one, the launch has a heap of its own, which ends with it,
    /// and `free` ignores an address from any other.
    Heap* heap = nullptr;

    /// Takes what `run` prints: block by block, and within a block as its warps ran. It is called
    /// from any thread, but from one at a time. Blocks after one that faults print nothing.
    std::function<void(std::string_view)> print;

    /// Called by `run` after each block, with the instructions that its warps ran. Several threads
    /// may call it at once.
    std::function<void(uint64_t steps)> block_done;
};

/// The arguments of a failed `assert`.
struct Assertion {
    std::string expression;
    std::string file;
    uint32_t line = 0;
    std::string function;  ///< As __PRETTY_FUNCTION__ has it.
};

/// Why a launch ended early.
struct Stop {
    enum class Kind {
        out_of_bounds,  ///< Also a write to read-only memory, or a call through a bad pointer.
        misaligned,
        assertion,
        trap,
        endless_loop,  ///< Past the step limit.
        timeout,
        stack_overflow,
        unsupported,  ///< An instruction or external function that the emulator lacks.
    };

    Kind kind = Kind::trap;
    std::string message;  ///< What happened, without the place.
    ThreadId thread;
    std::vector<Site> stack;  ///< The instruction at fault, then the calls that led to it.
    bool is_wild = false;     ///< Of an access out of bounds: it is near no memory of the kernel's.
    Assertion assertion = {};  ///< For `Kind::assertion`.
};

struct SourceLine {
    std::string file;
    uint32_t line = 0;
    std::string function;  ///< Mangled.
};

/// The lines of a call stack, inlined calls included, innermost first. Leaves out unknown ones.
/// `start` may move an instruction's location out of its innermost inlined calls.
std::vector<SourceLine> source_lines(
    const Module& module, std::span<const Site> stack,
    const std::function<uint32_t(const Instruction&)>& start = &Instruction::location);

/// Whether threads may depend on each other: through shared memory, an atomic, a barrier, a shuffle
/// or a vote.
bool threads_cooperate(const Module& module);

/// The shared variable that an observer's address lies in, and the offset there.
std::pair<std::string, uint64_t> shared_variable_at(const Module& module, uint64_t address);

/// Likewise for a constant variable.
std::pair<std::string, uint64_t> constant_variable_at(const Module& module, uint64_t address);

class BlockObserver;

/// A module made ready to run on the CPU. It runs exactly the instructions given: `contract` the
/// module first to get the GPU's results. Unwritten registers and memory read as 0.
class Program {
public:
    explicit Program(Module module);
    explicit Program(std::shared_ptr<const Module> module);
    Program(Program&&) noexcept;
    Program& operator=(Program&&) noexcept;
    ~Program();

    const Module& module() const;

    /// The bytes of a global or constant variable, which last between launches. Empty if unknown.
    std::span<std::byte> variable(std::string_view name);

    /// All of those, each at the address that an observer sees it at.
    std::vector<Buffer> variables() const;

    /// Gives those variables their initial values again.
    void reset_variables();

    /// Runs the grid on all cores. Of several faults, the one in the lowest block is returned.
    std::optional<Stop> run(const Launch& launch);

    /// Runs a thread's block under an observer; or only that thread, unless `threads_cooperate`.
    std::optional<Stop> trace(const Launch& launch, const ThreadId& thread,
                              BlockObserver& observer);

private:
    struct State;
    std::unique_ptr<State> state_;
};

}  // namespace nancast::ptx
