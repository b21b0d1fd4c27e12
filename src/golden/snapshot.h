// A picture as a golden keeps it; docs/golden-tests.md gives the file format.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/error.h"
#include "raycast/picture.h"

namespace nancast {

/// The newest format of a golden that this release reads, and the one that it writes.
constexpr int golden_format = 1;

/// The numbers are part of the file format.
enum class PixelKind : uint8_t { miss = 0, hit = 1, nan = 2, inf = 3 };

struct Snapshot {
    Image<Rgb8> colors;
    Image<PixelKind> kinds;
    std::map<std::string, std::string> made_with;  ///< "options", "device", "toolchain".
};

Snapshot take_snapshot(const Image<Pixel>& pixels, const Look& look);

std::string encode_golden(const Snapshot& snapshot);

/// What `decode_golden` throws for a file of a later release, which must not be overwritten.
class NewerGolden : public Error {
    using Error::Error;
};

/// `name` is for messages.
Snapshot decode_golden(std::string_view bytes, std::string_view name);

}  // namespace nancast
