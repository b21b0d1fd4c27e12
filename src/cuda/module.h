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
    explicit Module(const std::string& image);
    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;

    /// Starts a one-dimensional launch in the default stream.
    template <class... Arguments>
    void launch(const char* kernel, unsigned blocks, unsigned threads,
                Arguments... arguments) const {
        void* pointers[] = {&arguments...};
        launch_with(kernel, blocks, threads, pointers);
    }

    /// Fills a `__device__` or `__constant__` variable.
    void set_variable(const char* name, const void* value, size_t bytes) const;

private:
    void launch_with(const char* kernel, unsigned blocks, unsigned threads, void** arguments) const;

    struct Unload {
        void operator()(CUlib_st* library) const;
    };

    std::array<char, 2048> log_{};  ///< The library keeps its address.
    std::unique_ptr<CUlib_st, Unload> library_;
    CUmod_st* module_ = nullptr;
};

/// Makes each thread's stack hold all of this code's locals, and 4 KB of calls. The driver sees to
/// that itself only if ptxas can add up the frames, which recursion and function pointers prevent.
void reserve_stack(const std::string& ptx);

}  // namespace nancast::cuda
