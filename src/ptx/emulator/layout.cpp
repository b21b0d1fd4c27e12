#include "ptx/emulator/layout.h"

#include <algorithm>
#include <cstring>

#include "base/error.h"
#include "ptx/emulator.h"

namespace nancast::ptx {
namespace {

constexpr uint64_t max_module_bytes = 1 << 28;
/// What cards from sm_80 on set aside in each block, and cooperative groups use.
constexpr uint64_t reserved_shared_bytes = 1024;

/// cudaMalloc's alignment, which also leaves a gap between variables.
uint64_t host_alignment(const Variable& variable) {
    return std::max(variable.alignment, 256U);
}

bool lies_in_frame(const Function& function, uint32_t variable) {
    const Space space = function.variables[variable].space;
    const bool is_kernel_parameter = function.is_kernel && variable < function.parameters.size();
    return space == Space::local || (space == Space::param && !is_kernel_parameter);
}

void require_size(const Variable& variable, uint64_t size, uint64_t limit) {
    if (size > limit)
        fail("the kernel's variables are too large for the emulator, at {}", variable.name);
}

}  // namespace

Layout::Layout(const Module& module) : module(module), frames(module.functions.size()) {
    lay_out_module();
    for (uint32_t i = 0; i < frames.size(); ++i) lay_out(module.functions[i], frames[i]);
    add_shared("the reserved shared memory", reserved_shared_bytes);
    reset_variables();
}

std::span<std::byte> Layout::storage_of(uint32_t variable) {
    if (storage[variable].empty()) return {};
    const auto start = reinterpret_cast<uint64_t>(storage[variable].data());
    const Variable& declared = module.variables[variable];
    return std::span(storage[variable])
        .subspan(aligned_up(start, host_alignment(declared)) - start, declared.size());
}

std::pair<std::string, uint64_t> constant_variable_at(const Module& module, uint64_t address) {
    size_t segment = 0;
    for (const Variable& variable : module.variables) {
        if (variable.space == Space::constant &&
            address - segment_address(segment++) < segment_size)
            return {variable.name, address % segment_size};
    }
    return {};
}

std::pair<std::string, uint64_t> shared_variable_at(const Module& module, uint64_t address) {
    // The segments are in the order in which `Layout` lays them out, after the dynamic one.
    std::vector<const Variable*> segments(1);
    const auto add = [&](const std::vector<Variable>& variables) {
        for (const Variable& variable : variables) {
            if (variable.space != Space::shared) continue;
            (variable.count == 0 ? segments[0] : segments.emplace_back()) = &variable;
        }
    };
    add(module.variables);
    for (const Function& function : module.functions) add(function.variables);
    const uint64_t segment = address / segment_size - 1;
    const bool is_known = segment < segments.size() && segments[segment] != nullptr;
    return {is_known ? segments[segment]->name : "", address % segment_size};
}

uint64_t Layout::add_shared(std::string_view name, uint64_t size) {
    const uint64_t address = segment_address(shared.size());
    if (address + segment_size > UINT32_MAX)
        fail("the code has too many shared variables for the emulator, at {}", name);
    shared.push_back({window_of(Space::shared) + address, size, nullptr, true, false, name});
    return address;
}

uint64_t Layout::add_shared(const Variable& variable) {
    require_size(variable, variable.size(), segment_size);
    return variable.count == 0 ? segment_address(0) : add_shared(variable.name, variable.size());
}

void Layout::lay_out_module() {
    add_shared("the dynamic shared memory", 0);
    storage.resize(module.variables.size());
    uint64_t total = 0;
    for (uint32_t i = 0; i < module.variables.size(); ++i) {
        const Variable& variable = module.variables[i];
        if (variable.space == Space::shared) {
            addresses.push_back(add_shared(variable));
            continue;
        }
        require_size(variable, total += variable.size(), max_module_bytes);
        storage[i].resize(variable.size() + host_alignment(variable));
        std::byte* data = storage_of(i).data();
        const bool is_global = variable.space == Space::global;
        if (!is_global) require_size(variable, variable.size(), segment_size);
        addresses.push_back(is_global ? reinterpret_cast<uint64_t>(data)
                                      : segment_address(constants.size()));
        (is_global ? globals : constants)
            .push_back({window_of(variable.space) + addresses[i], variable.size(), data, is_global,
                        false, variable.name});
    }
}

void Layout::lay_out(const Function& function, FrameLayout& frame) {
    // The function's own parameters come first; those of each call overlay one another after them.
    frame.variables.resize(function.variables.size());
    uint64_t own_size = 0;
    std::map<uint32_t, uint64_t> scope_sizes;
    for (const bool scoped : {false, true}) {
        for (uint32_t i = 0; i < function.variables.size(); ++i) {
            const Variable& variable = function.variables[i];
            if (scoped != (variable.space == Space::param && variable.scope != 0)) continue;
            FrameLayout::Placement& placed = frame.variables[i];
            placed = {variable.space, lies_in_frame(function, i), 0, variable.size()};
            if (variable.space == Space::shared) {
                placed.address = add_shared(variable);
            } else if (placed.in_frame) {
                uint64_t& size =
                    variable.space == Space::local ? frame.depot_size
                    : scoped ? scope_sizes.try_emplace(variable.scope, own_size).first->second
                             : own_size;
                placed.address = aligned_up(size, std::max(variable.alignment, 4U));
                size = placed.address + variable.size();
                frame.parameter_size = std::max(frame.parameter_size, scoped ? size : own_size);
            } else if (variable.space == Space::param) {
                require_size(variable, variable.size(), segment_size);
                placed.address = segment_address(i);
            }
        }
    }
}

uint64_t Layout::address_of(const Reference& reference) const {
    const auto addend = static_cast<uint64_t>(reference.addend);
    if (const uint32_t i = module.find_variable(reference.symbol); i != no_index) {
        return addresses[i] + addend +
               (reference.generic ? window_of(module.variables[i].space) : 0);
    }
    const uint32_t function = module.find_function(reference.symbol);
    if (function == no_index)
        fail("an initialiser in the PTX names {}, which is not declared", reference.symbol);
    return function_window + function + addend;
}

void Layout::reset_variables() {
    for (uint32_t i = 0; i < module.variables.size(); ++i) {
        const Variable& variable = module.variables[i];
        const std::span<std::byte> bytes = storage_of(i);
        if (bytes.empty()) continue;
        std::ranges::fill(bytes, std::byte{0});
        std::ranges::copy(std::as_bytes(std::span(variable.bytes)), bytes.begin());
        for (const Reference& reference : variable.references) {
            const uint64_t address = address_of(reference);
            std::memcpy(&bytes[reference.offset], &address, reference.size);
        }
    }
}

}  // namespace nancast::ptx
