// Which of a launch's buffers is a picture, worked out from the launch's own stores.
#pragma once

#include "program/subject.h"

namespace nancast::program {

struct TexelFormat {
    ptx::Type type = ptx::Type::f32;  ///< f32, f64, f16, bf16 or u8.
    uint32_t channels = 3;

    uint32_t size() const { return channels * size_of(type); }
    std::string name() const;  ///< "f32x3"
};

TexelFormat parse_format(std::string_view text);

/// What the user said of the picture. The rest is worked out.
struct PictureRequest {
    std::string kernel{};    ///< Its plain name; empty for any.
    std::string argument{};  ///< A parameter's name, or its number from 0; empty for any.
    std::optional<TexelFormat> format{};
    std::optional<Size> size{};
};

struct Rgb {
    float r = 0, g = 0, b = 0;
};

/// Bytes are scaled to 0..1, one channel is grey, and none is dark grey.
Rgb texel_color(std::span<const Number> channels);

/// Rows lie in the order of the memory. With no buffer, it is the launch's grid of threads.
class Picture {
public:
    /// Gives nothing if the launch writes no picture. Fails if the request doesn't fit its buffer.
    static std::optional<Picture> find(const std::shared_ptr<const CaptureSubject>& subject,
                                       const PictureRequest& request);
    /// Any of a launch's buffers. One that is no picture is cut into rows, and is taken for bytes
    /// unless it is declared to hold reals, or the launch is seen to load or store them there.
    static Picture of_buffer(std::shared_ptr<const CaptureSubject> subject,
                             const CapturedMemory& memory);
    static Picture of_threads(std::shared_ptr<const CaptureSubject> subject);

    Rgb color(Point pixel) const { return texel_color(channels(pixel)); }
    /// None past the buffer's end.
    std::vector<Number> channels(Point pixel) const;
    /// The number of the launch's thread that wrote the pixel, if one did.
    std::optional<uint32_t> writer(Point pixel) const;
    /// That thread. Fails if there is none.
    Thread thread_at(Point pixel) const;

    bool is_grid() const { return memory == nullptr; }
    /// "fb, 160x100 f32x3, as launch 2 (render) left it"
    std::string description() const;

    std::shared_ptr<const CaptureSubject> subject;
    const CapturedMemory* memory = nullptr;
    bool is_before = false;   ///< It shows the memory as the launch found it.
    bool is_wrapped = false;  ///< It is a plain array, and its rows mean nothing.
    TexelFormat format;
    Size size;
    uint64_t first_byte = 0, texel_stride = 0, row_stride = 0;  ///< In bytes.

    /// How far a step along each axis of the grid moves a thread's texel, from a known one.
    struct Steps {
        uint32_t thread = 0;
        int64_t offset = 0, x = 0, y = 0;
    };
    Steps steps;

private:
    uint64_t offset_of(Point pixel) const;
    bool has_texel(Point pixel) const;
    std::optional<uint32_t> writer_by_steps(uint64_t offset) const;
};

}  // namespace nancast::program
