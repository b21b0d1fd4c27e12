// Kernels unlike the examples. A comment ends each line that a finding should name.
#include <nlohmann/json.hpp>

#include "explaining.h"
#include "raycast/picture.h"
#include "support/process.h"

namespace nancast::test {
namespace {

using Lines = std::vector<std::string>;

class ExplainedKernel : public Explaining {
protected:
    void expect_findings(const std::string& source, const Lines& expected,
                         const Lines& variants = {"default", "debug"}) {
        for (const std::string& variant : variants) {
            Request request = wall_request(source, variant);
            request.params[3] = std::numeric_limits<float>::quiet_NaN();
            const Explanation explanation = explain_frame(device(), job_for(request));
            EXPECT_EQ(digest(explanation.findings), expected) << explanation_text(explanation);
        }
    }
};

TEST_P(ExplainedKernel, BlameFollowsTheDataThroughMemoryAndCalls) {
    folder_.write("root.h",
                  "template <class T> __noinline__ __device__ T root(T x) {\n"
                  "    return sqrt(x);  // root\n}\n");
    expect_findings(R"(#include "root.h"
struct Sums { float a; double w[3]; };
__noinline__ __device__ void put(Sums* sums, int i, double v) { sums->w[i] = v; }
)" + std::string(shade) +
                        R"(
    float decoy = logf(-1 - s.uv.x);  // decoy
    Sums sums = {};
    put(&sums, s.pixel.y % 3, root<double>(s.pixel.x - 3));
    __shared__ volatile float passed[128];
    passed[threadIdx.x] = sums.w[0] + sums.w[1] + sums.w[2];
    float power = powf(s.pixel.y - 2.0f, 0.5f) + powf(2.0f, s.uv.x);  // power
    return Vec3{fmaxf(decoy, 0.0f), passed[threadIdx.x], int(power)};
})",
                    {"invalid-operation sqrt 24: root", "invalid-operation logf 128 hidden: decoy",
                     "invalid-operation powf 32 hidden: power"});
}

TEST_P(ExplainedKernel, GuardsSentinelsCopiesAndBitFieldsAreHealthy) {
    expect_findings(R"(struct Padded { bool on; float x; short n; double y; char c[3]; };
__noinline__ __device__ Padded doubled(Padded p) { p.x *= 2; return p; }
)" + std::string(shade) +
                        R"(
    Padded partly;
    partly.x = scene.trace(s.ray_toward(s.normal)).color.x;
    float x = s.pixel.x - 7.5f + doubled(partly).x;
    float a = x > 0 ? fminf(sqrtf(x), 1.0f) : 0.0f;
    float b = x > 0 && sqrtf(x) < 1.5f ? 1.0f : 0.2f;
    float c = x <= 0 || logf(x) < 1 ? 0.3f : 0.6f;
    float best = NAN;
    for (int i = 0; i < 3 + scene.param(0); ++i) {
        if (isnan(best) || s.normal[i % 3] < best) best = s.normal[i % 3];
    }
    Vec3 unused;
    Vec3 copy = unused;
    unsigned char bytes[2] = {(unsigned char)(s.pixel.x + 160), 165};
    struct { unsigned low : 3, high : 5; } fields;
    fields.low = s.triangle;
    fields.high = 0;
    return Vec3{a + acosf(1 + scene.param(1)) + fields.low, b + best + bytes[s.pixel.y & 1],
                c + sinf(x * 1e9f) + pow(x * x, 0.3)};
})",
                    {}, {"default", "debug", "fast-math"});
}

TEST_P(ExplainedKernel, InfsInputsAndLiterals) {
    expect_findings(std::string(shade) + R"(
    const int x = s.pixel.x;
    float big = expf(x < 5 ? 100.0f + x : 1);  // big
    float ratio = 2 / float(x >= 5 && x < 9 ? x / 16 : x + 1);  // ratio
    float given = 0;
    if (x >= 9 && x < 12) given = scene.param(3);  // given
    if (x >= 14) return Vec3{NAN, 0, 0};  // literal
    return Vec3{big, ratio, given};
})",
                    {"overflow expf 40: big", "divide-by-zero div 32: ratio",
                     "bad-input read 24: given", "bad-input literal 16: literal"});
}

