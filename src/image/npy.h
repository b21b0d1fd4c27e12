#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "image/image.h"

namespace nancast {

/// A NumPy array that keeps every bit, of shape (H,W), or (H,W,C) for more than one channel.
std::string encode_npy(const Samples& samples);

/// The parts of a .npy file. The views point into the file's bytes.
struct NpyArray {
    std::string_view type;  ///< As NumPy spells it, such as "<f4"; "records" for a structured type.
    std::vector<uint64_t> shape;
    bool fortran_order;         ///< Whether the first axis varies fastest.
    std::string_view data;      ///< All that follows the header. The caller checks its length.
    std::string_view fields{};  ///< For records, the header's text from their list on.
};

/// `name` is for messages.
NpyArray parse_npy(std::string_view bytes, std::string_view name);

/// An array of plain numbers, little-endian, with the last axis varying fastest.
struct NpyNumbers {
    char kind;     ///< As NumPy has it: 'f', 'i', 'u', or 'b' for booleans.
    size_t width;  ///< Of one number, in bytes.
    std::vector<uint64_t> shape;
    std::string bytes;

    size_t count() const { return bytes.size() / width; }
    /// "float32"
    std::string type_name() const;
    float as_float(size_t index) const;
};

/// Fails on any other type, and unless the data is as long as the header says.
NpyNumbers numbers_of(const NpyArray& array, std::string_view name);

/// The `type_name` of each number in a record of that size, by its offset. Empty where the fields
/// don't add up to it, as those of an array of records within it don't.
std::map<size_t, std::string> fields_of(const NpyArray& array, size_t record_size);

}  // namespace nancast
