#include "program/runtime/registry.h"

#include <algorithm>
#include <charconv>

#include "program/capture/fatbin.h"
#include "program/runtime/device.h"
#include "ptx/contraction.h"
#include "ptx/link.h"

namespace nancast::program::runtime {
namespace {

Binary& binary_of(void** handle) {
    return *reinterpret_cast<Binary*>(handle);
}

int target_of(std::string_view ptx) {
    constexpr std::string_view directive = ".target sm_";
    const size_t start = ptx.find(directive);
    int arch = 0;
    if (start != std::string_view::npos)
        std::from_chars(ptx.begin() + start + directive.size(), ptx.end(), arch);
    return arch;
}

}  // namespace

const LoadedCode& Binary::code() {
    if (code_) return *code_;
    std::vector<std::string> units = ptx_units_of(image_, Registry::base_arch);
    if (units.empty()) units = ptx_units_of(image_, INT32_MAX);
    const auto address_of = [this](const std::string& name) {
        return address_of_pointer(program().variable(name).data());
    };
    return code_.emplace(LoadedCode{std::move(units), address_of});
}

int Binary::arch() {
    int arch = 0;
    for (const std::string& unit : code().units) arch = std::max(arch, target_of(unit));
    return arch;
}

ptx::Program& Binary::program() {
    if (program_) return *program_;
    if (code().units.empty()) {
        report_unsupported(
            "it has device code without PTX, which needs a GPU: build it with -arch=sm_90");
        throw Refusal{cudaErrorNoKernelImageForDevice};
    }
    std::vector<ptx::Module> units;
    for (const std::string& unit : code().units) units.push_back(ptx::parse(unit));
    ptx::Module module = ptx::link(std::move(units));
    ptx::contract(module);
    ptx::Program& program = program_.emplace(std::move(module));
    for (const ptx::Variable& variable : program.module().variables) {
        const std::span<std::byte> bytes = program.variable(variable.name);
        if (bytes.empty()) continue;
        const bool is_managed = variable.attributes.find(".managed") != std::string::npos;
        // A constant's own address is in another space, and cudaGetSymbolAddress gives this one.
        memory_.adopt(
            {.bytes = bytes,
             .kind = is_managed ? Allocation::Kind::managed_variable : Allocation::Kind::variable,
             .name = variable.name,
             .owner = variable.space == ptx::Space::global ? &program : nullptr});
    }
    for (const auto& [name, pointer] : managed_pointers) *pointer = program.variable(name).data();
    return program;
}

void Binary::reset_variables() {
    if (program_) program_->reset_variables();
}

void Registry::remove(Binary& binary) {
    const auto is_in_binary = [&](const auto& entry) { return entry.second.binary == &binary; };
    std::erase_if(kernels_, is_in_binary);
    std::erase_if(symbols_, is_in_binary);
    binary.is_registered = false;
}

void Registry::add_kernel(Binary& binary, const void* host_function, const char* name) {
    kernels_.emplace(host_function, Kernel{&binary, name});
}

void Registry::add_symbol(Binary& binary, const void* host_variable, const char* name) {
    symbols_.emplace(host_variable, Symbol{&binary, name});
}

int Registry::device_arch() {
    int arch = base_arch;
    for (Binary& binary : binaries_) {
        if (binary.is_registered) arch = std::max(arch, binary.arch());
    }
    return arch;
}

Kernel& Registry::kernel(const void* host_function) {
    const auto found = kernels_.find(host_function);
    require(found != kernels_.end(), cudaErrorInvalidDeviceFunction);
    return found->second;
}

std::span<std::byte> Registry::symbol(const void* host_variable) {
    // The host names a managed variable by its real address.
    const Allocation* managed = memory_.starting_at(host_variable);
    if (managed != nullptr && managed->kind == Allocation::Kind::managed_variable)
        return managed->bytes;

    const auto found = symbols_.find(host_variable);
    require(found != symbols_.end(), cudaErrorInvalidSymbol);
    const std::span<std::byte> bytes = found->second.binary->program().variable(found->second.name);
    require(!bytes.empty(), cudaErrorInvalidSymbol);
    return bytes;
}

void Registry::reset() {
    for (Binary& binary : binaries_) binary.reset_variables();
    for (auto& [function, kernel] : kernels_) kernel.attributes.reset();
}

extern "C" {

// The code that nvcc generates calls these; the toolkit's crt/host_runtime.h has their signatures.

void** __cudaRegisterFatBinary(void* image) {
    Binary* binary = nullptr;
    serve_registration([&](Device& device) { binary = &device.registry.add(image); });
    return reinterpret_cast<void**>(binary);
}

void __cudaRegisterFatBinaryEnd(void**) {}

void __cudaUnregisterFatBinary(void** handle) {
    serve_registration([&](Device& device) { device.registry.remove(binary_of(handle)); });
}

void __cudaRegisterFunction(void** handle, const char* host_function, char*, const char* name, int,
                            uint3*, uint3*, dim3*, dim3*, int*) {
    serve_registration([&](Device& device) {
        device.registry.add_kernel(binary_of(handle), host_function, name);
    });
}

void __cudaRegisterVar(void** handle, char* host_variable, char*, const char* name, int, size_t,
                       int, int) {
    serve_registration([&](Device& device) {
        device.registry.add_symbol(binary_of(handle), host_variable, name);
    });
}

void __cudaRegisterManagedVar(void** handle, void** host_pointer, char*, const char* name, int,
                              size_t, int, int) {
    serve_registration(
        [&](Device&) { binary_of(handle).managed_pointers.emplace_back(name, host_pointer); });
}

/// The host calls it before its first use of a managed variable.
char __cudaInitModule(void** handle) {
    return serve_query([&](Device&) { binary_of(handle).program(); }) == cudaSuccess ? 1 : 0;
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
    return serve([&](Device& device) { result(pointer) = device.registry.symbol(symbol).data(); });
}

cudaError_t cudaGetSymbolSize(size_t* size, const void* symbol) {
    return serve([&](Device& device) { result(size) = device.registry.symbol(symbol).size(); });
}

}  // extern "C"
}  // namespace nancast::program::runtime
