#pragma once

#include <cstdint>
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
    bool fortran_order;     ///< Whether the first axis varies fastest.
    std::string_view data;  ///< All that follows the header. The caller checks its length.
};

/// `name` is for messages.
NpyArray parse_npy(std::string_view bytes, std::string_view name);

}  // namespace nancast
