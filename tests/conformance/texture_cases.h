// Textures and surfaces of every shape, format and mode, each read at many places.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "ptx/texture.h"

namespace nancast::test {

constexpr uint32_t texture_samples = 4096;

struct TextureCase {
    bool is_surface() const { return instruction.starts_with("suld"); }

    /// `probe(handle, coordinates, results)`, for `texture_samples` threads with four words of
    /// each.
    std::string ptx() const;
    /// Rows lie with no gap between them.
    std::vector<std::byte> texels() const;
    std::vector<uint32_t> coordinates() const;

    std::string name;
    std::string instruction;     ///< "tex.2d.v4.f32.f32"
    std::string geometry;        ///< "2d"
    ptx::Texture texture;        ///< Without its handle and its address.
    bool shows_weights = false;  ///< Each channel is 0 in all but one of four neighbouring texels.
};

std::vector<TextureCase> texture_cases();

/// Fails in a build without CUDA.
std::vector<uint32_t> sample_on_gpu(const TextureCase& sampled);

}  // namespace nancast::test
