#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace nancast {

struct Size {
    int width = 0;
    int height = 0;

    size_t area() const { return static_cast<size_t>(width) * static_cast<size_t>(height); }
    bool operator==(const Size&) const = default;
};

struct Rgb8 {
    uint8_t r, g, b;
    bool operator==(const Rgb8&) const = default;
};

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

}  // namespace nancast
