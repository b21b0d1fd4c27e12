#include "raycast/picture.h"

#include <array>
#include <bit>
#include <cmath>

#include "base/error.h"
#include "base/parallel.h"
#include "image/exr.h"
#include "image/npy.h"
#include "image/png.h"

namespace nancast {
namespace {

/// The sRGB curve as tables, which is exact and spares a `pow` for each channel.
class SrgbTable {
public:
    SrgbTable() {
        for (size_t byte = 0; byte < 255; ++byte) {
            const double shown = (double(byte) + 0.5) / 255;
            ends_[byte] =
                float(shown <= 0.04045 ? shown / 12.92 : std::pow((shown + 0.055) / 1.055, 2.4));
        }
        ends_[255] = 2;
        uint8_t byte = 0;
        for (size_t step = 0; step <= steps; ++step) {
            while (float(step) / steps >= ends_[byte]) ++byte;
            first_bytes_[step] = byte;
        }
    }

    /// A step is narrower than any byte's range, so it crosses one end at most.
    uint8_t operator()(float unit) const {
        const uint8_t byte = first_bytes_[static_cast<U32>(unit * steps)];
        return static_cast<uint8_t>(byte + (unit >= ends_[byte]));
    }

private:
    static constexpr size_t steps = 4096;
    std::array<float, 256> ends_{};
    std::array<uint8_t, steps + 1> first_bytes_{};
};

const SrgbTable srgb_table;

float clamped_to_unit(float value) {
    return value > 0 ? std::min(value, 1.0F) : 0;
}

uint8_t plain_byte(float value) {
    return static_cast<uint8_t>(std::lrint(clamped_to_unit(value) * 255));
}

template <class From, class Convert>
auto converted(const Image<From>& from, Convert convert) {
    Image<decltype(convert(From{}))> to(from.size);
    parallel_ranges(from.pixels.size(), 32768, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) to.pixels[i] = convert(from.pixels[i]);
    });
    return to;
}

}  // namespace

uint8_t srgb_byte(float linear) {
    return srgb_table(clamped_to_unit(linear));
}

Rgb8 display_color(const Pixel& pixel, const Look& look) {
    if (look.highlight && look.show != Show::origin) {
        if ((pixel.flags & flag::nan) != 0) return nan_color;
        if ((pixel.flags & flag::inf) != 0) return inf_color;
    }
    if (look.show != Show::shaded)
        return {plain_byte(pixel.color.x), plain_byte(pixel.color.y), plain_byte(pixel.color.z)};
    const Vec3 exposed = pixel.color * look.exposure;
    return {srgb_byte(exposed.x), srgb_byte(exposed.y), srgb_byte(exposed.z)};
}

Image<Rgb8> display_image(const Image<Pixel>& pixels, const Look& look) {
    return converted(pixels, [&](const Pixel& pixel) { return display_color(pixel, look); });
}

Vec3 problem_color(ProblemKind kind) {
    constexpr Vec3 colors[problem_kind_count] = {
        {1, 1, 1},      {1, 0.15, 0.1}, {1, 0.55, 0.1},  {0.75, 0.35, 0.05}, {0.6, 0.35, 0.95},
        {1, 0.65, 0.7}, {0.2, 0.45, 1}, {0.2, 0.8, 0.3}, {0.95, 0.85, 0.2}};
    return colors[static_cast<size_t>(kind)];
}

void paint_problems(const Model& model, Frame& frame) {
    const std::vector<ProblemMask>& problems = model.inspection().face_problems;
    for (size_t i = 0; i < frame.pixels.pixels.size(); ++i) {
        const int face = frame.hits.pixels[i].triangle;
        const ProblemMask mask = face == no_triangle ? 0 : problems[static_cast<size_t>(face)];
        if (mask != 0)
            frame.pixels.pixels[i].color = problem_color(ProblemKind(std::countr_zero(mask)));
    }
}

void require_frame_file(const Path& path) {
    const std::string extension = extension_of(path);
    if (extension != ".png" && extension != ".exr" && extension != ".npy") {
        fail("{}: an output's name must end in .png, .exr or .npy", path.string());
    }
    require_writable(path);
}

void save_frame(const Path& path, const Frame& frame, const Look& look) {
    require_frame_file(path);
    const std::string extension = extension_of(path);
    const auto save_raw = [&](const auto& image) {
        write_file(path, extension == ".exr" ? encode_exr(image) : encode_npy(image));
    };
    if (extension == ".png") {
        write_file(path, encode_png(display_image(frame.pixels, look)));
    } else if (look.show == Show::depth) {
        save_raw(converted(frame.hits, [](PixelHit hit) { return hit.t; }));
    } else if (look.show == Show::triangle) {
        save_raw(converted(frame.hits, [](PixelHit hit) { return hit.triangle; }));
    } else {
        save_raw(converted(frame.pixels, [](const Pixel& pixel) { return pixel.color; }));
    }
}

}  // namespace nancast
