#include "viewer/images/image_session.h"

#include <cstring>
#include <utility>

#include "base/text.h"
#include "image/npy.h"

namespace nancast::viewer {
namespace {

Still still_of(const Path& file) {
    const std::string bytes = read_file(file);
    const auto label = [&](Size size, std::string_view type, size_t channels) {
        return fmt::format("{}, {}x{}, read as {}x{}", file.filename().string(), size.width,
                           size.height, type, channels);
    };
    if (!holds_floats(file)) {
        const auto image = std::make_shared<const Image<Rgba8>>(decode_rgba8(bytes, file.native()));
        const auto values_at = [image](PixelPosition at) {
            PixelValues values;
            for (const uint8_t byte : image->at(at.x, at.y))
                values.push_back({byte, ptx::Type::u8});
            return values;
        };
        return {image->size, values_at, label(image->size, "u8", 4)};
    }
    const auto image = std::make_shared<const FloatImage>(decode_floats(bytes, file));
    if (extension_of(file) == ".npy") {
        const auto array = std::make_shared<const NpyNumbers>(
            numbers_of(parse_npy(bytes, file.native()), file.native()));
        const ptx::Type type = ptx::type_named(fmt::format("{}{}",
                                                           array->kind == 'f'   ? 'f'
                                                           : array->kind == 'i' ? 's'
                                                                                : 'u',
                                                           8 * array->width));
        const auto values_at = [array, type, size = image->size,
                                channels = image->channels](PixelPosition at) {
            PixelValues values(channels, {0, type});
            const size_t first = (size_t(at.y) * size_t(size.width) + size_t(at.x)) * channels;
            for (size_t i = 0; i < channels; ++i)
                std::memcpy(&values[i].bits, &array->bytes[(first + i) * array->width],
                            array->width);
            return values;
        };
        return {image->size, values_at, label(image->size, name_of(type), image->channels),
                image->channels >= 3 && ptx::is_real(type)};
    }
    const auto values_at = [image](PixelPosition at) {
        PixelValues values;
        for (size_t i = 0; i < image->channels; ++i)
            values.push_back(Number::of(image->at(at.x, at.y)[i]));
        return values;
    };
    return {image->size, values_at, label(image->size, "f32", image->channels),
            image->channels >= 3};
}

}  // namespace

void ImageSession::check(const Path& file) {
    still_of(file);
}

ImageSession::ImageSession(const ViewerOptions& options) : Session(options), reader_(hooks()) {
    std::ranges::copy(options.images, files_.begin());
    controls.blend = Blend::beside;
}

std::string ImageSession::title() const {
    std::string title;
    for (const Path& file : files_) {
        if (!file.empty()) title += file.filename().string() + " - ";
    }
    return title + "nancast";
}

void ImageSession::open(size_t side, const Path& file) {
    if (!file.empty() && !is_image_file(file))
        fail("{} is no .exr, .hdr, .npy or .png", file.filename().string());
    files_[side] = file;
    must_read_ = true;
}

bool ImageSession::advance(double /*patience*/) {
    const bool has_news = reader_.collect();
    if (selection) selection->is_new = false;
    if (watch_.poll()) must_read_ = true;
    if (reader_.busy() || !std::exchange(must_read_, false)) return has_news;

    watch_.watch({files_.begin(), files_.end()}, FileWatch::now());
    reader_.start(
        [this, files = files_](const auto&) -> Worker::Finish {
            const auto stills = std::make_shared<std::array<std::optional<Still>, side_count>>();
            std::vector<std::string> errors;
            for (size_t side = 0; side < side_count; ++side) {
                try {
                    if (!files[side].empty())
                        (*stills)[side].emplace(still_of(files[side])).read_values();
                } catch (const Error& error) {
                    errors.emplace_back(error.what());
                }
            }
            return [this, files, stills, errors] {
                error_ = join(errors, "\n");
                for (size_t side = 0; side < side_count; ++side) {
                    if ((*stills)[side]) pictures_[side].show(*(*stills)[side]);
                    if (files[side].empty()) pictures_[side].clear();
                }
            };
        },
        [this](const Error& error) { error_ = error.what(); });
    return has_news;
}

}  // namespace nancast::viewer
