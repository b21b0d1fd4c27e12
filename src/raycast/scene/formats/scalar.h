#pragma once

#include <array>
#include <cstdint>

#include "base/bytes.h"

namespace nancast {

/// The number types of binary mesh files.
enum class ScalarType : uint8_t { i8, u8, i16, u16, i32, u32, i64, u64, f32, f64 };

inline size_t size_of(ScalarType type) {
    constexpr std::array<uint8_t, 10> sizes{1, 1, 2, 2, 4, 4, 8, 8, 4, 8};
    return sizes[static_cast<size_t>(type)];
}

inline bool is_real(ScalarType type) {
    return type == ScalarType::f32 || type == ScalarType::f64;
}

/// Whether a number from a file is a whole one, from 0 and below `size`.
inline bool is_index(double number, uint64_t size) {
    return number >= 0 && number < double(size) && number == double(int64_t(number));
}

inline double load_scalar(const char* bytes, ScalarType type,
                          std::endian order = std::endian::little) {
    switch (type) {
        case ScalarType::i8:
            return load_number<int8_t>(bytes);
        case ScalarType::u8:
            return load_number<uint8_t>(bytes);
        case ScalarType::i16:
            return load_number<int16_t>(bytes, order);
        case ScalarType::u16:
            return load_number<uint16_t>(bytes, order);
        case ScalarType::i32:
            return load_number<int32_t>(bytes, order);
        case ScalarType::u32:
            return load_number<uint32_t>(bytes, order);
        case ScalarType::i64:
            return static_cast<double>(load_number<int64_t>(bytes, order));
        case ScalarType::u64:
            return static_cast<double>(load_number<uint64_t>(bytes, order));
        case ScalarType::f32:
            return load_number<float>(bytes, order);
        case ScalarType::f64:
            break;
    }
    return load_number<double>(bytes, order);
}

}  // namespace nancast
