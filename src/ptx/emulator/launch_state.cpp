#include "ptx/emulator/launch_state.h"

#include <algorithm>

#include "base/error.h"
#include "base/text.h"

namespace nancast::ptx {
namespace {

constexpr uint32_t max_block_threads = 1024;

void require_valid(const Function& kernel, const Launch& launch) {
    const size_t wanted = kernel.parameters.size();
    if (launch.arguments.size() != wanted) {
        fail("{} takes {}, not {}", launch.kernel, counted(wanted, "argument"),
             launch.arguments.size());
    }
    if (volume(launch.block) == 0 || volume(launch.block) > max_block_threads) {
        fail("a block must have from 1 to {} threads", max_block_threads);
    }
}

void require_valid(const Texture& texture) {
    const auto is_small_power = [](int count) { return count == 1 || count == 2 || count == 4; };
    if (!is_small_power(texture.channels) || texture.channel_bits % 8 != 0 ||
        !is_small_power(texture.channel_bits / 8) ||
        std::min({texture.width, texture.height, texture.depth}) == 0) {
        fail("the texture object {:#x} has no texels, or a format that CUDA lacks", texture.handle);
    }
}

std::byte* bytes_at(const void* data) {
    return static_cast<std::byte*>(const_cast<void*>(data));
}

}  // namespace

LaunchState::LaunchState(const Executable& executable, const Launch& launch)
    : executable(executable), launch(launch), heap(launch.heap), textures_(launch.textures) {
    const Function& kernel = executable.module.functions[executable.kernel];
    require_valid(kernel, launch);
    for (const Texture& texture : textures_) require_valid(texture);
    std::ranges::sort(textures_, {}, &Texture::handle);
    globals.reserve(launch.buffers.size() + executable.layout.globals.size() + 1);
    for (const Buffer& buffer : launch.buffers) {
        globals.push_back({buffer.device_address(), buffer.size, bytes_at(buffer.data),
                           buffer.writable, false, buffer.name});
    }
    globals.insert(globals.end(), executable.layout.globals.begin(),
                   executable.layout.globals.end());
    if (!heap && executable.allocates) add_private_heap();
    if (!std::ranges::is_sorted(globals, {}, &Region::begin))
        std::ranges::stable_sort(globals, {}, &Region::begin);
    for (size_t i = 0; i < launch.arguments.size(); ++i) {
        const Variable& parameter = kernel.variables[i];
        parameters.push_back({window_of(Space::param) + segment_address(i), parameter.size(),
                              bytes_at(launch.arguments[i]), false, false, parameter.name});
    }
}

const Texture* LaunchState::find_texture(uint64_t handle) const {
    const auto found = std::ranges::lower_bound(textures_, handle, {}, &Texture::handle);
    return found != textures_.end() && found->handle == handle ? &*found : nullptr;
}

void LaunchState::add_private_heap() {
    // calloc leaves the pages that nothing allocates untouched.
    private_bytes_.reset(std::calloc(Heap::default_size, 1));
    if (!private_bytes_) throw std::bad_alloc();
    heap = &private_heap_.emplace(private_heap_address, Heap::default_size);
    globals.push_back({private_heap_address, Heap::default_size, bytes_at(private_bytes_.get()),
                       true, false, "the heap"});
}

}  // namespace nancast::ptx