TEST_P(ExplainedKernel, BitsMakeANanOnlyIfNoNanWentIntoThem) {
    expect_findings(std::string(shade) + R"(
    const unsigned x = s.pixel.x;
    float random = __uint_as_float(0x7f000001u + (x << 20));  // bits
    float zero = 0, folded = zero / zero;  // folded
    float tagged = __uint_as_float(__float_as_uint(folded) & ~0xffu | x);
    return Vec3{random, x < 3 ? tagged : 0, 0};
})",
                    {"invalid-operation add 64: bits", "invalid-operation div 24: folded"});
}

TEST_P(ExplainedKernel, TheChainGoesBackToTheOverflow) {
    const Job job = wall_job(std::string(shade) + R"(
    float big = 3e38f * (s.pixel.x + 2);  // overflow
    float bigger = big * (s.pixel.y + 1) + 1;
    return Vec3{bigger - big, 0, 0};  // difference
})",
                             "strict");
    const std::vector<Finding> findings = explain_frame(device(), job).findings;
    ASSERT_EQ(digest(findings), Lines{"invalid-operation sub 128: difference"});
    EXPECT_EQ(findings[0].operands, std::vector(2, Number{0x7f800000}));
    EXPECT_EQ(findings[0].chain[0].remark, "overflows");
    EXPECT_CONTAINS(findings[0].chain[0].stack[0].text, "// overflow");
}

TEST_P(ExplainedKernel, AnUnwrittenMemberThatOnlyTheBuiltInShadingUses) {
    const std::string source = std::string(shade) + R"(
    Vec3 tint;
    tint.x = tint.y = 1;
    if (s.pixel.x >= 2) tint.z = 0.2f;
    Surface tinted = s;
    tinted.color = tint;
    return scene.lit(tinted);  // lit
})";
    expect_findings(source, {"uninitialised mul 16 tint.z: lit"}, {"default", "debug"});
}

TEST_P(ExplainedKernel, AnUnwrittenRayIsReportedOnThePixelsOwnTriangle) {
    const Job job = wall_job(std::string(shade) + R"(
    Vec3 toward;
    toward.x = toward.y = 1;
    if (s.pixel.x >= 2) toward.z = 1;
    scene.occluded({{90.2f, 90.2f, 1}, {0, 0, -1}});
    return scene.occluded({s.position, toward}) ? Vec3{0, 0, 0} : s.color;
})");
    const Explanation explanation = explain_frame(device(), job);
    ASSERT_EQ(explanation.findings.size(), 1U);
    EXPECT_EQ(explanation.findings[0].primitive.number, 1);
}

TEST_P(ExplainedKernel, UnwrittenScalarsMembersAndOverruns) {
    const std::string source =
        "struct Layer { float w; float3 c; };\nstruct Paint { int n; Layer l[2]; };\n" +
        std::string(shade) + R"(
    const int x = s.pixel.x;
    float one_path, never, r = 0, g = 0, b = 0;
    if (x >= 5) one_path = 1.0f;
    Paint paint;
    paint.l[1].c.x = 2;
    Paint copy = paint;
    float row[15] = {1, s.uv.x};
    r = one_path * 2;  // scalar
    r += one_path;
    if (x < 4) g = copy.l[1].c.y + s.uv.y;  // member
    if (x < 3) b = never * 3;  // never
    return Vec3{r + row[x], g, b};  // overrun
})";
    expect_findings(
        source,
        {"uninitialised mul 40 one_path: scalar", "uninitialised add 32 paint.l[1].c.y: member",
         "uninitialised use 24 never: never", "out-of-bounds read 8 row[15]: overrun"},
        {"default", "fast-math"});
}

