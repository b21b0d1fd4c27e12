#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <string>

namespace nancast {

/// A number from a file's bytes, at any alignment. The caller checks the bounds.
template <class T>
T load_number(const char* bytes, std::endian order = std::endian::little) {
    std::array<char, sizeof(T)> copy;
    std::memcpy(copy.data(), bytes, sizeof(T));
    if (order != std::endian::native) std::reverse(copy.begin(), copy.end());
    return std::bit_cast<T>(copy);
}

template <class T>
void append_number(std::string& bytes, T number, std::endian order = std::endian::little) {
    auto copy = std::bit_cast<std::array<char, sizeof(T)>>(number);
    if (order != std::endian::native) std::reverse(copy.begin(), copy.end());
    bytes.append(copy.data(), copy.size());
}

}  // namespace nancast
