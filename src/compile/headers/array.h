#pragma once

namespace std {

template <class T, size_t count>
struct array {
    using value_type = T;

    constexpr T& operator[](size_t index) { return elements[index]; }
    constexpr const T& operator[](size_t index) const { return elements[index]; }
    constexpr T* data() { return elements; }
    constexpr const T* data() const { return elements; }
    constexpr T* begin() { return elements; }
    constexpr const T* begin() const { return elements; }
    constexpr T* end() { return elements + count; }
    constexpr const T* end() const { return elements + count; }
    constexpr size_t size() const { return count; }

    constexpr void fill(const T& value) {
        for (T& element : elements) element = value;
    }

    T elements[count];
};

}  // namespace std
