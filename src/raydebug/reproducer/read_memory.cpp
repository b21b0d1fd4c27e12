// The parts of large arrays that a pixel read, as source text.
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "raycast/values/binding.h"
#include "raydebug/reproducer/parts.h"

namespace nancast {
namespace {

/// The widest load, in bytes. A replay keeps only where each load starts.
constexpr size_t piece_size = 32;

/// The offsets of the pieces that were read of the buffer that fits.
template <class Fits>
std::set<size_t> pieces_read(const Replay& replay, const Fits& fits) {
    std::set<size_t> offsets;
    const auto buffer = std::ranges::find_if(replay.memory, fits);
    if (buffer == replay.memory.end()) return offsets;
    for (const ptx::History::Read& read : replay.history.global_reads) {
        const size_t offset = read.address - buffer->device_address();
        if (offset < buffer->size) offsets.insert(offset / piece_size * piece_size);
    }
    return offsets;
}

std::vector<U32> words_of(std::string_view bytes) {
    std::vector<U32> words((bytes.size() + 3) / 4);
    std::memcpy(words.data(), bytes.data(), bytes.size());
    return words;
}

std::string fill_line(std::string_view address, size_t offset, std::string_view bytes) {
    return fmt::format("    fill({} + {}, {}, {{{:#x}}});\n", address, offset, bytes.size(),
                       fmt::join(words_of(bytes), ", "));
}

std::string texture_call(const ptx::Texture& texture) {
    return fmt::format("texture(data, CU_AD_FORMAT_{}, {}, {}, {}, {}, {}, 0{}{}{})",
                       texture.channel_bits == 8 ? "UNSIGNED_INT8" : "FLOAT", texture.width,
                       texture.height, texture.pitch, int(texture.address_modes[0]),
                       texture.linear_filter,
                       texture.normalised_coordinates ? " | CU_TRSF_NORMALIZED_COORDINATES" : "",
                       texture.normalised_reads ? "" : " | CU_TRSF_READ_AS_INTEGER",
                       texture.srgb ? " | CU_TRSF_SRGB" : "");
}

}  // namespace

std::string textures_source(const ReproducedPixel& pixel) {
    std::string text;
    const auto add = [&]<class T>(const char* name, const std::vector<T>& values) {
        if (values.empty()) return;
        const std::string_view bytes(reinterpret_cast<const char*>(values.data()),
                                     std::span(values).size_bytes());
        text += fmt::format(
            "    alignas(16) static U32 {0}[{1}];\n"
            "    frame_data.mesh.textures.{0} = decltype(mesh_texture::View::{0})({0});\n",
            name, bytes.size() / 4);
        const auto is_it = [&](const ptx::Buffer& buffer) { return buffer.data == bytes.data(); };
        for (const size_t offset : pieces_read(pixel.replay, is_it)) {
            size_t index = offset / 4;
            text += "   ";
            for (const U32 word : words_of(bytes.substr(offset, piece_size)))
                text += fmt::format(" {}[{}] = {:#x};", name, index++, word);
            text += "\n";
        }
    };
    const MeshTextures& textures = pixel.job.model->mesh().textures;
    add("faces", textures.faces);
    add("samplers", textures.samplers);
    add("texels", textures.texels);
    add("levels", textures.levels);
    return text;
}

std::string set_values_source(const ReproducedPixel& pixel) {
    if (!pixel.job.values) return "";
    std::string text = "    CUdeviceptr data;\n";
    for (const BoundValue& bound : bind_values(pixel.job)->values) {
        const std::string symbol = symbol_of(*pixel.replay.build->untouched, bound.variable);
        if (symbol.empty()) continue;
        const std::string variable = fmt::format("variable(module, \"{}\")", symbol);
        if (!bound.is_indirect) {
            text += fill_line(variable, bound.offset, bound.bytes);
            continue;
        }
        text += fmt::format("    data = zeros({});\n", bound.bytes.size());
        const auto is_it = [&](const ptx::Buffer& buffer) {
            return buffer.name == bound.given->name;
        };
        for (const size_t offset : pieces_read(pixel.replay, is_it))
            text +=
                fill_line("data", offset, std::string_view(bound.bytes).substr(offset, piece_size));
        text += fmt::format("    fill({} + {}, {});\n", variable, bound.offset,
                            bound.texture ? texture_call(*bound.texture) : "data");
    }
    return text;
}

}  // namespace nancast
