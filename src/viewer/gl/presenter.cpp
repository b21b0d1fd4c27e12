#include "viewer/gl/presenter.h"

#include <algorithm>
#include <array>
#include <bit>

#include "base/embedded.h"
#include "base/error.h"
#include "image/decode.h"

namespace nancast {
EmbeddedFiles shader_files();
}

namespace nancast::viewer {
namespace {

/// Asks `display_color` itself where each byte starts, so that the screen can't differ from a PNG.
void write_steps(Texture& texture, Show show) {
    std::array<std::array<float, 2>, 256> steps{};
    for (size_t byte = 1; byte < steps.size(); ++byte) {
        U32 below = 0;
        auto reached = std::bit_cast<U32>(1.0F);
        while (reached - below > 1) {
            const U32 middle = below + (reached - below) / 2;
            const Pixel pixel{{std::bit_cast<float>(middle), 0, 0}, flag::hit};
            (display_color(pixel, {.show = show}).r >= byte ? reached : below) = middle;
        }
        steps[byte][0] = steps[byte - 1][1] = std::bit_cast<float>(reached);
    }
    steps.back()[1] = 2;
    texture.write({256, 1}, steps.data());
}

std::string glsl_constants() {
    const auto color = [](const char* name, Rgb8 c) {
        return fmt::format("#define {} vec3({:#}, {:#}, {:#})\n", name, c.r / 255.0, c.g / 255.0,
                           c.b / 255.0);
    };
    return fmt::format(
               "#define FLAG_HIT {}u\n#define FLAG_NAN {}u\n#define FLAG_INF {}u\n"
               "#define SPLIT {}\n#define DIFFERENCE {}\n#define ALPHA_SHIFT {}\n",
               flag::hit, flag::nan, flag::inf, int(Blend::split), int(Blend::difference),
               alpha_shift) +
           color("NAN_COLOR", nan_color) + color("INF_COLOR", inf_color) +
           color("COVERAGE_COLOR", coverage_color) + color("VALUE_COLOR", value_color) +
           color("LAST_BITS_COLOR", last_bits_color) + color("NEGATIVE_COLOR", negative_color) +
           color("OUTLIER_COLOR", outlier_color);
}

void attach_shader(GLuint program, GLenum stage, std::string_view file,
                   const std::string& defines) {
    std::string source(embedded_contents(shader_files(), file));
    source.insert(source.find('\n') + 1, defines + "#line 2\n");
    const GLuint shader = glCreateShader(stage);
    const char* text = source.c_str();
    glShaderSource(shader, 1, &text, nullptr);
    glCompileShader(shader);
    GLint compiled = 0;
    glGetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    if (compiled == 0) {
        std::array<char, 2048> log{};
        glGetShaderInfoLog(shader, GLsizei(log.size()), nullptr, log.data());
        fail_device("OpenGL can't compile {}: {}", file, log.data());
    }
    glAttachShader(program, shader);
    glDeleteShader(shader);
}

}  // namespace

Presenter::Presenter() {
    glGenVertexArrays(1, &vertex_array_);
    write_steps(srgb_steps_, Show::shaded);
    write_steps(linear_steps_, Show::normal);
}

// Software OpenGL pays for every branch, taken or not, so each case has a program of its own.
GLuint Presenter::program_for(const Presentation& p) {
    const std::string defines = fmt::format(
        "#define MODE {}\n#define REFINING {:d}\n#define OVERLAY {:d}\n#define SHRUNK {:d}\n"
        "#define CHANNEL {}\n#define MARKS_VALUES {:d}\n",
        int(p.blend), !p.finished(), p.overlay != nullptr, p.place.width < p.a->size().width,
        p.tone.channel == Channel::alpha ? 0 : int(p.tone.channel),
        p.tone.marks_negative || std::isfinite(p.tone.outlier_above));
    if (const auto known = programs_.find(defines); known != programs_.end()) return known->second;

    const GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER, "present.vert", "");
    attach_shader(program, GL_FRAGMENT_SHADER, "present.frag", glsl_constants() + defines);
    glLinkProgram(program);
    GLint linked = 0;
    glGetProgramiv(program, GL_LINK_STATUS, &linked);
    if (linked == 0) fail_device("OpenGL can't link the viewer's shaders");
    return programs_[defines] = program;
}

