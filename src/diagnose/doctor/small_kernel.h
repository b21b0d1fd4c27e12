// A kernel of one thread, compiled afresh and run on the GPU or in the emulator.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compile/variant.h"
#include "cuda/nvrtc.h"
#include "ptx/emulator.h"

#if NANCAST_CUDA
#include "cuda/buffer.h"
#include "cuda/module.h"
#endif

namespace nancast {

/// The source defines `extern "C" __global__ void check(T* out, ...)`.
class SmallKernel {
public:
    SmallKernel(std::string_view source, const Variant& variant, bool on_gpu);

    /// Fills the source's `extern "C" __constant__` variable named `constants`.
    void set_constants(std::vector<float> values) { constants_ = std::move(values); }

    template <class T, class... Arguments>
    std::vector<T> run(size_t count, Arguments... arguments) const {
        std::vector<T> results(count);
#if NANCAST_CUDA
        if (on_gpu_) {
            const cuda::Module module(output_.cubin);
            const cuda::Buffer out(results);
            if (!constants_.empty()) {
                module.set_variable("constants", constants_.data(), constant_bytes());
            }
            module.launch("check", 1, 1, out.as<T>(), arguments...);
            return out.download<T>(count);
        }
#endif
        T* out = results.data();
        emulate({out, count * sizeof(T), true, "out"}, {&out, &arguments...});
        return results;
    }

private:
    size_t constant_bytes() const {
        return constants_.size() * sizeof(float);
    }
    void emulate(ptx::Buffer out, std::vector<const void*> arguments) const;

    bool on_gpu_;
    cuda::NvrtcOutput output_;
    std::vector<float> constants_;
};

}  // namespace nancast
