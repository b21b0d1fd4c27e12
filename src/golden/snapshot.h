// A picture as a golden keeps it; docs/golden-tests.md gives the file format.
#pragma once

#include <map>
#include <string>
#include <string_view>

#include "base/error.h"
#include "golden/values.h"
#include "raycast/picture.h"

namespace nancast {

/// The newest format of a golden that this release reads, and the one that it writes.
constexpr int golden_format = 2;

/// The numbers are part of the file format.
enum class PixelKind : uint8_t { miss = 0, hit = 1, nan = 2, inf = 3 };

/// All that a snapshot holds of one pixel.
struct Shot {
    PixelKind kind = PixelKind::miss;
    Rgb8 color{};
    PixelValues values{};
};

/// The largest difference in any channel, in levels.
int color_distance(Rgb8 a, Rgb8 b);

/// The same, with the values too. Like black and white, no two are more than 255 apart.
int shot_distance(const Shot& a, const Shot& b);

/// A golden that was made with the mesh's textures says so under this key.
constexpr const char* textures_key = "textures";

struct Snapshot {
    Image<Rgb8> colors;
    Image<PixelKind> kinds;
    std::map<std::string, std::string> made_with;  ///< "options", "device", "toolchain".
    ValuePlanes values{};                          ///< Format 1 has none.
    int format = golden_format;

    Shot at(size_t index) const;
};

Snapshot take_snapshot(const Frame& frame, const Look& look);

std::string encode_golden(const Snapshot& snapshot);

/// What `decode_golden` throws for a file of a later release, which must not be overwritten.
class NewerGolden : public Error {
    using Error::Error;
};

/// `name` is for messages.
Snapshot decode_golden(std::string_view bytes, std::string_view name);

}  // namespace nancast
