#include "on_gpu.h"

#include "raycast/emulation.h"
#include "support/devices.h"
#include "support/files.h"

#if NANCAST_CUDA
#include "cuda/buffer.h"
#include "cuda/module.h"
#endif

namespace nancast::test {

constexpr uint32_t probe_block = 128;

void AgainstGpu::SetUp() {
    const std::string missing = error_of([] { workspace().device(DeviceKind::gpu); });
    if (!missing.empty()) GTEST_SKIP() << missing;
}

std::vector<uint64_t> probe_gpu([[maybe_unused]] const std::string& ptx,
                                [[maybe_unused]] const std::vector<uint64_t>& operands,
                                [[maybe_unused]] uint32_t threads,
                                [[maybe_unused]] size_t result_count) {
#if NANCAST_CUDA
    const cuda::Buffer inputs(operands);
    cuda::Buffer results(result_count * sizeof(uint64_t));
    results.clear(results.size());
    const cuda::Module module(ptx);
    module.launch("probe", threads / probe_block, probe_block, inputs.address(), results.address());
    return results.download<uint64_t>(result_count);
#else
    return {};
#endif
}

std::vector<uint64_t> probe_emulator(const std::string& ptx, const std::vector<uint64_t>& operands,
                                     uint32_t threads, size_t result_count) {
    std::vector<uint64_t> results(result_count);
    const void* addresses[] = {operands.data(), results.data()};
    ptx::Launch launch;
    launch.kernel = "probe";
    launch.grid.x = threads / probe_block;
    launch.block.x = probe_block;
    launch.arguments = {&addresses[0], &addresses[1]};
    launch.buffers = {{operands.data(), operands.size() * sizeof(uint64_t), false, "operands"},
                      {results.data(), results.size() * sizeof(uint64_t), true, "results"}};
    const std::optional<ptx::Stop> stop = ptx::Program(contracted_module(ptx)).run(launch);
    EXPECT_EQ(stop ? stop->message : "", "");
    return results;
}

}  // namespace nancast::test
