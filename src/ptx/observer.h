#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "ptx/emulator.h"

namespace nancast::ptx {

/// Bytes of memory, with a generic address resolved: `space` is never `generic`, and equal
/// addresses in one space are the same byte. A global address is a host address. Only a kernel's
/// parameters are in `param`; those of calls have `local` addresses, apart from all depots.
struct Extent {
    Space space = Space::global;
    uint64_t address = 0;
    uint64_t size = 0;
};

/// An operand and its bits. Vectors and pairs are flattened. A predicate is 0 or 1, after any `!`.
/// For an address, the bits are those of its base, without the offset.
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
    std::span<const Site> callers;  ///< The calls in progress, outermost first.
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

/// Watches Program::trace. Labels and pragmas are no steps. A call goes: `before` and `after` of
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

}  // namespace nancast::ptx
