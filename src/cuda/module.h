#pragma once

#include <cstddef>
#include <string>

struct CUmod_st;

namespace nancast::cuda {

/// Code loaded on the GPU.
class Module {
public:
    /// `image` is a cubin, or PTX text.
    explicit Module(const std::string& image);
    Module(const Module&) = delete;
    Module& operator=(const Module&) = delete;
    ~Module();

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

    CUmod_st* module_ = nullptr;
};

/// Makes each thread's stack hold all of this code's locals, and 4 KB of calls. The driver sees to
/// that itself only if ptxas can add up the frames, which recursion and function pointers prevent.
void reserve_stack(const std::string& ptx);

}  // namespace nancast::cuda
