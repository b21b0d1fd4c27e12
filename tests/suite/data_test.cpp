// Suites with textures, values and precision.
#include <gtest/gtest.h>

#include "image/png.h"
#include "suite/workshop.h"

namespace nancast::test {
namespace {

TEST(SuiteData, AGoldenFromBeforeTexturesPassesUntilItIsUpdated) {
    const Workshop shop;
    shop.write("m.mtl", "newmtl m\nKd 1 1 1\nmap_Kd red.png\n");
    shop.write("square.obj",
               "mtllib m.mtl\nusemtl m\nv -1 -1 0\nv 1 -1 0\nv 1 1 0\nvt 0 0\nf 1/1 2/1 3/1\n");
    ASSERT_EQ(shop.update().status, 0);
    const Rgb8 plain = read_png(shop.golden()).image.at(22, 22);

    shop.write("red.png", encode_png(Image<Rgb8>({1, 1}, {255, 0, 0})));
    EXPECT_EQ(shop.check("").status, 0);
    ASSERT_EQ(shop.update().status, 0);
    EXPECT_LT(read_png(shop.golden()).image.at(22, 22).g, plain.g / 2);
    shop.write("red.png", encode_png(Image<Rgb8>({1, 1}, {0, 255, 0})));
    EXPECT_EQ(shop.check("").status, 1);
}

TEST(SuiteData, SetFillsAVariableAndPrecisionCanFailATest) {
    const Workshop shop("emulator");
    shop.write("k.cu", R"(#include <nancast/kernel.h>
__constant__ float offset;
__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene&) {
    return {(offset + s.position.x) - offset, 0.5f, 0.5f};
})");
    const std::string keys = "kernel = 'k.cu'\nfail_on = 'precision'\n";
    ASSERT_EQ(shop.update(keys + "set = {offset = 1}").status, 0);
    const Outcome far = shop.check(keys + "set = {offset = 1e7}");
    EXPECT_EQ(far.status, 1);
    EXPECT_CONTAINS(far.out, "k.cu:4");
}

}  // namespace
}  // namespace nancast::test
