// The part of nancast that lives in a user's program. It is told of the program's memory and its
// launches, runs a watched copy of each launch first, and saves those worth explaining.
#pragma once

#include <functional>
#include <memory>

#include "ptx/emulator.h"

namespace nancast::program {

using Address = uint64_t;

enum class MemoryKind {
    device,
    host_visible,  ///< Managed or pinned: the host writes it with no call that could be seen.
    heap,          ///< Where `malloc` and `new` in a kernel take their memory from.
};

/// The device code of one translation unit, or of all that -rdc linked.
struct LoadedCode {
    std::vector<std::string> units;  ///< As PTX.
    /// Of a `__device__` or `__constant__` variable, by its name in the PTX; 0 if it has none.
    std::function<Address(const std::string& name)> address_of;
};

struct KernelCall {
    const LoadedCode* code;  ///< It must stay where it is until `reset`.
    std::string kernel;      ///< Mangled.
    ptx::Dim3 grid, block;
    uint32_t dynamic_shared_bytes;
    void* const* arguments;  ///< One pointer for each parameter, as cuLaunchKernel has.
    std::span<const ptx::Texture> textures{};  ///< Only the stand-in runtime knows these.
    uint32_t registers = 0;                    ///< Of a thread; only a GPU knows.
};

enum class LaunchEnd {
    accepted,  ///< It may still be running, and may yet fault.
    refused,
    faulted,
};

/// Not safe from several threads: the caller holds one lock over each call and the work that it
/// reports. No call throws.
class Monitor {
public:
    virtual ~Monitor() = default;

    virtual void allocated(Address address, size_t size, MemoryKind kind) = 0;
    /// The program's own allocator gives this part of an allocation to a new owner.
    virtual void handed_out(Address address, size_t size) = 0;
    /// Call it before the memory is freed.
    virtual void freed(Address address) = 0;
    /// Gives back the monitor's own device memory, for when the program has run out.
    virtual void make_room() = 0;
    /// Does that too, and forgets all memory and code.
    virtual void reset() = 0;

    /// A copy from the host or from an array, or a memset: `rows` of `width` bytes, `pitch` apart.
    virtual void host_wrote(Address address, size_t width, size_t rows, size_t pitch) = 0;
    /// From device memory to device memory.
    virtual void copied(Address to, Address from, size_t size) = 0;
    /// A copy to the host starts at this address.
    virtual void host_read(Address address) = 0;
    /// Any memory may have been written, in a way that those can't describe.
    virtual void wrote_unseen() = 0;

    /// `run` makes the program's own launch, and is called exactly once.
    virtual void launch(const KernelCall& call, const std::function<LaunchEnd()>& run) = 0;
    /// For one that is refused before it comes that far.
    virtual void refused(const std::string& kernel) = 0;
    /// For a launch that can't be looked into. `reason` follows a colon: "it has no PTX".
    virtual void unchecked(const std::string& kernel, const std::string& reason) = 0;
    /// The program asked for something that nancast can't do: "it called cudaGraphLaunch, ...".
    virtual void unsupported(const std::string& sentence) = 0;
};

/// For a program whose device memory is host memory, and whose launches the emulator runs. Null in
/// a program that nancast did not start.
Monitor* emulator_monitor();

}  // namespace nancast::program
