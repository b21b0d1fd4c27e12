// The colours of faces and vertices, for the readers of all formats.
#include <array>
#include <cmath>

#include "base/parallel.h"
#include "raycast/scene/formats/draft.h"

namespace nancast {
namespace {

bool is_byte_value(float value) {
    return value >= 0 && value <= 255 && value == static_cast<float>(static_cast<int>(value));
}

void fill_face_colors(Mesh& mesh, size_t end, Vec3 color, Place place) {
    const size_t first = mesh.face_colors.size();
    if (end <= first) return;
    mesh.face_color_places.append(place.with_item(first), static_cast<U32>(end - first));
    mesh.face_colors.resize(end, color);
}

}  // namespace

float decode_srgb(float value) {
    return value <= 0.04045F ? value / 12.92F : std::pow((value + 0.055F) / 1.055F, 2.4F);
}

void pad_face_colors(Mesh& mesh, size_t end) {
    fill_face_colors(mesh, end, plain_color, {});
}

void color_faces(Mesh& mesh, size_t first, size_t end, Vec3 color, Place place) {
    if (first == end) return;
    pad_face_colors(mesh, first);
    fill_face_colors(mesh, end, color, place);
}

float guess_full_scale(const std::vector<Vec3>& colors) {
    float scale = 1;
    for (const Vec3& color : colors) {
        for (const float value : {color.x, color.y, color.z}) {
            if (!std::isfinite(value)) continue;
            if (!is_byte_value(value)) return 1;
            if (value > 1) scale = 255;
        }
    }
    return scale;
}

void linearize_colors(std::vector<Vec3>& colors, float full_scale) {
    std::array<float, 256> of_byte{};
    for (size_t i = 0; i < of_byte.size(); ++i) {
        of_byte[i] = decode_srgb(static_cast<float>(i) / full_scale);
    }
    const auto decode = [&](float value) {
        return is_byte_value(value) ? of_byte[static_cast<size_t>(value)]
                                    : decode_srgb(value / full_scale);
    };
    parallel_ranges(colors.size(), 1 << 14, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
            colors[i] = {decode(colors[i].x), decode(colors[i].y), decode(colors[i].z)};
        }
    });
}

}  // namespace nancast
