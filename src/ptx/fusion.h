#pragma once

#include "ptx/definitions.h"

namespace nancast::ptx {

/// A product that becomes part of a sum. Instructions are indices into the body.
struct Fusion {
    uint32_t product;
    uint32_t sum;
    uint32_t operand;  ///< Of the sum: 1 or 2.
    bool negated;
    std::vector<uint32_t> moves;  ///< The moves and negations in between.
};

/// An add, sub or mul whose rounding is left to ptxas.
bool may_contract(const Instruction& instruction);

/// What ptxas fuses, keyed by the sum. The rule is observed, not documented; docs/emulator.md
/// states it.
std::map<uint32_t, Fusion> find_fusions(const Function& function, const ControlFlow& flow,
                                        const Definitions& definitions);

}  // namespace nancast::ptx
