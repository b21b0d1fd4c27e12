#include "program/monitor/sampling.h"

namespace nancast::program {

bool Sampling::wants(const KernelCall& call, const std::vector<Address>& buffers) {
    constexpr uint64_t captures_of_any = 48, bytes_of_any = 32 << 20;
    constexpr uint64_t shapes_of_a_kernel = 3, most_bytes = uint64_t{2} << 30;
    std::set<std::vector<uint64_t>>& shapes = shapes_[call.kernel];
    bool is_new = false;
    if (shapes.size() < shapes_of_a_kernel) {
        std::vector<uint64_t> shape = buffers;
        shape.insert(shape.end(), {call.grid.x, call.grid.y, call.grid.z, volume(call.block),
                                   call.dynamic_shared_bytes});
        is_new = shapes.insert(std::move(shape)).second;
    }
    return (is_new && bytes_ < most_bytes) ||
           (captures_ < captures_of_any && bytes_ < bytes_of_any);
}

}  // namespace nancast::program
