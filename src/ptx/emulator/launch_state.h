#pragma once

#include <cstdlib>

#include "ptx/emulator/executable.h"

namespace nancast::ptx {

/// What the blocks of one launch share.
class LaunchState {
public:
    /// Fails if the launch doesn't fit its kernel.
    LaunchState(const Executable& executable, const Launch& launch);

    /// Null for an unknown handle.
    const Texture* find_texture(uint64_t handle) const;

    const Executable& executable;
    const Launch& launch;
    std::vector<Region> globals;     ///< By rising address.
    std::vector<Region> parameters;  ///< By segment.
    Heap* heap;                      ///< Null only if the kernel never calls malloc.

private:
    void add_private_heap();

    std::vector<Texture> textures_;  ///< By rising handle.
    std::optional<Heap> private_heap_;
    std::unique_ptr<void, decltype(&std::free)> private_bytes_{nullptr, std::free};
};

}  // namespace nancast::ptx
