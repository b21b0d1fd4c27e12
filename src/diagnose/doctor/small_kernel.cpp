#include "diagnose/doctor/small_kernel.h"

#include <algorithm>

#include "base/error.h"
#include "raycast/code/kernel_source.h"
#include "raycast/emulation.h"

#if NANCAST_CUDA
#include "cuda/driver.h"
#endif

namespace nancast {

SmallKernel::SmallKernel(std::string_view source, const Variant& variant, bool on_gpu)
    : on_gpu_(on_gpu) {
    std::string arch = "compute_90";
#if NANCAST_CUDA
    if (on_gpu_) arch = cuda::card().arch;
#endif
    cuda::NvrtcInput input{{"check.cu", std::string(source)}, {}, compiler_flags(variant)};
    input.options.push_back("-arch=" + arch);
    output_ = cuda::run_nvrtc(input);
    if (!output_.compiled) fail("{}", output_.log);
}

void SmallKernel::emulate(ptx::Buffer out, std::vector<const void*> arguments) const {
    ptx::Program program(contracted_module(output_.ptx));
    const std::span<std::byte> variable = program.variable("constants");
    std::copy_n(std::as_bytes(std::span(constants_)).begin(),
                std::min(variable.size(), constant_bytes()), variable.begin());
    ptx::Launch launch;
    launch.kernel = "check";
    launch.arguments = std::move(arguments);
    launch.buffers = {std::move(out)};
    if (const auto stop = program.run(launch)) fail_device("{}", stop->message);
}

}  // namespace nancast
