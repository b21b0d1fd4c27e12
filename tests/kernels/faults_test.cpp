// Each fault, with the result that a GPU gives for it; then the examples.
#include "kernels/kernels.h"
#include "raycast/request/examples.h"
#include "raydebug/frames.h"
#include "raydebug/measure.h"

namespace nancast::test {
namespace {

class Faults : public OnPtxDevice {
protected:
    /// The rows of arithmetic.cu.
    enum Row : uint8_t { fused_root, false_normal, negative_power, cosine, flushed_normal };

    static Frame arithmetic(std::string_view variant) {
        Job job = job_on_one_face(kernel_file("arithmetic.cu"), variant, {100, 5});
        job.params = {0.1F,  0.3F, 0.1F, 0.3F, 0.1F, 0.3F,   0.1F,   0.3F,
                      -0.5F, 2,    1,    1,    4,    1e-10F, 1e-10F, 0};
        return run(job);
    }

    static Vec3 result(std::string_view variant, Row row) {
        return arithmetic(variant).pixels.at(0, row).color;
    }

    static PixelHit determinant(std::string_view variant, std::vector<std::string> defines = {}) {
        return run(job_on_one_face(kernel_file("determinant.cu", std::move(defines)), variant))
            .hits.at(0, 0);
    }
};

TEST_P(Faults, UnwrittenCrossIsNanUnlessDebugOrVolatile) {
    for (const char* variant : {"default", "strict", "fast-math"}) {
        EXPECT_TRUE(std::isnan(determinant(variant).t)) << variant;
    }
    EXPECT_EQ(determinant("debug").t, 4);
    EXPECT_EQ(determinant("default,scratch=volatile").t, 4);
    EXPECT_TRUE(std::isnan(determinant("default", {"PLAIN_ARRAY"}).t));
    EXPECT_EQ(determinant("default", {"REJECT_NAN"}).triangle, no_triangle);
    EXPECT_EQ(determinant("debug", {"PLAIN_ARRAY", "REJECT_NAN"}).t, 4);
}

TEST_P(Faults, UnwrittenArrayIsNoNanYetMakesOne) {
    const std::string text =
        shade_with("NANCAST_SCRATCH(float, a, 4); return {isnan(a[1]), a[1] * 10, 0};");
    const Vec3 optimised = run(job_on_one_face(kernel_of(text))).pixels.at(0, 0).color;
    EXPECT_EQ(optimised.x, 0);
    EXPECT_TRUE(std::isnan(optimised.y));
    for (const char* variant : {"debug", "default,scratch=volatile"}) {
        const Vec3 kept = run(job_on_one_face(kernel_of(text), variant)).pixels.at(0, 0).color;
        EXPECT_EQ(kept.x != 0, std::isnan(kept.y)) << variant;
        // A GPU reads whatever an earlier kernel left there.
        if (GetParam() == DeviceKind::emulator) {
            EXPECT_EQ(kept.y, 0) << variant;
        }
    }
}

TEST_P(Faults, FusedRootIsNanWhereTheProductRoundedUp) {
    const Frame fused = arithmetic("default"), strict = arithmetic("strict");
    const Frame debug = arithmetic("debug");
    int nans = 0;
    for (int x = 0; x < 100; ++x) {
        const float a = float(x + 1) * 0.1F;
        const bool is_nan = std::isnan(fused.pixels.at(x, fused_root).color.x);
        EXPECT_EQ(is_nan, std::fma(a, 0.3F, -(a * 0.3F)) < 0) << x;
        EXPECT_EQ(strict.pixels.at(x, fused_root).color.x, 0);
        EXPECT_EQ(debug.pixels.at(x, fused_root).color.x, 0);
        nans += is_nan;
    }
    EXPECT_GT(nans, 30);
}

TEST_P(Faults, FalseNormalIsNanOnlyWithoutContraction) {
    EXPECT_TRUE(std::isnan(result("strict", false_normal).y));
    EXPECT_TRUE(std::isnan(result("debug", false_normal).y));
    const Vec3 fused = result("default", false_normal);
    EXPECT_NEAR(std::abs(fused.x), 4.47e-10, 1e-12);
    EXPECT_EQ(std::abs(fused.y), 1);
}

TEST_P(Faults, NegativePowerIsNanInFastMath) {
    EXPECT_FLOAT_EQ(result("default", negative_power).x, 0.25F);
    EXPECT_TRUE(std::isnan(result("fast-math", negative_power).x));
}

TEST_P(Faults, CosineOverOneIsNanUnlessFastMath) {
    for (const char* variant : {"default", "debug", "strict"}) {
        EXPECT_EQ(result(variant, cosine).x, 1.0000001F) << variant;
        EXPECT_TRUE(std::isnan(result(variant, cosine).y)) << variant;
    }
    // This rests on the last bit of an approximate root, which only a GPU has.
    if (GetParam() == DeviceKind::gpu) {
        EXPECT_EQ(result("fast-math", cosine).y, 0);
    }
}

TEST_P(Faults, TinyNormalIsNanAndInfWhenFlushed) {
    const Vec3 kept = result("default", flushed_normal);
    EXPECT_TRUE(kept.x == 0 && kept.y == 0);
    EXPECT_NEAR(kept.z, 1, 1e-4);
    const Vec3 flushed = result("default,ftz=on", flushed_normal);
    EXPECT_TRUE(std::isnan(flushed.x) && std::isnan(flushed.y) && std::isinf(flushed.z));
}

TEST_P(Faults, MissingReturnDropsTheTestAndWarns) {
    Job job = job_on_one_face(
        kernel_of(shade_with("return {f(scene.param(0)), 0, 0};",
                             "float f(float x) {\n if (x > 0) return 2 * x;\n}\n")));
    job.params[0] = -1;
    EXPECT_EQ(run(job).pixels.at(0, 0).color.x, -2);
    const std::vector<Diagnostic> warnings = ptx_of(job)->warnings;
    ASSERT_EQ(warnings.size(), 1);
    EXPECT_EQ(warnings[0].number, 940);
    EXPECT_CONTAINS(warnings[0].text(), "mine.cu:3: warning: missing return");
}

NANCAST_ON_PTX_DEVICES(Faults);

class Examples : public OnPtxDevice {
protected:
    static Job shown(const std::string& name) {
        return example_job(name, find_example(name)->variant);
    }

