// A program's device code, and the watched copies of its kernels.
#pragma once

#include <set>

#include "program/monitor/chosen_threads.h"
#include "program/monitor/memory.h"
#include "ptx/bind.h"

namespace nancast::program {

struct Constant {
    std::string name;
    Address address;
    size_t size;
};

struct PatchedCopy {
    std::shared_ptr<const ptx::Module> module;
    std::unique_ptr<LoadedKernel> loaded{};
    uint32_t loaded_for_threads = 0;
    Address watch_memory = 0;
    std::optional<uint64_t> constants_version{};
};

struct WatchedKernel {
    std::string refusal;  ///< Why it can't be watched; empty if it can.
    PatchedCopy screen, watch;
    /// Takes the quick screen's place once that has flagged a thread in vain.
    std::shared_ptr<const ptx::Module> exact_screen;
    std::vector<SuspectPlace> suspects;  ///< By their numbers less 1.
    std::vector<size_t> parameter_sizes;
    std::vector<Constant> constants;  ///< Those that it reads.
    std::vector<Address> variables;   ///< The global ones that it names.
    bool allocates = false;
    RunUnit unit = RunUnit::grid;
    bool skips_screen = false;  ///< Its last launch had to be watched whole.
};

class WatchedCode {
public:
    /// Also tells `memory` of the code's variables.
    WatchedCode(const LoadedCode& code, Backend& backend, ProgramMemory& memory);

    /// Fails, with a reason that starts with "it", if the kernel can't be watched.
    WatchedKernel& kernel(const std::string& name, const MonitorSettings& settings);
    /// Puts one of its copies on the device for that call, with the constants as they are now.
    /// Fails likewise.
    void load(WatchedKernel& kernel, PatchedCopy& copy, const KernelCall& call);

    /// Writes the PTX into the folder, once, and gives the files' names.
    const std::vector<std::string>& unit_files(const Path& folder);

    ptx::Bindings bindings;
    std::vector<Constant> constants;

private:
    void learn_function_pointers(const ptx::Variable& table, Address address);
    WatchedKernel patch(const std::string& name, const MonitorSettings& settings) const;

    const LoadedCode& code_;
    Backend& backend_;
    ProgramMemory& memory_;
    ptx::Module module_;
    std::map<std::string, WatchedKernel> kernels_;
    std::vector<std::string> unit_files_;
};

}  // namespace nancast::program
