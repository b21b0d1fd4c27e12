#pragma once

#include <span>

#include "ptx/emulator/addresses.h"
#include "ptx/module.h"

namespace nancast::ptx {

/// Where a function's variables lie.
struct FrameLayout {
    struct Placement {
        Space space;
        bool in_frame;  ///< Then the address is relative to the frame.
        uint64_t address;
        uint64_t size;
    };

    uint64_t depot_size = 0;
    uint64_t parameter_size = 0;
    std::vector<Placement> variables;
};

/// The addresses of all of a module's variables, and the bytes of the global and constant ones.
struct Layout {
    explicit Layout(const Module& module);

    void reset_variables();
    std::span<std::byte> storage_of(uint32_t variable);

    const Module& module;
    std::vector<FrameLayout> frames;              ///< By function.
    std::vector<uint64_t> addresses;              ///< By module variable, each within its space.
    std::vector<std::vector<std::byte>> storage;  ///< By module variable; empty if shared.
    std::vector<Region> globals;
    std::vector<Region> constants;  ///< By segment.
    /// By segment, without data. The first is the dynamic one, and the last the reserved one.
    std::vector<Region> shared;

private:
    void lay_out_module();
    void lay_out(const Function& function, FrameLayout& frame);
    uint64_t add_shared(std::string_view name, uint64_t size);
    uint64_t add_shared(const Variable& variable);
    uint64_t address_of(const Reference& reference) const;
};

}  // namespace nancast::ptx
