#pragma once

#include "ptx/control_flow.h"

namespace nancast::ptx {

/// Who reads and writes each register of a function. Instructions are indices into its body.
class RegisterUses {
public:
    explicit RegisterUses(const Function& function);

    /// `no_index` unless exactly one instruction writes it.
    uint32_t only_writer(uint32_t reg) const {
        return writers[reg].size() == 1 ? writers[reg][0] : no_index;
    }

    /// Whether some path from the function's start reads it before it writes it.
    bool may_be_unwritten(uint32_t reg) const;

    /// Whether every path from `first` to the function's end goes through `later`'s block.
    bool always_leads_to(uint32_t first, uint32_t later) const;

    ControlFlow flow;
    std::vector<std::vector<uint32_t>> writers, readers;
};

}  // namespace nancast::ptx
