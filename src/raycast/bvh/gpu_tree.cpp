#if NANCAST_CUDA
#include "raycast/bvh/gpu_tree.h"

#include <numeric>

#include "cuda/driver.h"
#include "cuda/timer.h"

namespace nancast {

GpuTree upload_tree(const Tree& tree) {
    return {cuda::Buffer(tree.nodes), cuda::Buffer(tree.triangles), tree.view().triangle_count};
}

std::optional<GpuTree> build_gpu_tree(const gpu_build::Input& input) {
    if (input.drawable_count == 0) return {};
    const U32 capacity = input.drawable_count / 2 + 1;
    const cuda::Buffer nodes(capacity * sizeof(Node));
    const cuda::Buffer level_sizes((max_tree_depth + 1) * sizeof(U32));
    GpuTree tree{
        {}, cuda::Buffer(input.drawable_count * sizeof(LeafTriangle)), input.drawable_count};
    {
        const cuda::Buffer scratch(gpu_build::scratch_bytes(input, capacity));
        cuda::Timer timer;
        timer.start();
        gpu_build::launch(
            input,
            {nodes.as<Node>(), capacity, tree.triangles.as<LeafTriangle>(), level_sizes.as<U32>()},
            scratch.as<void>());
        tree.build_milliseconds = timer.finish();
    }

    const std::vector<U32> sizes = level_sizes.download<U32>(max_tree_depth + 1);
    const U32 node_count = std::accumulate(sizes.begin(), sizes.end(), U32{0});
    if (sizes.back() > 0 || node_count > capacity) return {};
    tree.nodes = cuda::Buffer(node_count * sizeof(Node));
    NANCAST_CU(cuMemcpyDtoD, tree.nodes.address(), nodes.address(), tree.nodes.size());
    return tree;
}

}  // namespace nancast
#endif
