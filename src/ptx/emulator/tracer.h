#pragma once

#include "ptx/emulator/warp.h"

namespace nancast::ptx {

/// Runs a warp one operation at a time, and shows each to the block's observer.
class Tracer {
public:
    explicit Tracer(Warp& warp) : warp_(warp) {}

    /// False once the warp's turn is over.
    bool advance();

private:
    void begin_step(const Operation& operation);
    void describe(const Operation& operation, uint32_t lane, Step& step) const;
    void show_to_block(const Operation& operation) const;
    void end_step();
    void collect(std::span<const Operand> operands, std::span<const Slot> slots, uint32_t lane,
                 std::vector<Value>& values) const;
    Extent extent_of(const Operation& operation, uint32_t lane) const;

    Warp& warp_;
    const Operation* begun_ = nullptr;  ///< It has had its `before`, but not its `after`.
    uint32_t stepping_ = 0;             ///< The observed lanes that are at it.
    std::array<Step, warp_size> steps_;
};

}  // namespace nancast::ptx
