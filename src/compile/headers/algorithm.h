// These keep the standard's order of comparison, which decides what becomes of a NaN.
#pragma once

namespace std {

template <class T>
constexpr const T& min(const T& a, const T& b) {
    return b < a ? b : a;
}

template <class T>
constexpr const T& max(const T& a, const T& b) {
    return a < b ? b : a;
}

template <class T>
constexpr const T& clamp(const T& value, const T& low, const T& high) {
    return std::min(std::max(value, low), high);
}

template <class T>
constexpr void swap(T& a, T& b) {
    T first = a;
    a = b;
    b = first;
}

}  // namespace std
