// Programs, captures and images in the window.
#include "image/npy.h"
#include "raycast/picture.h"
#include "support/devices.h"
#include "viewer/checks.h"
#include "viewer/gl/presenter.h"

namespace nancast::test {
namespace {

/// With `depth` above 0, the second of its three launches makes one NaN, at line 7. It crashes
/// after that launch if there is a file named crash.
std::string stages_program(const std::string& depth) {
    return R"(#include <cstdio>
#include <cstdlib>
__device__ int own() { return (blockIdx.y * 8 + threadIdx.y) * 16 + blockIdx.x * 8 + threadIdx.x; }
__global__ void fill(float3* color) { color[own()] = {own() / 128.0f, 0.25f, 1}; }
__global__ void root(float3* color, const float* gain) {
    const float level = color[own()].y * gain[own() % 4] - (own() == 37 ? )" +
           depth + R"( : 0);
    color[own()].y = sqrtf(level);
}
__global__ void halve(float3* color) { color[own()].z /= 2; }
int main() {
    float3* color;
    float* gain;
    cudaMallocManaged(&color, 128 * sizeof *color);
    cudaMallocManaged(&gain, 4 * sizeof *gain);
    for (int i = 0; i < 4; ++i) gain[i] = 1;
    fill<<<dim3(2, 1), dim3(8, 8)>>>(color);
    root<<<dim3(2, 1), dim3(8, 8)>>>(color, gain);
    cudaDeviceSynchronize();
    if (fopen("crash", "r")) abort();
    halve<<<dim3(2, 1), dim3(8, 8)>>>(color);
    cudaDeviceSynchronize();
    printf("green is %g\n", color[37].y);
})";
}

class ViewedProgram : public OnDevice {};
NANCAST_ON_PTX_DEVICES(ViewedProgram);

TEST_P(ViewedProgram, FromALaunchToTheLineToTheFix) {
    User user;
    user.folder.write("stages.cu", stages_program("1"));
    user.start({"stages.cu", "--launch", "0", "--device", device_word()});
    ASSERT_EQ(user["error"], "");
    EXPECT_EQ(user["program"]["launches"], 3);
    EXPECT_CONTAINS(user["program"]["output"].dump(), "nan");
    EXPECT_EQ(user.nan(), 0U);

    user.press("bracketright");
    ASSERT_EQ(user.nan(), 1U);
    EXPECT_GT(count_color(user.look(), nan_color), 0U);
    user.click("before");
    EXPECT_EQ(user.nan(), 0U);
    user.press("b");
    user.click(user.point_of({5, 2}));
    EXPECT_EQ(user["explanation"]["findings"].at(0)["line"], 7);
    EXPECT_TRUE(user.sees("values of line 7"));
    user.click("buffer");
    user.click("buffer gain");
    EXPECT_EQ(user["picture"]["label"], "gain, 4 f32x1 in rows of 2, as launch 1 (root) left it");
    user.click("launch 2");
    user.click("finding 0");
    EXPECT_EQ(user["program"]["launch"], 1);
    EXPECT_EQ(user["explanation"]["pixel"], Json::array({5, 2}));

    user.folder.write("crash", "");
    user.click("Run again");
    EXPECT_CONTAINS(user["program"]["summary"].dump(), "killed by signal 6");
    EXPECT_EQ(user.nan(), 1U);
    std::filesystem::remove(user.folder / "crash");

    user.folder.write("stages.cu", stages_program("oops"));
    user.settle("the error shows", [&] { return user.sees("error"); });
    EXPECT_EQ(user.nan(), 1U) << "the last good picture stays";
    user.folder.write("stages.cu", stages_program("0"));
    user.settle("the NaN clears", [&] { return user.nan() == 0; });
    EXPECT_EQ(user["program"]["launch"], 1);
    EXPECT_EQ(user["findings"], Json::array());
    EXPECT_EQ(user["explanation"]["findings"], Json::array());
    EXPECT_EQ(user["program"]["output"], Json::array({"green is 0.5"}));
    EXPECT_EQ(user.quit(), 0);
}

TEST(ViewedCapture, OpensAtItsFindingAndFailsOnIt) {
    User user;
    user.start({source_path("tests/program/captures/1-stages.nancap"), "--fail-on", "nan"});
    ASSERT_EQ(user["findings"].size(), 1U);
    user.click("finding 0");
    EXPECT_EQ(user["explanation"]["findings"].at(0)["line"], user["findings"][0]["line"]);
    EXPECT_TRUE(user.sees("marked line"));
    EXPECT_EQ(user.quit(), 1);
}

TEST(ViewedImages, ShowChannelsRangesAndOutliersAndFollowTheirFiles) {
    User user;
    Image<Vec3> image({40, 20}, {2, 4, 3});
    image.at(3, 1).x = std::nanf("");
    image.at(20, 9).y = 500;
    image.at(30, 15).z = -1;
    user.folder.write("a.npy", encode_npy(image));
    user.start({"a.npy"});
    const Region place = user.place("picture");
    const auto one_pixel = size_t(place.width * place.height) / image.size.area();
    for (const char* key : {"m", "g", "o", "t"}) user.press(key);
    EXPECT_EQ(user["values"]["range"], Json::array({-1, 4}));
    EXPECT_TRUE(user.sees("histogram"));
    const Image<Rgb8> marked = user.look();
    for (const Rgb8 color : {nan_color, viewer::negative_color, viewer::outlier_color})
        EXPECT_EQ(count_color(marked, color), one_pixel);
    EXPECT_EQ(marked.at(0, 0), (Rgb8{srgb_byte(0.6F), 255, srgb_byte(0.8F)}));
    for (const PixelPosition next : {PixelPosition{3, 1}, {20, 9}, {30, 15}}) {
        user.press("n");
        EXPECT_EQ(user["selected"], Json::array({next.x, next.y}));
    }
    user.press("Escape");
    user.click("R");
    EXPECT_EQ(user["values"]["outliers"], 0);
    EXPECT_EQ(user.look().at(0, 0), (Rgb8{srgb_byte(0.6F), srgb_byte(0.6F), srgb_byte(0.6F)}));

    user.desktop.drop(user.folder.write("b.npy", encode_npy(Image<float>({9, 9}, 0.25F))));
    user.settle("both show", [&] { return user.sees("picture B"); });
    user.move_to(user.centre("picture B"));
    EXPECT_CONTAINS(user["magnifier"].dump(), "0x3e800000");
    user.folder.write("a.npy", "cut short");
    user.settle("the error shows", [&] { return user.sees("error"); });
    EXPECT_EQ(user.nan(), 1U);
    user.folder.write("a.npy", encode_npy(Image<float>({9, 9})));
    user.settle("the NaN clears", [&] { return user.nan() == 0 && !user.sees("error"); });
}

}  // namespace
}  // namespace nancast::test
