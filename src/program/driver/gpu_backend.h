#pragma once

#include <cuda.h>

#include "program/monitor/backend.h"

namespace nancast::program {

struct TextureObject {
    CUDA_RESOURCE_DESC resource;
    CUDA_TEXTURE_DESC modes;
};

/// Copies the texels of an array, and gives them an address that no other memory has. Gives nothing
/// for a format that the emulator lacks.
std::optional<TextureImage> image_of(uint64_t handle, const TextureObject& object);

/// Works in the program's own context, on a stream of its own.
class GpuBackend final : public Backend {
public:
    /// 90 for sm_90.
    static int arch();

    /// For when the context is about to end.
    void reset();

    Address allocate(size_t size) override;
    void release(Address address) override;
    void read(Address from, std::span<std::byte> target) override;
    void write(Address to, std::span<const std::byte> bytes) override;
    void copy(Address to, Address from, size_t size) override;
    void fill(Address to, uint32_t word, size_t count, size_t rows, size_t pitch) override;
    void finish() override;
    void save(const WritableMemory& memory) override;
    void restore(const WritableMemory& memory, ptx::NewStamps stamps) override;
    std::vector<FlaggedThread> take_records(Address records, uint32_t threads) override;
    std::unique_ptr<LoadedKernel> load(std::shared_ptr<const ptx::Module> module,
                                       const std::string& kernel, uint32_t registers) override;
    std::vector<TextureImage> textures(const KernelCall& call) override;
    std::optional<Span> find_heap() override;

    std::map<uint64_t, TextureObject> texture_objects;  ///< Surfaces too, by handle.

private:
    struct Collected {
        std::array<FlaggedThread, 1 << 16> list;
        uint32_t count;
    };

    /// What belongs to one context.
    struct Tools {
        Tools();

        CUstream stream = nullptr;
        CUfunction copy = nullptr, save = nullptr, restore = nullptr, collect = nullptr;
        CUdeviceptr counter = 0;
        Collected* collected = nullptr;  ///< In pinned memory.
        Span heap{};
        size_t raised_stack = 0;
    };

    Tools& tools();
    void launch(CUfunction kernel, uint64_t items, std::vector<const void*> arguments);

    std::optional<Tools> tools_;
};

}  // namespace nancast::program
