#include "program/picture.h"

#include <cstring>

#include "base/demangle.h"
#include "base/error.h"
#include "base/text.h"

namespace nancast::program {

std::string TexelFormat::name() const {
    return fmt::format("{}x{}", name_of(type), channels);
}

TexelFormat parse_format(std::string_view text) {
    const std::vector<std::string_view> parts = split(text, 'x');
    const TexelFormat format{ptx::type_named(parts[0]),
                             parts.size() == 1 ? 1 : text_as<uint32_t>(parts[1]).value_or(0)};
    if (parts.size() > 2 || format.channels < 1 || format.channels > 4 ||
        !(ptx::is_real(format.type) || format.type == ptx::Type::u8))
        fail("'{}' is not f32, f64, f16, bf16 or u8, times 1 to 4, such as f32x3", text);
    return format;
}

Picture Picture::of_threads(std::shared_ptr<const CaptureSubject> subject) {
    const Capture& capture = *subject->capture;
    // A grid of one dimension gets a row for each block.
    const bool is_flat = capture.thread_count() == uint64_t{capture.grid.x} * capture.block.x;
    const uint64_t width = uint64_t{is_flat ? 1 : capture.grid.x} * capture.block.x;
    Picture picture;
    picture.size = {int(width), int(capture.thread_count() / width)};
    picture.subject = std::move(subject);
    return picture;
}

uint64_t Picture::offset_of(Point pixel) const {
    return first_byte + uint64_t(pixel.y) * row_stride + uint64_t(pixel.x) * texel_stride;
}

bool Picture::has_texel(Point pixel) const {
    return !is_grid() && offset_of(pixel) + format.size() <= memory->before.size;
}

std::vector<Number> Picture::channels(Point pixel) const {
    std::vector<Number> numbers(has_texel(pixel) ? format.channels : 0, {0, format.type});
    for (size_t i = 0; i < numbers.size(); ++i) {
        const size_t at = offset_of(pixel) + i * size_of(format.type);
        std::memcpy(&numbers[i].bits,
                    &subject->capture->view(is_before ? memory->before : memory->after)[at],
                    size_of(format.type));
    }
    return numbers;
}

Rgb texel_color(std::span<const Number> channels) {
    constexpr float grey = 0.25F;
    if (channels.empty()) return {grey, grey, grey};
    const auto channel = [&](size_t i) {
        if (channels.size() == 1) i = 0;
        const double scale = channels[0].type == ptx::Type::u8 ? 255 : 1;
        return i < channels.size() ? static_cast<float>(channels[i].value() / scale) : 0;
    };
    return {channel(0), channel(1), channel(2)};
}

std::optional<uint32_t> Picture::writer(Point pixel) const {
    const SavedCapture& capture = *subject->capture;
    const auto [grid, block] = std::pair(capture.grid, capture.block);
    if (is_grid()) {
        const auto x = uint32_t(pixel.x), y = uint32_t(pixel.y);
        if (uint32_t(size.width) == block.x && block.y == 1) return y * block.x + x;
        const uint32_t row = y % (grid.y * block.y), layer = y / (grid.y * block.y);
        return linear_index({x / block.x, row / block.y, layer / block.z}, grid) * volume(block) +
               linear_index({x % block.x, row % block.y, layer % block.z}, block);
    }
    const uint64_t offset = offset_of(pixel);
    if (memory->stamps_after.size == 0 || !has_texel(pixel)) return std::nullopt;
    std::optional<uint32_t> stamped;
    for (uint64_t byte = offset; !stamped && byte < offset + format.size(); byte += 4)
        stamped = capture.thread_with(capture.view<uint32_t>(memory->stamps_after)[byte / 4]);
    // Texels that share a word share its stamp.
    return stamped && texel_stride % 4 != 0 ? writer_by_steps(offset) : stamped;
}

Thread Picture::thread_at(Point pixel) const {
    if (pixel.x >= size.width || pixel.y >= size.height)
        fail("pixel {},{} lies outside {}", pixel.x, pixel.y, description());
    const std::optional<uint32_t> thread = writer(pixel);
    if (!thread)
        fail("no thread of this launch wrote pixel {},{} of {}", pixel.x, pixel.y, description());
    return subject->thread(*thread);
}

std::optional<uint32_t> Picture::writer_by_steps(uint64_t offset) const {
    const Capture& capture = *subject->capture;
    const ptx::ThreadId known = subject->thread(steps.thread).id;
    if (steps.x == 0) return std::nullopt;
    int64_t x = int64_t{known.block.x} * capture.block.x + known.thread.x;
    int64_t y = int64_t{known.block.y} * capture.block.y + known.thread.y;
    const auto from = steps.offset, to = static_cast<int64_t>(offset);
    const int64_t major = std::max(std::abs(steps.x), std::abs(steps.y));
    const bool rows_follow_y = std::abs(steps.y) == major;
    if (steps.y == 0) {
        x += (to - from) / steps.x;
    } else {
        const int64_t across = to % major - from % major,
                      down = (to / major - from / major) * major;
        x += (rows_follow_y ? across : down) / steps.x;
        y += (rows_follow_y ? down : across) / steps.y;
    }
    const ptx::Dim3 block{uint32_t(x / capture.block.x), uint32_t(y / capture.block.y),
                          known.block.z};
    if (x < 0 || y < 0 || block.x >= capture.grid.x || block.y >= capture.grid.y)
        return std::nullopt;
    const ptx::Dim3 inside{uint32_t(x % capture.block.x), uint32_t(y % capture.block.y),
                           known.thread.z};
    return linear_index(block, capture.grid) * volume(capture.block) +
           linear_index(inside, capture.block);
}

std::string Picture::description() const {
    const Capture& capture = *subject->capture;
    const std::string launch =
        fmt::format("launch {} ({})", capture.launch, plain_function_name(capture.kernel));
    if (is_grid()) return fmt::format("the {}x{} threads of {}", size.width, size.height, launch);
    const std::string shape =
        is_wrapped
            ? fmt::format("{} {} in rows of {}", with_commas(memory->before.size / texel_stride),
                          format.name(), size.width)
            : fmt::format("{}x{} {}", size.width, size.height, format.name());
    return fmt::format("{}, {}, as {} {} it", subject->name_of(*memory), shape, launch,
                       is_before ? "found" : "left");
}

}  // namespace nancast::program
