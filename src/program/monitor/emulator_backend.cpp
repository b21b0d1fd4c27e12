#include <algorithm>
#include <cstring>

#include "base/demangle.h"
#include "base/progress.h"
#include "program/monitor/backend.h"
#include "ptx/emulator/addresses.h"

namespace nancast::program {
namespace {

template <class T = std::byte>
T* host_pointer(Address address) {
    return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}

/// The sizes of the monitor's own allocations, by address.
using OwnSizes = std::map<Address, size_t>;

class EmulatedKernel final : public LoadedKernel {
public:
    EmulatedKernel(std::shared_ptr<const ptx::Module> module, const OwnSizes& own)
        : program_(std::move(module)), own_(own) {}

    Address address_of(const std::string& variable) override {
        return reinterpret_cast<Address>(program_.variable(variable).data());
    }

    std::optional<ptx::Stop> run(const KernelCall& call, const WritableMemory& memory) override {
        const ptx::Module& module = program_.module();
        const size_t count = module.functions[module.find_function(call.kernel)].parameters.size();
        ptx::Launch launch;
        launch.kernel = call.kernel;
        launch.grid = call.grid;
        launch.block = call.block;
        launch.arguments.assign(call.arguments, call.arguments + count);
        launch.dynamic_shared_bytes = call.dynamic_shared_bytes;
        launch.textures = {call.textures.begin(), call.textures.end()};
        for (const ptx::WritableRange& range : memory.ranges) {
            if (range.backup != 0)
                launch.buffers.push_back({host_pointer(range.begin), range.size, true, "a buffer"});
        }
        for (const auto& [address, size] : own_)
            launch.buffers.push_back({host_pointer(address), size, true, "the watch"});
        Progress progress("Watching " + plain_function_name(call.kernel), volume(call.grid));
        launch.block_done = [&](uint64_t /*steps*/) { progress.advance(); };
        return program_.run(launch);
    }

private:
    ptx::Program program_;
    const OwnSizes& own_;
};

class EmulatorBackend final : public Backend {
public:
    Address allocate(size_t size) override {
        const auto address = reinterpret_cast<Address>(std::malloc(size));
        if (address != 0) own_[address] = size;
        return address;
    }

    void release(Address address) override {
        own_.erase(address);
        std::free(host_pointer(address));
    }

    void read(Address from, std::span<std::byte> target) override {
        std::copy_n(host_pointer(from), target.size(), target.begin());
    }
    void write(Address to, std::span<const std::byte> bytes) override {
        std::ranges::copy(bytes, host_pointer(to));
    }
    void copy(Address to, Address from, size_t size) override {
        std::memmove(host_pointer(to), host_pointer(from), size);
    }
    void fill(Address to, uint32_t word, size_t count, size_t rows, size_t pitch) override {
        for (size_t row = 0; row < rows; ++row)
            std::fill_n(host_pointer<uint32_t>(to + row * pitch), count, word);
    }

    void finish() override {}

    void save(const WritableMemory& memory) override {
        for (const ptx::WritableRange& range : memory.ranges) {
            if (range.backup != 0) copy(range.backup, range.begin, range.size);
        }
    }

    void restore(const WritableMemory& memory, ptx::NewStamps made) override {
        for (const auto [begin, size, stamps, backup, is_host_visible] : memory.ranges) {
            for (uint64_t at = 0; at < size && backup != 0; at += 4) {
                uint32_t& stamp = *host_pointer<uint32_t>(stamps + at);
                if (stamp - made.first >= made.count) continue;
                stamp += made.lasting_first - made.first;
                copy(begin + at, backup + at, std::min<uint64_t>(4, size - at));
            }
        }
    }

    std::vector<FlaggedThread> take_records(Address address, uint32_t threads) override {
        auto* const records = host_pointer<ptx::Record>(address);
        std::vector<FlaggedThread> flagged;
        for (uint32_t thread = 0; thread < threads; ++thread) {
            if (records[thread] != ptx::Record{})
                flagged.push_back({thread, std::exchange(records[thread], {})});
        }
        return flagged;
    }

    std::unique_ptr<LoadedKernel> load(std::shared_ptr<const ptx::Module> module,
                                       const std::string& /*kernel*/,
                                       uint32_t /*registers*/) override {
        return std::make_unique<EmulatedKernel>(std::move(module), own_);
    }

    std::vector<TextureImage> textures(const KernelCall& call) override {
        std::vector<TextureImage> images;
        for (const ptx::Texture& texture : call.textures) images.push_back({texture});
        return images;
    }

    std::optional<uint64_t> pointer_to(uint32_t function) override {
        return ptx::function_window + function;
    }

private:
    OwnSizes own_;
};

}  // namespace

Monitor* emulator_monitor() {
    // Never freed: the program may still call the runtime from its own destructors.
    static Monitor* const only = make_monitor(std::make_unique<EmulatorBackend>()).release();
    return only;
}

}  // namespace nancast::program
