#include "viewer/statistics.h"

#include <algorithm>
#include <cmath>

namespace nancast::viewer {
namespace {

constexpr double milliseconds_before_reading = 80;

template <class Visit>
void for_each_finite(const Pixel& pixel, Channel channel, const Visit& visit) {
    const float values[] = {pixel.color.x, pixel.color.y, pixel.color.z};
    for (int i = 0; i < 3; ++i) {
        // An alpha's layer is grey.
        const bool is_shown = channel == Channel::all || i == (int(channel) - 1) % 3;
        if (is_shown && std::isfinite(values[i])) visit(values[i]);
    }
}

float size_of(const Pixel& pixel, Channel channel) {
    float size = 0;
    for_each_finite(pixel, channel, [&](float value) { size = std::max(size, std::abs(value)); });
    return size;
}

float largest_usual(const Image<Pixel>& image, Channel channel) {
    std::vector<float> sizes;
    for (const Pixel& pixel : image.pixels) {
        if (const float size = size_of(pixel, channel); size > 0) sizes.push_back(size);
    }
    if (sizes.empty()) return 0;
    const auto rank = sizes.begin() + ptrdiff_t(Statistics::usual_share * double(sizes.size() - 1));
    std::ranges::nth_element(sizes, rank);
    return *rank;
}

}  // namespace

Statistics Statistics::of(const Image<Pixel>& image, Channel channel, float outlier_factor) {
    constexpr float most = std::numeric_limits<float>::max();
    Statistics found;
    found.outlier_above = outlier_factor * largest_usual(image, channel);
    found.least = found.low = most;
    found.greatest = found.high = -most;
    std::vector<U32> negatives, outliers;
    uint64_t count = 0;
    for (U32 i = 0; i < image.pixels.size(); ++i) {
        const bool is_outlier = size_of(image.pixels[i], channel) > found.outlier_above;
        if (is_outlier) outliers.push_back(i);
        for_each_finite(image.pixels[i], channel, [&](float value) {
            ++count;
            found.mean += value;
            found.least = std::min(found.least, value);
            found.greatest = std::max(found.greatest, value);
            if (value < 0 && (negatives.empty() || negatives.back() != i)) negatives.push_back(i);
            if (is_outlier) return;
            found.low = std::min(found.low, value);
            found.high = std::max(found.high, value);
        });
    }
    if (count == 0) return {};
    found.is_empty = false;
    found.mean /= double(count);
    if (found.high <= found.low) {
        found.low = std::min(found.least, 0.0F);
        found.high = found.high > found.low ? found.high : found.low < 0 ? 0 : 1;
    }
    const double bins_in_a_unit = bin_count / (double{found.high} - found.low);
    for (const Pixel& pixel : image.pixels) {
        for_each_finite(pixel, channel, [&](double value) {
            ++found.bins[size_t(
                std::clamp((value - found.low) * bins_in_a_unit, 0.0, bin_count - 1.0))];
        });
    }
    found.negatives = negatives.size();
    found.outliers = outliers.size();
    found.negative_spots = find_spots(negatives, image.size);
    found.outlier_spots = find_spots(outliers, image.size);
    return found;
}

bool Statistician::update(const Pictures& pictures, bool is_wanted, Channel channel,
                          float outlier_factor) {
    const bool has_news = worker_.collect();
    const Question question{{pictures[0].version, pictures[1].version}, channel, outlier_factor};
    if (question != wanted_) standing_.lap();
    wanted_ = question;
    is_due_ = is_wanted && !is_current() && pictures[0].finished();
    if (!is_due_ || worker_.busy() || standing_.milliseconds() < milliseconds_before_reading)
        return has_news;

    const auto images = std::make_shared<std::array<Image<Pixel>, side_count>>();
    for (size_t side = 0; side < side_count; ++side) {
        const Size size = pictures[side].size();
        if (pictures[side].finished())
            (*images)[side] =
                pictures[side].layer_of(channel).pixels.read({0, 0, size.width, size.height});
    }
    worker_.start(
        [this, question, images](const auto&) -> Worker::Finish {
            const auto of = [&](size_t side) {
                return Statistics::of((*images)[side], question.channel, question.outlier_factor);
            };
            return [this, question, found = std::array{of(0), of(1)}] {
                statistics_ = found;
                known_ = question;
            };
        },
        [this, question](const Error&) {
            statistics_ = {};
            known_ = question;
        });
    return has_news;
}

}  // namespace nancast::viewer
