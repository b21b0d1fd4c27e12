#include "program/capture/validation.h"

#include <algorithm>

#include "base/error.h"

namespace nancast::program {
namespace {

bool has_at_most(ptx::Dim3 size, uint64_t most) {
    return size.x > 0 && size.y > 0 && size.z > 0 && uint64_t{size.x} * size.y <= most &&
           volume(size) <= most;
}

bool is_possible(const ptx::Texture& texture) {
    using ptx::Texture;
    const auto is_mode = [](Texture::AddressMode mode) {
        return mode <= Texture::AddressMode::border;
    };
    return has_at_most({texture.width, texture.height, texture.depth}, UINT32_MAX) &&
           texture.format <= Texture::Format::floating &&
           std::ranges::all_of(texture.address_modes, is_mode) &&
           (texture.channels == 1 || texture.channels == 2 || texture.channels == 4) &&
           (texture.channel_bits == 8 || texture.channel_bits == 16 || texture.channel_bits == 32);
}

}  // namespace

void require_consistent(const Capture& capture, uint64_t data_size) {
    const auto require = [&](bool holds, std::string_view what) {
        if (!holds) fail("its launch {} has impossible {}", capture.launch, what);
    };
    const auto lies_in_data = [&](Blob blob) {
        return blob.offset % Blob::alignment == 0 && blob.offset <= data_size &&
               blob.size <= data_size - blob.offset;
    };
    constexpr uint64_t most_in_a_block = 1024, most_shared_bytes = 1 << 20;
    require(has_at_most(capture.block, most_in_a_block) && has_at_most(capture.grid, INT32_MAX) &&
                capture.thread_count() <= INT32_MAX &&
                capture.dynamic_shared_bytes <= most_shared_bytes,
            "sizes");
    require(capture.end >= Capture::End::unknown && capture.end <= Capture::End::never_ran &&
                lies_in_data(capture.flagged),
            "results");
    require(!capture.unit_files.empty(), "code");
    for (const uint64_t block : capture.stopped_blocks)
        require(block < volume(capture.grid), "blocks");
    for (const CapturedConstant& constant : capture.constants)
        require(lies_in_data(constant.bytes), "constants");
    require(std::ranges::all_of(capture.textures, is_possible), "textures");

    std::map<uint64_t, uint64_t> ends;
    for (const CapturedMemory& memory : capture.memory) {
        const uint64_t size = memory.before.size, stamps_size = (size + 3) / 4 * 4;
        for (const Blob blob :
             {memory.before, memory.after, memory.stamps_before, memory.stamps_after})
            require(lies_in_data(blob), "memory");
        const uint64_t before = memory.stamps_before.size, after = memory.stamps_after.size;
        require(memory.after.size == size && (before == 0 || before == stamps_size) &&
                    (after == before || after == stamps_size) &&
                    memory.address <= UINT64_MAX - size,
                "memory");
        if (size > 0)
            require(ends.emplace(memory.address, memory.address + size).second, "addresses");
    }
    const auto overlap = [](const auto& first, const auto& next) {
        return first.second > next.first;
    };
    require(std::ranges::adjacent_find(ends, overlap) == ends.end(), "addresses");
}

}  // namespace nancast::program