TEST_P(ExplainedKernel, AnIntersectThatRejectsANanHasHiddenPixels) {
    const Job job = wall_job(R"(
__device__ bool intersect(const Ray& ray, const Triangle& tri, Hit& hit) {
    float h[3];
    h[0] = h[1] = ray.direction.x;
    const float det = h[0] * tri.v0.x + h[1] * tri.v0.y + h[2] * tri.v1.x;  // det
    if (!(fabsf(det) > 1e-8f)) return false;
    hit = {1 / det, 0, 0};
    return true;
})");
    const WatchedFrame watched = render_checked(device(), job, {.unwritten = false});
    EXPECT_EQ(watched.frame.counts.hit, 0U);
    EXPECT_EQ(watched.frame.counts.hidden, 128U);
    EXPECT_EQ(digest(watched.findings), Lines{"uninitialised mul 128 hidden h[2]: det"});
}

TEST_P(ExplainedKernel, AHitLeftUnwrittenIsTheUsersFault) {
    expect_findings(R"(
__device__ bool intersect(const Ray& ray, const Triangle& tri, Hit& hit) {
    hit.t = 2, hit.u = 0; return true; }  // intersect
)",
                    {"uninitialised return 128 hit.v: intersect"}, {"default"});
}

const std::string two_faults = R"(__device__ Vec3 shade(const Surface& s, const Scene& scene) {
    const float x = s.pixel.x, y = s.pixel.y;
    printf("at %g,%g\n", x, y);
    const float tenth = 0.1f * (y + 1), same = tenth + scene.param(0);
    const float gap = tenth * tenth - same * same;  // gap
    const float first = sqrtf(x - 4);
    const float second = logf(13.5f - x);
    return Vec3{first, second, gap};
})";

TEST_P(ExplainedKernel, TheOriginViewPaintsEachPixelByItsLine) {
    Job job = wall_job(two_faults);
    job.show = Show::origin;
    const WatchedFrame watched = render_checked(device(), job);
    ASSERT_EQ(watched.findings.size(), 2U);
    EXPECT_EQ(watched.differing, 0U);
    EXPECT_CONTAINS(legend_text(watched.findings),
                    "16  " + job.kernel->name + ":9: logf of a negative");
    const Image<Rgb8> image = display_image(watched.frame.pixels, {Show::origin});
    for (int y = 0; y < 8; ++y) {
        for (int x = 0; x < 16; ++x) {
            EXPECT_EQ(image.at(x, y) == watched.findings[0].color, x < 4);
            EXPECT_EQ(image.at(x, y) == watched.findings[1].color, x > 13);
        }
    }
}

TEST_P(ExplainedKernel, AHealthyPixelHasAStory) {
    const Job job = wall_job(two_faults);
    const Explanation explanation = explain_pixel(device(), job, {8, 2});
    EXPECT_TRUE(explanation.findings.empty());
    ASSERT_TRUE(explanation.story);
    EXPECT_EQ(explanation.story->printed, "at 8,2\n");
    EXPECT_EQ(explanation.story->facts.json["triangle"], 1);
    EXPECT_EQ(color_of(explanation.story->written)[0].value(), 2);
    EXPECT_CONTAINS(explanation_text(explanation), "sqrt(4) = 2  [0x40800000 -> 0x40000000]");
    EXPECT_EQ(explanation.agreement,
              GetParam() == DeviceKind::gpu ? Agreement::same : Agreement::no_gpu);

    const Divergence divergence = find_divergence(device(), job, {8, 2}, parse_variant("debug"));
    ASSERT_TRUE(divergence.ours && divergence.theirs);
    EXPECT_CONTAINS(divergence.ours->stack[0].text, "// gap");
    EXPECT_NE(divergence.ours->result->value(), 0);
    EXPECT_EQ(divergence.theirs->result->value(), 0);
    EXPECT_FALSE(
        find_divergence(device(), job, {8, 2}, parse_variant("default,order=morton")).ours);
}

TEST_P(ExplainedKernel, AHalfIsNotShownAsAFloat) {
    if (cuda::toolkit_include_folders().empty()) GTEST_SKIP() << "needs the toolkit's headers";
    const Job job = wall_job("#include <cuda_fp16.h>\n" + std::string(shade) +
                                 "const __half h = __float2half(s.hit.t);\n"
                                 "return Vec3{__half2float(h) * 2, 0, 0}; }",
                             "debug");
    const std::string text = explanation_text(explain_pixel(device(), job, {8, 2}));
    EXPECT_CONTAINS(text, "    mul(");
    EXPECT_LACKS(text, "e-41");
}

