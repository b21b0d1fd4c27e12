#pragma once

#include "ptx/watch/patcher.h"

namespace nancast::ptx {

/// Notes the NaNs that the user's code swallows. An optimiser computes both arms of
/// `x > 0 ? fminf(sqrtf(x), 1) : 0` and then selects, so a result that may be thrown away carries
/// the suspect in a second register, and is noted only where it is really used.
class Swallowing {
public:
    explicit Swallowing(Patcher& patcher);

    /// Call for each instruction of the original, just before it is kept.
    void before(const Instruction& instruction);

private:
    bool is_deferred(const Instruction& instruction);
    bool is_surely_used(uint32_t writer, uint32_t reg);
    Operand suspect_in(const Operand& operand);
    Operand own_suspect(const Instruction& instruction, bool deferred);
    std::vector<Operand> inherited_suspects(const Instruction& instruction);

    Patcher& patcher_;
    const Definitions& definitions_;
    std::map<uint32_t, bool> surely_used_;
    std::map<uint32_t, Operand> carried_;  ///< By register: where its suspect, or 0, is.
};

}  // namespace nancast::ptx
