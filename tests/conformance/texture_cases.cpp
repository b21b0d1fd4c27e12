#include "texture_cases.h"

#include <fmt/core.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <random>

namespace nancast::test {
namespace {

using ptx::Texture;

struct TexelFormat {
    const char* name;
    Texture::Format format;
    uint8_t channels, bits;
    bool is_normalised = false, is_srgb = false;
};

constexpr TexelFormat float4_texels{"f32x4", Texture::Format::floating, 4, 32};
constexpr TexelFormat texel_formats[] = {
    float4_texels,
    {"f32", Texture::Format::floating, 1, 32},
    {"f16x2", Texture::Format::floating, 2, 16},
    {"unorm8x4", Texture::Format::unsigned_integer, 4, 8, true},
    {"srgb8x4", Texture::Format::unsigned_integer, 4, 8, true, true},
    {"srgb8x2", Texture::Format::unsigned_integer, 2, 8, true, true},
    {"snorm8x4", Texture::Format::signed_integer, 4, 8, true},
    {"unorm16x4", Texture::Format::unsigned_integer, 4, 16, true},
    {"snorm16x4", Texture::Format::signed_integer, 4, 16, true},
    {"u8x2", Texture::Format::unsigned_integer, 2, 8},
    {"s16", Texture::Format::signed_integer, 1, 16}};

bool reads_floats(const TexelFormat& format) {
    return format.is_normalised || format.format == Texture::Format::floating;
}

TextureCase texture_case(const std::string& geometry, const TexelFormat& format, bool blends,
                         Texture::AddressMode mode = Texture::AddressMode::clamp,
                         bool normalised = false) {
    constexpr const char* mode_names[] = {"wrap", "clamp", "mirror", "border"};
    const bool is_cube = geometry.ends_with("cube"), is_row = geometry.ends_with("1d");
    Texture texture{.width = is_row    ? 777U
                             : is_cube ? 5U
                                       : 23U,
                    .height = is_row    ? 1U
                              : is_cube ? 5U
                                        : 13U,
                    .depth = (is_cube ? 6U : 1U) * (geometry[0] == 'a' || geometry == "3d" ? 3 : 1),
                    .format = format.format,
                    .channels = format.channels,
                    .channel_bits = format.bits,
                    .address_modes = {mode, mode, mode},
                    .linear_filter = blends,
                    .normalised_coordinates = normalised,
                    .normalised_reads = format.is_normalised,
                    .srgb = format.is_srgb,
                    .border_colour = {0.3F, 0, 2, -0.75F}};
    texture.pitch = uint64_t{texture.width} * texture.texel_size();
    const char* type = reads_floats(format)                               ? "f32"
                       : format.format == Texture::Format::signed_integer ? "s32"
                                                                          : "u32";
    return {fmt::format("{} {} {} {}{}", geometry, format.name, blends ? "linear" : "point",
                        mode_names[static_cast<int>(mode)], normalised ? " normalised" : ""),
            fmt::format("tex.{}.v4.{}.f32", geometry, type), geometry, texture};
}

/// Most lie in or near the texture, and many exactly where a fraction's rounding is a tie.
float awkward_coordinate(std::mt19937& random, uint32_t size, bool is_normalised) {
    constexpr float specials[] = {NAN,     INFINITY, -INFINITY, 0,    -0.0F,
                                  -1e-40F, -1e-20F,  1,         1e4F, -3e9F};
    const auto kind = random() % 64;
    if (kind == 0) return specials[random() % std::size(specials)];
    const double unit = static_cast<double>(random()) / 0x1p32;
    double x = size * (kind < 16 ? unit * 5 - 2 : unit);
    if (kind % 4 == 1) x = std::round(x * 512) / 512;
    if (kind % 16 == 2) x = std::round(x * 2) / 2;
    return static_cast<float>(is_normalised ? x / size : x);
}

/// Floats are mostly of a moderate size, so that few blends are NaN.
uint32_t awkward_channel(std::mt19937& random, const Texture& texture) {
    const auto bits = static_cast<uint32_t>(random());
    if (texture.format != Texture::Format::floating || texture.channel_bits == 16) return bits;
    constexpr uint32_t specials[] = {0,          0x80000000, 0x1234,    0x7F800000,
                                     0xFF800000, 0x7FC12345, 0x7F7FFFFF};
    const auto kind = static_cast<uint32_t>(random() % 256);
    return kind < std::size(specials) ? specials[kind]
                                      : (bits & 0x807FFFFF) | (120 + kind % 12) << 23;
}

}  // namespace

std::vector<TextureCase> texture_cases() {
    using enum Texture::AddressMode;
    std::vector<TextureCase> cases;
    const auto add = [&](TextureCase added, const std::string& suffix) -> TextureCase& {
        added.name += " " + suffix;
        return cases.emplace_back(std::move(added));
    };
    for (const std::string geometry : {"1d", "2d", "3d", "a1d", "a2d", "cube", "acube"}) {
        for (const Texture::AddressMode mode : {wrap, clamp, mirror, border}) {
            if (geometry[0] == 'a' && mode != clamp) continue;
            for (const bool normalised : {false, true}) {
                cases.push_back(texture_case(geometry, float4_texels, false, mode, normalised));
                add(texture_case(geometry, float4_texels, true, mode, normalised), "weights")
                    .shows_weights = true;
            }
        }
    }
    for (const TexelFormat& format : texel_formats) {
        TextureCase& fetch = add(texture_case("1d", format, false), "fetch");
        fetch.texture.is_linear_memory = true;
        fetch.instruction.replace(fetch.instruction.size() - 3, 3, "s32");
        add(texture_case("2d", format, false, border), "values");
        add(texture_case("2d", format, false), "gather").instruction.replace(0, 3, "tld4.g");
        if (!reads_floats(format)) continue;
        for (const char* geometry : {"1d", "2d", "3d"})
            add(texture_case(geometry, format, true), "values");
        add(texture_case("2d", format, true, border), "values");
    }
    for (const char* geometry : {"1d", "2d", "3d", "a1d", "a2d"}) {
        for (const char* boundary : {"clamp", "zero"}) {
            add(texture_case(geometry, float4_texels, false), fmt::format("surface {}", boundary))
                .instruction = fmt::format("suld.b.{}.v4.b32.{}", geometry, boundary);
        }
    }
    return cases;
}

std::string TextureCase::ptx() const {
    const char* place = geometry == "1d"                        ? "x"
                        : geometry == "2d" || geometry == "a1d" ? "x, y"
                                                                : "x, y, z, w";
    return fmt::format(R"(.version 8.0
.target sm_75
.address_size 64
.visible .entry probe(.param .u64 handle, .param .u64 coordinates, .param .u64 results) {{
    .reg .b32 thread, x, y, z, w, r, g, b, a;
    .reg .b64 at, object;
    mov.u32 thread, %ctaid.x; mov.u32 x, %tid.x; mad.lo.u32 thread, thread, 128, x;
    ld.param.u64 at, [coordinates]; mad.wide.u32 at, thread, 16, at; ld.global.v4.b32 {{x, y, z, w}}, [at];
    ld.param.u64 object, [handle];
    {} {{r, g, b, a}}, [object, {{{}}}];
    ld.param.u64 at, [results]; mad.wide.u32 at, thread, 16, at; st.global.v4.b32 [at], {{r, g, b, a}};
}})",
                       instruction, place);
}

