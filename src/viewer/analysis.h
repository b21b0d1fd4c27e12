// What the debugger finds in a picture, and in one pixel of it.
#pragma once

#include <map>

#include "diagnose/explain.h"
#include "image/decode.h"
#include "raycast/subject.h"
#include "viewer/scene/shot.h"
#include "viewer/spots.h"

namespace nancast::viewer {

constexpr Rgba8 hidden_mark{255, 152, 32, 255};

inline Rgba8 mark_of(Rgb8 color) {
    return {color.r, color.g, color.b, 255};
}

/// One pixel or thread, explained.
struct Inspected {
    Shot shot;  ///< Empty for a program's.
    PixelPosition pixel{};
    Explanation explanation{};
    std::string error{};
    std::map<std::string, std::vector<std::string>> sources{};  ///< The lines of each file named.

    void add_sources(const Source& source);

    /// The triangle of the first finding that has one, or else the one that the ray hit.
    int triangle() const;
    PixelFacts facts() const;
};

/// What watching a whole picture has shown.
struct Analysis {
    Shot shot;  ///< Empty for a program's.
    Diagnosis diagnosis;
    std::vector<std::string> kernel_notes;  ///< Which switches leave the code as it was.
    std::string error;
    Counts counts;
    std::vector<Spot> spots;         ///< Of NaN and Inf.
    std::vector<Spot> hidden_spots;  ///< Of those, and of hidden and unwritten values.
    /// Drawn over the picture where they are opaque: origins, errors or hidden pixels. May be
    /// empty.
    Image<Rgba8> marks;
};

/// What to tell the user who has saved one.
std::string reproducer_notice(const Path& file, const std::vector<std::string>& notes);

}  // namespace nancast::viewer
