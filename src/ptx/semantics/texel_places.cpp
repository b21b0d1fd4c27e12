// From coordinates to texels and their weights.
#include <algorithm>

#include "base/text.h"
#include "ptx/semantics/numbers.h"
#include "ptx/semantics/texels.h"

namespace nancast::ptx {
namespace {

using Mode = Texture::AddressMode;

constexpr int64_t in_border = -1;

std::optional<uint8_t> position_in(std::initializer_list<std::string_view> words,
                                   std::string_view word) {
    const auto* const found = std::ranges::find(words, word);
    if (found == words.end()) return std::nullopt;
    return static_cast<uint8_t>(found - words.begin());
}

int64_t within(int64_t index, int64_t size, Mode mode) {
    if (index >= 0 && index < size) return index;
    if (mode == Mode::border) return in_border;
    if (mode == Mode::clamp) return index < 0 ? 0 : size - 1;
    const int64_t period = mode == Mode::wrap ? size : 2 * size;
    const int64_t phase = (index % period + period) % period;
    return phase < size ? phase : period - 1 - phase;
}

enum class Filter { point, linear, gather };

/// The two texels along one axis that a coordinate lies between.
struct Span {
    std::array<int64_t, 2> texels{};
    uint32_t fraction = 0;  ///< The second one's weight, in 256ths.
};

/// Gives a normalised coordinate in texels. The GPU keeps 21 bits of its fraction. Past 8,192
/// texels that would be less than a filter needs, so more are assumed.
double in_texels(double coordinate, uint32_t size) {
    const auto unit = static_cast<double>(256 * std::bit_ceil(std::max<uint64_t>(size, 8192)));
    return std::floor(coordinate * unit) / unit * size;
}

Span span_of(double coordinate, uint32_t size, Mode mode, bool is_normalised, Filter filter) {
    // Past this a float is an even number, so it wraps and mirrors as this does.
    constexpr double far = 0x1p24;
    if (!is_normalised && mode != Mode::border) mode = Mode::clamp;
    double x = std::isnan(coordinate) ? 0 : std::clamp(coordinate, -far, far);
    if (is_normalised) x = in_texels(x, size);
    auto fixed = static_cast<int64_t>(filter != Filter::point ? std::floor(x * 256 + 0.5) - 128
                                                              : std::floor(x) * 256);
    if (mode == Mode::clamp && filter != Filter::gather)
        fixed = std::clamp<int64_t>(fixed, 0, (size - int64_t{1}) * 256);
    return {{within(fixed >> 8, size, mode), within((fixed >> 8) + 1, size, mode)},
            static_cast<uint32_t>(fixed & 255)};
}

/// A direction's face, and its normalised coordinates there.
struct CubePoint {
    uint32_t face;
    double s, t;
};

CubePoint cube_point(float x, float y, float z) {
    // The GPU takes the middle of the last finite axis's face for an Inf, and 0 for a NaN.
    if (std::isinf(x) || std::isinf(y) || std::isinf(z))
        return {std::isfinite(z) ? 4U : std::isfinite(y) ? 2U : 0U, 0.5, 0.5};
    for (float* part : {&x, &y, &z}) {
        if (std::isnan(*part)) *part = 0;
    }
    const auto on_face = [](uint32_t axis, float major, float s, float t) {
        static const Opcode reciprocal("rcp.approx.ftz.f32");
        const auto scale = from_bits<float>(
            evaluate(reciprocal, {bits_of(std::abs(major))}).value_or(Results()).first);
        return CubePoint{2 * axis + (major < 0), (double{s * scale} + 1) / 2,
                         (double{t * scale} + 1) / 2};
    };
    if (std::abs(z) >= std::abs(x) && std::abs(z) >= std::abs(y))
        return on_face(2, z, z < 0 ? -x : x, -y);
    if (std::abs(y) >= std::abs(x)) return on_face(1, y, x, y < 0 ? -z : z);
    return on_face(0, x, x < 0 ? z : -z, -y);
}

uint64_t row_address(const Texture& texture, int64_t y, int64_t slice) {
    return texture.address + static_cast<uint64_t>(slice * texture.height + y) * texture.pitch;
}

std::array<Span, 3> spans_of(const Texture& texture, TextureForm form, const Quad& coordinates) {
    const uint32_t sizes[] = {texture.width, texture.height, texture.depth};
    const std::span<const uint32_t> place = std::span(coordinates).subspan(form.is_layered);
    const auto real = [&](size_t axis) { return flushed(from_bits<float>(place[axis])); };
    const Filter filter = form.gathers            ? Filter::gather
                          : texture.linear_filter ? Filter::linear
                                                  : Filter::point;
    const uint32_t faces = form.is_cube ? 6 : 1;
    const uint32_t last_layer = std::max(texture.depth / faces, 1U) - 1;
    std::array<Span, 3> spans;
    if (form.is_layered) spans[2].texels[0] = int64_t{faces} * std::min(coordinates[0], last_layer);
    if (form.is_cube) {
        const auto mode = [&](size_t axis) {
            return texture.address_modes[axis] == Mode::border || filter == Filter::point
                       ? texture.address_modes[axis]
                       : Mode::clamp;
        };
        const CubePoint point = cube_point(real(0), real(1), real(2));
        spans[0] = span_of(point.s, texture.width, mode(0), true, filter);
        spans[1] = span_of(point.t, texture.height, mode(1), true, filter);
        spans[2].texels[0] += point.face;
        return spans;
    }
    // A row is sampled as an image of one row, at its top edge.
    if (form.dimensions == 1 && !form.has_integer_coordinates)
        spans[1] = span_of(0, 1, texture.address_modes[1], texture.normalised_coordinates, filter);
    for (size_t axis = 0; axis < form.dimensions; ++axis) {
        if (form.has_integer_coordinates) {
            spans[axis].texels[0] =
                within(from_bits<int32_t>(place[axis]), sizes[axis], Mode::border);
        } else {
            spans[axis] = span_of(real(axis), sizes[axis], texture.address_modes[axis],
                                  texture.normalised_coordinates, filter);
        }
    }
    return spans;
}

}  // namespace

std::optional<TextureForm> texture_form(const Opcode& opcode) {
    TextureForm form;
    form.has_integer_coordinates = opcode.source_type != Type::f32;
    form.gathers = opcode.op == Op::tld4;
    const std::vector<std::string_view> words = split(opcode.text, '.');
    for (const std::string_view word : std::span(words).subspan(1)) {
        if (const auto shape = position_in({"1d", "2d", "3d", "a1d", "a2d"}, word)) {
            form.dimensions = static_cast<uint8_t>(*shape % 3 + 1);
            form.is_layered = *shape >= 3;
        } else if (word == "cube" || word == "acube") {
            form.dimensions = 2;
            form.is_cube = true;
            form.is_layered = word == "acube";
        } else if (const auto channel = position_in({"r", "g", "b", "a"}, word)) {
            form.component = *channel;
        } else if (const auto axis = position_in({"width", "height", "depth"}, word)) {
            form.component = *axis;
        } else if (const auto boundary = position_in({"trap", "clamp", "zero"}, word)) {
            form.boundary = static_cast<TextureForm::Boundary>(*boundary);
        } else if (type_named(word) == Type::none &&
                   !position_in(
                       {"v2", "v4", "base", "level", "grad", "ca", "cg", "cs", "cv", "wb", "wt"},
                       word)) {
            return std::nullopt;
        }
    }
    return form;
}

Footprint footprint_of(const Texture& texture, TextureForm form, const Quad& coordinates) {
    const std::array<Span, 3> spans = spans_of(texture, form, coordinates);
    Footprint footprint;
    const auto add = [&](uint32_t corner, uint32_t weight) {
        const int64_t x = spans[0].texels[corner & 1], y = spans[1].texels[corner >> 1 & 1],
                      z = spans[2].texels[corner >> 2];
        const bool is_inside = x != in_border && y != in_border && z != in_border;
        footprint.taps[footprint.count++] = {
            is_inside ? row_address(texture, y, z) + static_cast<uint64_t>(x) * texture.texel_size()
                      : 0,
            weight};
    };
    if (form.gathers) {
        for (const uint32_t corner : {2U, 3U, 1U, 0U}) add(corner, 0);
        return footprint;
    }
    const auto share = [&](uint32_t whole, size_t axis, uint32_t bias) {
        return (whole * spans[axis].fraction + bias) >> 8;
    };
    // The weight is split along z, then x, then y. A tie goes to the corners on the diagonal.
    std::array<uint32_t, 8> weights{};
    for (const uint32_t z : {0U, 4U}) {
        const uint32_t slice = z == 0 ? 256 - spans[2].fraction : spans[2].fraction;
        const uint32_t right = share(slice, 0, 128), left = slice - right;
        weights[z + 2] = share(left, 1, 127);
        weights[z + 3] = share(right, 1, 128);
        weights[z] = left - weights[z + 2];
        weights[z + 1] = right - weights[z + 3];
    }
    uint32_t blended_axes = 0;
    for (uint32_t axis = 0; axis < 3; ++axis)
        blended_axes |= uint32_t{spans[axis].fraction != 0} << axis;
    for (uint32_t corner = 0; corner < 8; ++corner) {
        // A weight that only rounds to 0 still lets a NaN or an Inf through.
        if ((corner & ~blended_axes) == 0) add(corner, weights[corner]);
        if (corner == 3) footprint.in_first_slice = footprint.count;
    }
    return footprint;
}

uint64_t surface_address(const Texture& surface, TextureForm form, const Quad& coordinates,
                         uint32_t size) {
    std::array<int64_t, 3> place{};
    for (size_t axis = 0; axis < form.dimensions; ++axis)
        place[axis] = from_bits<int32_t>(coordinates[form.is_layered + axis]);
    if (form.is_layered) place[2] = coordinates[0];
    const int64_t row_size = int64_t{surface.width} * surface.texel_size();
    const int64_t lasts[] = {(row_size / size - 1) * size, int64_t{surface.height} - 1,
                             int64_t{surface.depth} - 1};
    for (size_t axis = 0; axis < 3; ++axis) {
        if (place[axis] >= 0 && place[axis] <= lasts[axis]) continue;
        if (form.boundary != TextureForm::Boundary::clamp || lasts[axis] < 0) return 0;
        place[axis] = place[axis] < 0 ? 0 : lasts[axis];
    }
    return row_address(surface, place[1], place[2]) + static_cast<uint64_t>(place[0]);
}

}  // namespace nancast::ptx