std::vector<std::byte> TextureCase::texels() const {
    std::mt19937 random(1);
    std::vector<std::byte> bytes(texture.pitch * texture.height * texture.depth);
    const size_t size = texture.channel_bits / 8;
    for (size_t i = 0; i < bytes.size() / size; ++i) {
        uint32_t bits = awkward_channel(random, texture);
        if (shows_weights) {
            const size_t x = i / 4 % texture.width, row = i / 4 / texture.width;
            const size_t y = row % texture.height, z = row / texture.height;
            bits = x % 2 + y % 2 * 2 != i % 4 ? 0
                                              : std::bit_cast<uint32_t>(z % 2 == 0 ? 1.0F : 512.0F);
        }
        std::memcpy(&bytes[i * size], &bits, size);
    }
    return bytes;
}

std::vector<uint32_t> TextureCase::coordinates() const {
    std::mt19937 random(2);
    const uint32_t sizes[] = {texture.width, texture.height, texture.depth, 1};
    const size_t first = geometry[0] == 'a';
    const bool is_cube = geometry.ends_with("cube");
    std::vector<uint32_t> words(size_t{4} * texture_samples);
    for (size_t i = 0; i < words.size(); ++i) {
        const size_t axis = i % 4 < first ? 2 : i % 4 - first;
        if (i % 4 < first || is_surface() || texture.is_linear_memory) {
            const auto index = static_cast<uint32_t>(random() % (sizes[axis] + 4)) - 2;
            words[i] = is_surface() && axis == 0 ? index * 16 : index;
        } else {
            words[i] = std::bit_cast<uint32_t>(
                is_cube ? awkward_coordinate(random, 2, false) - 1
                        : awkward_coordinate(random, sizes[axis], texture.normalised_coordinates));
        }
    }
    return words;
}

}  // namespace nancast::test