    static GeometryErrors geometry_of(const Job& job) {
        Job reference = job;
        reference.kernel = nullptr;
        reference.variant = parse_variant("reference");
        return measure_geometry(workspace().device(DeviceKind::cpu).render(reference), run(job));
    }
};

TEST_P(Examples, EachShowsItsFault) {
    for (const char* name :
         {"unwritten-cross", "schrodinger", "fused-root", "false-normal", "negative-power",
          "cosine-over-one", "flushed-normal", "zero-normal", "sliver", "nan-hit"}) {
        EXPECT_GT(run(shown(name)).counts.nan, 10) << name;
    }
    for (const char* name : {"crack", "epsilon"}) {
        const Job job = shown(name);
        EXPECT_EQ(run(job).counts.nan, 0) << name;
        EXPECT_GT(geometry_of(job).holes, 10) << name;
    }
    const Frame lamp = run(shown("missing-return"));
    EXPECT_EQ(lamp.counts.nan, 0);
    EXPECT_GT(std::ranges::count_if(lamp.pixels.pixels, [](Pixel p) { return p.color.x < 0; }), 10);
}

TEST_P(Examples, EachTwinIsClean) {
    for (const Example& example : examples()) {
        if (!example.is_fixed) continue;
        SCOPED_TRACE(example.name);
        const Job job = shown(example.name);
        const Frame frame = render_checked(device(), job, {false}).frame;
        EXPECT_GT(frame.counts.hit, 1000);
        EXPECT_EQ(flags_of(frame.counts), flag::hit);
        EXPECT_TRUE(
            std::ranges::none_of(frame.pixels.pixels, [](Pixel p) { return p.color.x < 0; }));
        const GeometryErrors errors = geometry_of(job);
        EXPECT_EQ(errors.holes + errors.wrong_triangles, 0);
        EXPECT_TRUE(ptx_of(job)->warnings.empty());
    }
}

TEST_P(Examples, TheBuiltInKernelHasNoneOfTheFaultsOfGeometry) {
    for (const char* name : {"sliver", "crack", "epsilon", "nan-hit", "flushed-normal"}) {
        Job job = example_job(name);
        job.kernel = nullptr;
        EXPECT_EQ(flags_of(run(job).counts), flag::hit) << name;
        EXPECT_EQ(geometry_of(job).holes, 0) << name;
    }
}

NANCAST_ON_PTX_DEVICES(Examples);

TEST(ExampleList, AgreesWithItsPage) {
    const std::string page = read_file(source_path("docs/examples.md"));
    for (const Example& example : examples()) {
        EXPECT_CONTAINS(page, example.summary);
    }
    EXPECT_CONTAINS(error_of([] { example_mesh("crack-fixed-fixed"); }),
                    "The examples are unwritten");
}

TEST(ExampleList, GivesWayToTheUsersCameraAndMesh) {
    Request request;
    request.example = "crack";
    request.camera.fov = 20;
    EXPECT_EQ(with_example(request).camera.fov, 20);
    EXPECT_EQ(with_example(request).camera.eye, Vec3d(0.3, 0.2, 3));
    request.mesh = "other.obj";
    EXPECT_FALSE(with_example(request).camera.eye);
}

}  // namespace
}  // namespace nancast::test
