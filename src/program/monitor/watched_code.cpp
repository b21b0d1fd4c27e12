#include "program/monitor/watched_code.h"

#include <algorithm>

#include "base/error.h"
#include "base/hash.h"
#include "program/capture/stamps.h"
#include "ptx/contraction.h"
#include "ptx/debug/inlining.h"
#include "ptx/debug/listing.h"
#include "ptx/link.h"
#include "ptx/watch/preparation.h"

namespace nancast::program {
namespace {

ptx::Conventions conventions_for(const std::string& kernel, const MonitorSettings& settings) {
    const auto kind_of_file = [&settings](std::string_view file) {
        return lies_in(file, settings.library_folders) ? ptx::FileKind::math : ptx::FileKind::user;
    };
    return {.kind_of_file = kind_of_file, .only_kernel = kernel};
}

template <class Work>
void remembering_failure(WatchedKernel& kernel, Work work) {
    try {
        work();
    } catch (const std::exception& error) {
        kernel.refusal = error.what();
        throw;
    }
}

}  // namespace

WatchedCode::WatchedCode(const LoadedCode& code, Backend& backend, ProgramMemory& memory)
    : code_(code), backend_(backend), memory_(memory) {
    if (code.units.empty()) fail("it has no PTX");
    std::vector<ptx::Module> units;
    for (const std::string& unit : code.units) units.push_back(ptx::parse(unit));
    module_ = ptx::link(std::move(units));
    ptx::contract(module_);
    ptx::add_listings(module_);
    for (const ptx::Variable& variable : module_.variables) {
        const bool is_global = variable.space == ptx::Space::global;
        if ((!is_global && variable.space != ptx::Space::constant) || variable.size() == 0)
            continue;
        const Address address = code.address_of(variable.name);
        if (address == 0) continue;
        // A constant has a global address too, which `cudaGetSymbolAddress` gives.
        const bool is_managed = variable.attributes.find(".managed") != std::string::npos;
        memory.add_variable(address, variable.size(),
                            is_managed ? MemoryKind::host_visible : MemoryKind::device,
                            variable.name);
        if (ptx::is_generated_name(variable.name)) continue;
        if (is_global) bindings.variables[variable.name] = address;
        if (!is_global) constants.push_back({variable.name, address, variable.size()});
        learn_function_pointers(variable, address);
    }
    for (const uint32_t index : ptx::functions_addressed_in_code(module_)) {
        if (const std::optional<uint64_t> pointer = backend.pointer_to(index))
            bindings.functions[module_.functions[index].name] = *pointer;
    }
}

void WatchedCode::learn_function_pointers(const ptx::Variable& table, Address address) {
    if (memory_.stamp_of_variable(address, table.size()) != stamp::initial) return;
    for (const ptx::Reference& entry : table.references) {
        if (module_.find_function(entry.symbol) == ptx::no_index || entry.size != 8) continue;
        backend_.read(address + entry.offset,
                      std::as_writable_bytes(std::span(&bindings.functions[entry.symbol], 1)));
    }
}

WatchedKernel WatchedCode::patch(const std::string& name, const MonitorSettings& settings) const {
    const uint32_t index = module_.find_function(name);
    if (index == ptx::no_index || !module_.functions[index].is_defined) fail("it has no PTX");
    WatchedKernel kernel;
    for (const uint32_t parameter : module_.functions[index].parameters)
        kernel.parameter_sizes.push_back(module_.functions[index].variables[parameter].size());

    ptx::Module module = module_;
    const ptx::Preparation prepared(module, conventions_for(name, settings));
    const std::set<std::string> names = ptx::names_used_by(module, name);
    kernel.allocates = names.contains("malloc");
    for (const Constant& constant : constants) {
        if (names.contains(constant.name)) kernel.constants.push_back(constant);
    }
    for (const auto& [variable, address] : bindings.variables) {
        if (names.contains(variable)) kernel.variables.push_back(address);
    }
    ptx::bind(module, bindings);
    kernel.unit = kernel.allocates ? RunUnit::grid : run_unit_of(module);

    const auto screen_of = [&](ptx::Screen kind) {
        ptx::Module screen = module;
        ptx::screen_confined({screen, prepared.contexts, prepared.debug}, kind);
        return std::make_shared<const ptx::Module>(std::move(screen));
    };
    kernel.screen.module = screen_of(ptx::Screen::quick);
    // -G computes nothing ahead, so there the two are alike.
    if (!module.is_debug()) kernel.exact_screen = screen_of(ptx::Screen::exact);

    const std::map<uint32_t, std::string> files = module.files;
    const ptx::Suspects suspects = ptx::watch_confined({module, prepared.contexts, prepared.debug});
    for (uint32_t number = 1; const auto* suspect = suspects.at(number); ++number) {
        SuspectPlace& place = kernel.suspects.emplace_back(SuspectPlace{"", 0, suspect->operation});
        if (suspect->location == ptx::no_index) continue;
        const ptx::Location& at = module.locations[suspect->location];
        if (files.contains(at.file)) place = {files.at(at.file), at.line, suspect->operation};
    }
    kernel.watch.module = std::make_shared<const ptx::Module>(std::move(module));
    return kernel;
}

WatchedKernel& WatchedCode::kernel(const std::string& name, const MonitorSettings& settings) {
    const auto [found, is_new] = kernels_.try_emplace(name);
    WatchedKernel& kernel = found->second;
    if (is_new) remembering_failure(kernel, [&] { kernel = patch(name, settings); });
    if (!kernel.refusal.empty()) fail("{}", kernel.refusal);
    return kernel;
}

void WatchedCode::load(WatchedKernel& kernel, PatchedCopy& copy, const KernelCall& call) {
    // The more threads a block has, the fewer registers each may use.
    constexpr uint32_t registers_of_a_block = 1 << 16;
    const auto threads = static_cast<uint32_t>(volume(call.block));
    if (threads > copy.loaded_for_threads) {
        remembering_failure(kernel, [&] {
            copy.loaded_for_threads = std::clamp(std::bit_ceil(threads), 256U, 1024U);
            uint32_t registers = registers_of_a_block / copy.loaded_for_threads;
            // Every thread runs the screen, so it is worth some spills to keep a light kernel
            // light.
            constexpr uint32_t light_kernel = 64;
            if (&copy == &kernel.screen && call.registers <= light_kernel) registers = light_kernel;
            copy.loaded = backend_.load(copy.module, call.kernel, registers);
            copy.watch_memory = copy.loaded->address_of(ptx::WatchMemory::variable);
            copy.constants_version.reset();
        });
    }
    if (std::exchange(copy.constants_version, memory_.variables_version()) !=
        memory_.variables_version()) {
        for (const auto& [name, address, size] : kernel.constants) {
            if (const Address own = copy.loaded->address_of(name))
                backend_.copy(own, address, size);
        }
    }
}

const std::vector<std::string>& WatchedCode::unit_files(const Path& folder) {
    for (size_t i = unit_files_.size(); i < code_.units.size(); ++i) {
        const std::string name = content_hash(code_.units[i]) + ".ptx";
        write_file(folder / name, code_.units[i]);
        unit_files_.push_back(name);
    }
    return unit_files_;
}

}  // namespace nancast::program