void Presenter::clear(Size framebuffer, Rgb8 color) {
    glViewport(0, 0, framebuffer.width, framebuffer.height);
    glClearColor(float(color.r) / 255, float(color.g) / 255, float(color.b) / 255, 1);
    glClear(GL_COLOR_BUFFER_BIT);
}

void Presenter::draw(Size framebuffer, const Presentation& p) {
    const int left = std::max(p.place.x, p.room.x), top = std::max(p.place.y, p.room.y);
    const int right = std::min(p.place.x + p.place.width, p.room.x + p.room.width);
    const int bottom = std::min(p.place.y + p.place.height, p.room.y + p.room.height);
    if (right <= left || bottom <= top) return;
    const GLuint program = program_for(p);
    glUseProgram(program);
    const auto uniform = [&](const char* name) { return glGetUniformLocation(program, name); };
    int unit = 0;
    const auto sampler = [&](const char* name, const Texture& texture) {
        texture.bind(unit);
        glUniform1i(uniform(name), unit++);
    };

    const Layer& b = p.blend == Blend::single ? *p.a : *p.b;
    sampler("pixels_a", p.a->pixels.texture());
    sampler("preview_a", p.a->preview.texture());
    sampler("pixels_b", b.pixels.texture());
    sampler("preview_b", b.preview.texture());
    sampler("steps", p.tone.encodes_srgb ? srgb_steps_ : linear_steps_);
    if (p.overlay != nullptr) sampler("overlay", *p.overlay);
    for (const auto& [name, layer] : {std::pair{"progress_a", p.a}, {"progress_b", &b}}) {
        const Size coarse = layer->preview.size();
        glUniform3i(uniform(name), coarse.width, coarse.height, layer->rows);
    }

    const Size size = p.a->size();
    const double across = double(size.width) / p.place.width;
    const double down = double(size.height) / p.place.height;
    glUniform2i(uniform("size"), size.width, size.height);
    glUniform2f(uniform("corner"), float(left), float(framebuffer.height - top));
    glUniform2f(uniform("first"), float((left - p.place.x) * across),
                float((top - p.place.y) * down));
    glUniform2f(uniform("scale"), float(across), float(down));
    glUniform1f(uniform("split"), float(p.split_x()));
    glUniform1f(uniform("low"), p.tone.low);
    glUniform1f(uniform("gain"), p.tone.gain);
    glUniform1i(uniform("encode_srgb"), p.tone.encodes_srgb);
    glUniform1i(uniform("marks_nan"), p.tone.marks_nan);
    glUniform1i(uniform("marks_negative"), p.tone.marks_negative);
    glUniform1f(uniform("outlier_above"),
                std::min(p.tone.outlier_above, std::numeric_limits<float>::max()));

    glViewport(left, framebuffer.height - bottom, right - left, bottom - top);
    glDisable(GL_SCISSOR_TEST);
    glDisable(GL_DITHER);
    glBindVertexArray(vertex_array_);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    glActiveTexture(GL_TEXTURE0);
}

// In tiles, since a picture may be larger than any framebuffer.
Image<Rgb8> Presenter::capture(Presentation p) {
    constexpr int side = 1024;
    GLuint framebuffer = 0, colors = 0;
    glGenFramebuffers(1, &framebuffer);
    glGenRenderbuffers(1, &colors);
    glBindRenderbuffer(GL_RENDERBUFFER, colors);
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, side, side);
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, colors);

    const Size size = p.a->size();
    Image<Rgb8> image(size);
    Image<Rgba8> tile({side, side});
    p.room = {0, 0, side, side};
    for (int top = 0; top < size.height; top += side) {
        for (int left = 0; left < size.width; left += side) {
            p.place = {-left, -top, size.width, size.height};
            draw(tile.size, p);
            glReadPixels(0, 0, side, side, GL_RGBA, GL_UNSIGNED_BYTE, tile.pixels.data());
            for (int y = 0; y < std::min(side, size.height - top); ++y) {
                for (int x = 0; x < std::min(side, size.width - left); ++x) {
                    const Rgba8 color = tile.at(x, side - 1 - y);
                    image.at(left + x, top + y) = {color[0], color[1], color[2]};
                }
            }
        }
    }
    glDeleteFramebuffers(1, &framebuffer);
    glDeleteRenderbuffers(1, &colors);
    return image;
}

}  // namespace nancast::viewer
