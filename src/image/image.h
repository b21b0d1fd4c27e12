#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <vector>

namespace nancast {

struct Size {
    int width = 0;
    int height = 0;

    size_t area() const { return static_cast<size_t>(width) * static_cast<size_t>(height); }
    bool operator==(const Size&) const = default;
};

/// A pixel's column, and its row from the top.
struct Point {
    int x = 0;
    int y = 0;

    bool operator==(const Point&) const = default;
};

/// A part of an image.
struct Rect {
    int x = 0;
    int y = 0;
    int width = 0;
    int height = 0;

    size_t area() const { return Size{width, height}.area(); }
};

struct Rgb8 {
    uint8_t r, g, b;
    bool operator==(const Rgb8&) const = default;
};

constexpr Rgb8 nan_color{255, 0, 255};
constexpr Rgb8 inf_color{0, 255, 255};

/// Rows from the top, with no padding.
template <class T>
struct Image {
    Size size;
    std::vector<T> pixels;

    Image() = default;
    explicit Image(Size extent, T fill = {}) : size(extent), pixels(extent.area(), fill) {}

    T& at(int x, int y) { return pixels[index(x, y)]; }
    const T& at(int x, int y) const { return pixels[index(x, y)]; }
    bool contains(int x, int y) const {
        return x >= 0 && y >= 0 && x < size.width && y < size.height;
    }
    size_t index(int x, int y) const {
        return static_cast<size_t>(y) * static_cast<size_t>(size.width) + static_cast<size_t>(x);
    }
};

/// A view of an image as plain 32-bit numbers, with each pixel's channels side by side.
struct Samples {
    Size size;
    size_t channels;
    bool are_integers;
    std::string_view bytes;

    /// `Pixel` is `int32_t`, `float`, or a struct of floats alone.
    template <class Pixel>
    Samples(const Image<Pixel>& image)
        : size(image.size),
          channels(sizeof(Pixel) / 4),
          are_integers(std::is_same_v<Pixel, int32_t>),
          bytes(reinterpret_cast<const char*>(image.pixels.data()), size.area() * sizeof(Pixel)) {
        static_assert(alignof(Pixel) == 4);
    }
};

}  // namespace nancast