TEST_P(ExplainedKernel, VariantsDivergeAtAMathCallAndNotInsideIt) {
    const Job job = example_job("negative-power", "fast-math");
    const PixelPosition pixel =
        position_of(explain_frame(device(), job).findings.at(0).pixel.value_or(Point{}));
    const Divergence divergence = find_divergence(device(), job, pixel, Variant{});
    const Link ours = divergence.ours_far.value_or(Link{}),
               theirs = divergence.theirs_far.value_or(Link{});
    ASSERT_FALSE(ours.stack.empty());
    EXPECT_CONTAINS(ours.stack[0].text, "powf(");
    EXPECT_CONTAINS(formula(ours), "= nan");
    EXPECT_LACKS(formula(theirs), "nan");
}

TEST_P(ExplainedKernel, TheCommandKeepsItsContract) {
    const Request request = wall_request(two_faults);
    const auto explain = [&](Lines more) {
        more.insert(more.begin(),
                    {"explain", request.mesh, "--kernel", request.kernel, "--size", "16x8", "--eye",
                     "0,0,2", "--target", "0,0,0", "--device", device_word()});
        return run_nancast(more);
    };
    const Outcome outcome = explain({"--json", "--pixel", "1,2"});
    ASSERT_EQ(outcome.status, 0) << outcome.err;
    const nlohmann::json json = nlohmann::json::parse(outcome.out);
    expect_truth(Report::parse(outcome.out), true_frame(device(), job_for(request), false));
    EXPECT_EQ(json["device"], device_word());
    const nlohmann::json expected = nlohmann::json::parse(R"({
        "cause": "invalid-operation", "line": 8, "operation": "sqrt", "hidden": false, "pixels": 1,
        "operands": [{"value": "-3", "bits": "0xc0400000"}], "example": [1, 2], "triangle": 1})");
    for (const auto& item : expected.items())
        EXPECT_EQ(json["findings"][0][item.key()], item.value());
    EXPECT_EQ(json["findings"][0]["file"], request.kernel.string());

    EXPECT_EQ(explain({"--fail-on", "nan"}).status, 1);
    EXPECT_EQ(explain({"--fail-on", "hidden,inf,uninitialised"}).status, 0);
    EXPECT_CONTAINS(explain({"--pixel", "16,0"}).err, "outside the 16x8 image");
    const std::string before = read_file(request.kernel);
    EXPECT_EQ(explain({"--repro", request.kernel}).status, 2);
    EXPECT_EQ(read_file(request.kernel), before);
}

/// In a process of its own, since a fault costs the process its GPU.
TEST_P(ExplainedKernel, AKernelThatStopsIsAFinding) {
    const Request request = wall_request("__device__ float table[4];\n" + std::string(shade) + R"(
    assert(scene.param(0) != 1 || s.pixel.x != 5);
    float x = table[scene.param(0) == 2 ? s.pixel.x << 27 : 0];
    while (scene.param(0) == 3 && x < 1) x = x * s.uv.x;
    return Vec3{x, 0, 0};
})");
    const Lines causes = {"assertion", "out-of-bounds", "endless-loop"};
    // No call ends a loop on the GPU.
    for (size_t i = 0; i < (GetParam() == DeviceKind::gpu ? 2 : 3); ++i) {
        const Report report =
            explain_apart({request.mesh, "--kernel", request.kernel, "--size", "16x8", "--eye",
                           "0,0,2", "--target", "0,0,0", "--timeout", i == 2 ? "0.5" : "60",
                           "--param", "0=" + std::to_string(i + 1)});
        const Report& finding = report["findings"].at(0);
        EXPECT_EQ(finding["cause"], causes[i]);
        EXPECT_EQ(finding["line"], 6 + i);
    }
}

NANCAST_ON_PTX_DEVICES(ExplainedKernel);

}  // namespace
}  // namespace nancast::test
