#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <string>

struct CUlib_st;
struct CUmod_st;

namespace nancast::cuda {

/// Code loaded on the GPU.
class Module {
public:
    /// `image` is a cubin, or PTX text. Other threads may use the GPU while PTX is compiled.
    /// `remedy` ends the message if the driver refuses the code.
    explicit Module(const std::string& image, std::string_view remedy = {});
    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;

    /// Starts a launch in the default stream. `arguments` has a pointer for each parameter.
    void launch(const std::string& kernel, std::array<unsigned, 3> grid,
                std::array<unsigned, 3> block, void** arguments) const;

    /// The address of a `__device__` or `__constant__` variable; 0 if there is none.
    unsigned long long variable(const std::string& name) const;

private:
    struct Unload {
        void operator()(CUlib_st* library) const;
    };

    std::array<char, 2048> log_{};  ///< The library keeps its address.
    std::unique_ptr<CUlib_st, Unload> library_;
    CUmod_st* module_ = nullptr;
};

/// Makes each thread's stack at least this large, if there is memory for it. Most kernels run
/// even if there is not.
void reserve_stack(size_t bytes);

}  // namespace nancast::cuda
