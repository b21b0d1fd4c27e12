// A program's picture: which memory it is, its highlights, and the thread behind a pixel.
#include <algorithm>
#include <cmath>
#include <cstring>

#include "base/error.h"
#include "image/npy.h"
#include "program/debugging.h"
#include "program/examples.h"
#include "raycast/picture.h"

namespace nancast::test {
namespace {

class ProgramPictures : public OnProgramDevice {
protected:
    static Words tracer(Words options = {}) {
        options.insert(options.end(), {"--example", "path-tracer", "--", "--size", "48x30"});
        return options;
    }

    static std::vector<size_t> pixels_with(const Image<Rgb8>& image, Rgb8 color) {
        std::vector<size_t> indices;
        for (size_t i = 0; i < image.pixels.size(); ++i) {
            if (image.pixels[i] == color) indices.push_back(i);
        }
        return indices;
    }

    /// The floats of the file out.npy.
    std::vector<float> drawn_floats() const {
        const std::string bytes = read_file(scratch / "out.npy");
        const std::string_view data = parse_npy(bytes, "out.npy").data;
        std::vector<float> floats(data.size() / sizeof(float));
        std::memcpy(floats.data(), data.data(), data.size());
        return floats;
    }
};
NANCAST_ON_PTX_DEVICES(ProgramPictures);

TEST_P(ProgramPictures, ThePathTracerRunsToItsEndUnderDebug) {
    if (GetParam() != DeviceKind::gpu)
        GTEST_SKIP() << "it tests what ptxas makes of a watched copy";
    const ProgramReport report = explain({"--example", "path-tracer", "--variant", "debug"});
    EXPECT_EQ(report.json.at("program").at("exit_status"), 0);
    EXPECT_EQ(report.findings().at(0).at("operation"), "sqrt");
}

TEST_P(ProgramPictures, OfAStructTheMemberThatIsWrittenIsShown) {
    const std::string file = scratch.write("hits.cu", R"(struct Hit { int face; float t; };
__global__ void measure(Hit* hits) {
    const int own = threadIdx.y * 8 + threadIdx.x;
    hits[own].t = sqrtf(own - 1.0f);
}
int main() {
    Hit* hits;
    cudaMalloc(&hits, 64 * sizeof(Hit));
    cudaMemset(hits, 0xff, 64 * sizeof(Hit));
    measure<<<1, dim3(8, 8)>>>(hits);
    return cudaDeviceSynchronize();
})");
    EXPECT_EQ(draw({file}, "out.npy").json.at("pixels").at("nan"), 1);
    EXPECT_EQ(drawn_floats().at(size_t{3} * 10), 3);
}

TEST_P(ProgramPictures, ALastRowThatIsPartlyFilledIsShown) {
    const std::string file = scratch.write("ragged.cu", R"(__global__ void fill(float* roots) {
    const int own = threadIdx.y * 8 + threadIdx.x;
    if (own < 60) roots[own] = sqrtf(58.0f - own);
}
int main() {
    float* roots;
    cudaMalloc(&roots, 60 * sizeof(float));
    fill<<<1, dim3(8, 8)>>>(roots);
    return cudaDeviceSynchronize();
})");
    const Report report = draw({file}).json;
    EXPECT_EQ(report.at("size"), (Report{8, 8}));
    EXPECT_EQ(report.at("pixels").at("nan"), 1);
}

TEST_P(ProgramPictures, ThePathTracersNanPixelsAreMarkedAndExplained) {
    // The raw floats are held to the picture that the program itself writes.
    Words words = tracer();
    words.insert(words.end(), {"--output", scratch / "own.ppm"});
    const ProgramReport shaded = draw(words);
    const std::string own = read_file(scratch / "own.ppm").substr(strlen("P6\n48 30\n255\n"));
    draw(tracer(), "out.npy");
    const std::vector<float> floats = drawn_floats();
    ASSERT_EQ(floats.size(), own.size());
    std::vector<size_t> nans;
    for (size_t i = 0; i < floats.size(); ++i) {
        const float shown = std::isnan(floats[i]) ? 0 : std::clamp(floats[i], 0.0F, 1.0F);
        ASSERT_NEAR(static_cast<uint8_t>(own[i]), 255 * std::sqrt(shown), 1.01) << i;
        if (i % 3 == 0 && std::isnan(floats[i])) nans.push_back(i / 3);
    }
    ASSERT_FALSE(nans.empty());
    EXPECT_CONTAINS(shaded.err, fmt::format("; {} of 1440 pixels are NaN", nans.size()));
    EXPECT_EQ(pixels_with(drawn(), nan_color), nans);
    EXPECT_EQ(shaded.json.at("picture").at("format"), "f32x3");
    EXPECT_EQ(shaded.json.at("size"), Report({48, 30}));

    const int root = line_holding(program::find_program_example("path-tracer")->text, "cos_out =");
    const Report legend = draw(tracer({"--show", "origin"})).json.at("legend");
    ASSERT_EQ(legend.size(), 1);
    EXPECT_EQ(legend[0].at("line"), root);
    const Report& color = legend[0].at("color");
    EXPECT_EQ(pixels_with(drawn(), {color[0], color[1], color[2]}), nans);

    const size_t x = nans.back() % 48, y = nans.back() / 48;
    const ProgramReport bad = explain(tracer({"--pixel", fmt::format("{},{}", x, y)}));
    EXPECT_EQ(bad.only_finding().at("line"), root);
    EXPECT_EQ(bad.json.at("thread").at("block"), Report({x / 8, y / 8, 0}));
    EXPECT_EQ(bad.json.at("thread").at("thread"), Report({x % 8, y % 8, 0}));
    EXPECT_EQ(explain(tracer({"--pixel", "0,0"})).findings(), Report::array());
}

TEST_P(ProgramPictures, TheLastLaunchIsShownUnlessAnotherIsNamed) {
    const Report picture = draw(assorted("paint")).json.at("picture");
    EXPECT_EQ(picture.at("launch"), 2);
    EXPECT_EQ(picture.at("buffer"), "color");
    EXPECT_EQ(picture.at("size"), Report({16, 8}));
    EXPECT_EQ(drawn().at(12, 2), (Rgb8{191, 191, 64}));

    EXPECT_EQ(draw(assorted("paint", {"--launch", "0"})).json.at("picture").at("launch"), 0);
    EXPECT_EQ(drawn().at(12, 2), (Rgb8{64, 191, 64}));

    const Outcome beyond = run_program(command("explain", assorted("paint", {"--launch", "3"})));
    EXPECT_EQ(beyond.status, 2);
    EXPECT_CONTAINS(beyond.err, "the program made 3 launches");
}

TEST_P(ProgramPictures, TheUserMayNameTheBufferItsTexelsAndItsShape) {
    const Report depth = draw(assorted("paint", {"--buffer", "paint:depth"})).json.at("picture");
    EXPECT_EQ(depth.at("format"), "f32x1");
    EXPECT_EQ(drawn().at(0, 2), (Rgb8{64, 64, 64}));

    draw(assorted("paint", {"--buffer", "paint:1", "--format", "f32x4", "--size", "4x8"}),
         "out.npy");
    const std::vector<float> floats = drawn_floats();
    ASSERT_EQ(floats.size(), 4 * 8 * 3);
    for (size_t i = 0; i < floats.size(); ++i) {
        const size_t element = i / 3 * 4 + i % 3;
        ASSERT_EQ(floats[i], float(element) / 128);
    }

    const Outcome troubled =
        run_program(command("render", {"--example", "cross-program", "--launch", "0", "--only", "*",
                                       "-o", scratch / "out.png"}));
    EXPECT_CONTAINS(troubled.out, "--only '*' --launch 0\n");

    const Outcome large =
        run_program(command("render", assorted("paint", {"--buffer", "paint:1", "--size", "64x64",
                                                         "-o", scratch / "large.png"})));
    EXPECT_EQ(large.status, 2) << large.out;
    EXPECT_FALSE(exists(scratch.path() / "large.png"));
}

}  // namespace
}  // namespace nancast::test
