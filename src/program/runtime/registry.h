// The device code that a program registers before `main`, and the host's names for its parts.
#pragma once

#include <list>
#include <optional>

#include "program/runtime/api.h"
#include "program/runtime/memory.h"

namespace nancast::program::runtime {

/// One fatbin. Each step from it to a program is taken when it is first needed.
class Binary {
public:
    Binary(const void* image, Memory& memory) : image_(image), memory_(memory) {}

    const LoadedCode& code();
    /// Of its PTX, such as 90; 0 if it has none.
    int arch();
    ptx::Program& program();
    void reset_variables();

    /// The host's pointer to each `__managed__` variable, by the variable's name.
    std::vector<std::pair<std::string, void**>> managed_pointers;
    /// False once the library that held the image is gone.
    bool is_registered = true;

private:
    const void* image_;
    Memory& memory_;
    std::optional<LoadedCode> code_;
    std::optional<ptx::Program> program_;
};

struct Kernel {
    Binary* binary;
    std::string name;
    std::optional<cudaFuncAttributes> attributes{};  ///< Filled in by `attributes_of`.
};

class Registry {
public:
    static constexpr int base_arch = 90;

    explicit Registry(Memory& memory) : memory_(memory) {}

    Binary& add(const void* image) { return binaries_.emplace_back(image, memory_); }
    /// Forgets its kernels and symbols. The binary stays, since the monitor may hold its code.
    void remove(Binary& binary);
    void add_kernel(Binary& binary, const void* host_function, const char* name);
    void add_symbol(Binary& binary, const void* host_variable, const char* name);

    /// `base_arch`, or that of the newest PTX which is run.
    int device_arch();
    Kernel& kernel(const void* host_function);
    std::span<std::byte> symbol(const void* host_variable);

    /// Gives variables and kernels' attributes their first values again.
    void reset();

private:
    struct Symbol {
        Binary* binary;
        std::string name;
    };

    Memory& memory_;
    std::list<Binary> binaries_;
    std::map<const void*, Kernel> kernels_;
    std::map<const void*, Symbol> symbols_;
};

}  // namespace nancast::program::runtime
