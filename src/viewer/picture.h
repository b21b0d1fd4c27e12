#pragma once

#include <array>
#include <functional>

#include "raycast/subject.h"
#include "viewer/gl/presenter.h"
#include "viewer/scene/shot.h"
#include "viewer/spots.h"

namespace nancast::viewer {

/// A pixel's channels, in the type that they have where they come from.
using PixelValues = std::vector<Number>;

/// A picture that was not rendered here: a file, or a program's buffer.
struct Still {
    Size size;
    std::function<PixelValues(PixelPosition)> values_at;
    std::string label;
    bool is_linear_light = false;  ///< So it is shown as sRGB.

    Image<Pixel> colors{};
    Image<Pixel> alpha{};  ///< Grey; empty without a fourth channel.

    /// Fills those two, with their flags. It is slow, so not for the UI thread.
    void read_values();
};

/// One side of a comparison: what is on screen, finished or not.
class Picture {
public:
    /// False until there is anything to show.
    explicit operator bool() const { return version != 0; }
    bool finished() const { return version != 0 && layer.finished(); }
    Size size() const { return layer.size(); }

    void show(const Still& still);
    void clear();

    /// The last that can be shown alone; `all` for a grey picture.
    Channel last_channel() const { return channels_ > 1 ? Channel(channels_) : Channel::all; }
    const Layer& layer_of(Channel channel) const {
        return channel == Channel::alpha && channels_ == 4 ? alpha_ : layer;
    }

    /// `shown` is what the layer has there.
    PixelValues values_of(PixelPosition at, const Pixel& shown) const {
        return values_at_ ? values_at_(at) : numbers_of(shown.color);
    }

    uint64_t version = 0;  ///< Changes with the pixels.
    Shot shot;             ///< Empty for a still.
    Layer layer;
    std::string label;
    bool is_linear_light = true;
    Counts counts;            ///< Estimated from the preview until `finished`.
    double milliseconds = 0;  ///< The kernels alone, once finished.
    std::vector<Spot> spots;  ///< Once finished. A zero-copy frame lists only the first ones.

private:
    Layer alpha_;
    size_t channels_ = 3;
    std::function<PixelValues(PixelPosition)> values_at_;
};

constexpr size_t side_count = 2;
using Pictures = std::array<Picture, side_count>;

/// For `Picture::version`.
uint64_t new_version();

}  // namespace nancast::viewer
