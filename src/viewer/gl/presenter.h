#pragma once

#include <cmath>
#include <limits>
#include <map>
#include <string>

#include "raycast/picture.h"
#include "viewer/gl/pixel_buffer.h"

namespace nancast::viewer {

/// The colours of the difference view, beside those of NaN and Inf.
constexpr Rgb8 coverage_color{255, 64, 48};
constexpr Rgb8 value_color{255, 214, 64};
constexpr Rgb8 last_bits_color{52, 92, 170};

constexpr Rgb8 negative_color{72, 120, 255};
constexpr Rgb8 outlier_color{96, 255, 32};

/// From this bit on, a pixel's flags hold a hash of its alpha, for the difference view.
constexpr int alpha_shift = 8;

/// A picture as OpenGL holds it.
struct Layer {
    PixelBuffer pixels;
    PixelBuffer preview;  ///< Coarse; stands in for the unfinished rows.
    int rows = 0;         ///< How many are finished.

    Size size() const { return pixels.size(); }
    bool finished() const { return rows == size().height; }
};

/// How two pictures are shown. `single` is one at a time, and `beside` is two of those.
enum class Blend { single, split, difference, beside };

enum class Channel { all, red, green, blue, alpha };

/// How values become colours.
struct Tone {
    Channel channel = Channel::all;
    float low = 0;   ///< The value that is black.
    float gain = 1;  ///< For what lies above it.
    bool encodes_srgb = true;
    bool marks_nan = true;  ///< And Inf.
    bool marks_negative = false;
    float outlier_above = std::numeric_limits<float>::infinity();  ///< Side A's serves a split.
};

struct Presentation {
    const Layer* a = nullptr;
    const Layer* b = nullptr;  ///< Of the same size; unused in `single`.
    const Texture* overlay = nullptr;
    Blend blend = Blend::single;
    Tone tone;
    Region place{};   ///< In the framebuffer, from its top left.
    Region room{};    ///< Nothing is drawn outside it.
    float split = 0;  ///< The share of the width that is A's.

    bool finished() const { return a->finished() && (blend == Blend::single || b->finished()); }

    /// The framebuffer's x where B starts.
    int split_x() const { return place.x + int(std::lround(split * float(place.width))); }
};

/// Runs the GLSL of shaders/. Its programs last as long as the OpenGL context.
class Presenter {
public:
    Presenter();

    void clear(Size framebuffer, Rgb8 color);
    void draw(Size framebuffer, const Presentation& presentation);

    /// What `draw` would show with one screen pixel for each of the picture's.
    Image<Rgb8> capture(Presentation presentation);

private:
    GLuint program_for(const Presentation& presentation);

    GLuint vertex_array_ = 0;
    std::map<std::string, unsigned> programs_;  ///< By their defines.
    Texture srgb_steps_{{GL_RG32F, 2 * sizeof(float)}};
    Texture linear_steps_{{GL_RG32F, 2 * sizeof(float)}};
};

}  // namespace nancast::viewer
