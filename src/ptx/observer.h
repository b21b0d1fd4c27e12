#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ptx/emulator.h"

namespace nancast::ptx {

/// Bytes of memory, with a generic address resolved: `space` is never `generic`, and equal
/// addresses in one space are the same byte. Only a kernel's parameters are in `param`;
/// those of calls have `local` addresses, apart from all depots.
struct Extent {
    Space space = Space::global;
    uint64_t address = 0;
    uint64_t size = 0;
};

/// An operand and its bits. Vectors and pairs are flattened. A predicate is 0 or 1, after any `!`.
/// For an address, the bits are those of its base, without the offset. A 128-bit register shows
/// its lower half.
struct Value {
    const Operand* operand = nullptr;
    uint64_t bits = 0;
};

struct Step {
    Site site;
    const Instruction* instruction = nullptr;
    bool executes = true;          ///< False when the guard skips it; the rest is then empty.
    std::vector<Value> sources;    ///< As they were before it, in operand order. None for a call.
    std::vector<Value> results;    ///< Filled for `after`. A sink is among them.
    std::optional<Extent> memory;  ///< What a load, store or atomic touches, all elements together.
    /// What a texture or surface instruction touches. A texel with a NaN or an Inf comes first.
    std::vector<Extent> texels;

    uint32_t sender = no_index;  ///< For a shuffle: the thread whose value it takes.
};

/// A function's activation.
struct Activation {
    uint32_t function = 0;
    std::vector<Extent> variables;  ///< By Function::variables. Local and param ones are fresh.
};

struct Copy {
    Extent from;
    Extent to;
};

/// Watches one thread. Labels and pragmas are no steps. A call goes: `before` and `after` of
/// the call, `enter`, the callee's steps and those of its `ret`, `leave`. External functions such
/// as vprintf are not entered. A step that faults has no `after`. Throw to end the trace.
class Observer {
public:
    virtual ~Observer() = default;

    virtual void before(const Step& /*step*/) {}
    virtual void after(const Step& /*step*/) {}

    /// Also for the kernel itself. The callee's registers are fresh.
    virtual void enter(const Activation& /*callee*/, std::span<const Copy> /*arguments*/) {}
    virtual void leave(std::span<const Copy> /*results*/) {}

    virtual void print(std::string_view /*text*/) {}
};

/// A load, store or atomic that another thread may notice.
struct Access {
    uint32_t thread;
    Site site;
    const Instruction* instruction;
    Extent memory;
    uint64_t operand;  ///< The first value that it stores or combines.

    bool writes() const { return instruction->op != Op::ld && instruction->op != Op::ldu; }
    bool is_atomic() const { return instruction->op == Op::atom || instruction->op == Op::red; }
};

/// Watches Program::trace. Threads have their numbers in the block. Where those of a warp take a
/// step together, every `before` comes first, then every `access`, then every `after`.
class BlockObserver {
public:
    virtual ~BlockObserver() = default;

    /// Null for a thread whose steps are not wanted.
    virtual Observer* observer_of(uint32_t /*thread*/) { return nullptr; }
    /// Of every thread: all that touch shared memory, and all that write global memory.
    virtual void access(const Access& /*access*/) {}
    virtual void synchronise_block() {}
    virtual void synchronise_warp(uint32_t /*warp*/, uint32_t /*lanes*/) {}
};

}  // namespace nancast::ptx
