#pragma once

#include <cstdint>
#include <vector>

#include "ptx/control_flow.h"

namespace nancast::ptx {

/// Which writes of a register can reach which reads. Instructions are indices into the body.
class Definitions {
public:
    Definitions(const Function& function, const ControlFlow& flow);

    /// The instructions that may read what `writer` puts in `reg`, each once, in order.
    std::vector<uint32_t> readers(uint32_t writer, uint32_t reg) const;

    /// The one instruction whose value of `reg` is what `reader` gets; `no_index` if several may
    /// be.
    uint32_t only_writer(uint32_t reader, uint32_t reg) const;

    size_t writer_count(uint32_t reg) const { return writers_[reg].size(); }

private:
    std::vector<uint32_t> reaching(uint32_t reader, uint32_t reg) const;

    const Function& function_;
    const ControlFlow& flow_;
    std::vector<std::vector<uint32_t>> writers_;
    std::vector<std::vector<uint32_t>> readers_;
};

}  // namespace nancast::ptx
