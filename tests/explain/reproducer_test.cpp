#include "raydebug/reproducer.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "explaining.h"
#include "raycast/request/examples.h"
#include "support/process.h"

namespace nancast::test {
namespace {

/// Whatever has no `__device__` here needs one under nvcc.
constexpr std::string_view awkward_kernel = R"(
#include <cuda_fp16.h>
#include <algorithm>
#include <array>
/*
#include "mine.cu" */
#ifdef __CUDA_ARCH__
typedef unsigned word;
#endif
#define PAIR(n, k) float n(float x) { float y = x * k; return y; } \
    template <class T> T n##_of(T x) { return x + k; }
PAIR(twice, 2)
#define TABLE(n) const float n[] = {1, 2, 3};
TABLE(steps)
#define INLINE inline
#define data 3
INLINE float one() { return 1; }
__host__ float only_host() { return 2; }
static float unused(word x) { return x; }
float table[3] = {1, 2, 3}, other[2] = {4, 5};
constexpr int count = 3;
constexpr float gamma = 2.2f;
constexpr std::array<float, count> more{1, 2, 3};
struct Ramp {
    float k;
    explicit Ramp(float a) : k(a) {}
    ~Ramp() {}
    float at(int) const;
    operator float() const { return k; }
    friend Ramp operator+(Ramp a, Ramp b) { return Ramp(a.k + b.k); }
};
float Ramp::at(int i) const { return k * i + threadIdx.x; }
template <class T> concept Small = sizeof(T) < 8;
template <class T> requires Small<T> T half_of(T x) { return x / 2; }
auto bump = [](float x) { return x + 1; };
namespace { float (*chosen)(float) = twice; }

Vec3 shade(const Surface& s, const Scene&) {
    __shared__ float slots[128];
    slots[threadIdx.x] = s.hit.u;
    const auto pick = [&](int i) { return table[i] + other[i % 2] + more[i] + steps[i]; };
    assert(s.pixel.x >= 0);
    return {pick(s.pixel.x % count) + std::min(gamma, s.hit.t) + (Ramp(1) + Ramp(data)).at(2),
            __half2float(__float2half(slots[threadIdx.x])) + half_of(twice_of(s.hit.t)),
            s.hit.t > 0 ? NAN : bump(one()) + chosen(only_host())};
}
)";

class Reproducer : public Explaining {
protected:
    Reproducer() { set_path(Path(NANCAST_TEST_NVCC).parent_path().string() + ":" + old_path_); }
    ~Reproducer() override { set_path(old_path_); }

    static void set_path(const std::string& path) { setenv("PATH", path.c_str(), 1); }

    /// Runs the command on the first line, without its last step.
    Outcome build(const std::string& source) const {
        empty_.write("bug.cu", source);
        const std::string command = source.substr(3, source.find(" && ./reproducer") - 3);
        return run_program({"env", "-C", empty_.path(), "sh", "-c", command});
    }

    /// The heading must state the frame's bits. There is a note unless nvcc's PTX gave those in the
    /// emulator. Only a GPU can run the program, which must print them too.
    std::string expect_reproduced(const Job& job, PixelPosition pixel) {
        const auto [source, notes] = make_reproducer(device(), job, pixel, "bug.cu");
        for (const std::string& note : notes) EXPECT_CONTAINS(note, "reads an unwritten value");

        const Frame frame = device().render(job);
        const PixelHit hit = frame.hits.at(pixel.x, pixel.y);
        const Vec3 color = frame.pixels.at(pixel.x, pixel.y).color;
        std::string heading = fmt::format("//   triangle {}\n", hit.triangle),
                    printed = heading.substr(5);
        for (const auto& [name, value] :
             {std::pair{"t", hit.t}, {"red", color.x}, {"green", color.y}, {"blue", color.z}}) {
            const Number number = Number::of(value);
            heading += fmt::format("//   {:8} {} {}\n", name, number.decimal(), number.hex());
            printed += fmt::format("{:8} {:.9g} {}\n", name, value, number.hex());
        }
        EXPECT_CONTAINS(source.substr(0, source.find("\n#")), heading);
        if (GetParam() == DeviceKind::gpu) {
            EXPECT_EQ(build(source).status, 0);
            const Outcome ran = run_program({empty_ / "reproducer"});
            EXPECT_EQ(ran.out, printed) << ran.err;
        }
        return source;
    }

    void expect_quiet_build(const std::string& source) const {
        const Outcome built = build(source);
        EXPECT_EQ(built.status, 0);
        EXPECT_EQ(built.out + built.err, "");
    }

    /// Returns the heading, which must have the note too.
    std::string expect_note(const std::string& kernel, const std::string& part) {
        const auto [source, notes] = make_reproducer(device(), wall_job(kernel), {8, 5}, "bug.cu");
        std::string heading = source.substr(0, source.find("\n#"));
        EXPECT_CONTAINS(join(notes, "\n"), part);
        EXPECT_CONTAINS(heading, part);
        return heading;
    }

private:
    const std::string old_path_ = std::getenv("PATH");
    ScratchFolder empty_;
};

TEST_P(Reproducer, OfEachExampleGivesTheFramesBits) {
    // One of each kind: a shade, an intersect, a switch, a mesh's own fault, and a second ray.
    const std::set<std::string> sample{"unwritten-cross", "nan-hit", "negative-power",
                                       "zero-normal", "acne"};
    for (const Example& example : examples()) {
        if (example.is_fixed || (!sample.contains(example.name) && !is_thorough())) continue;
        SCOPED_TRACE(example.name);
        const Job job = example_job(example.name, example.variant);
        const std::vector<Finding> findings = explain_frame(device(), job).findings;
        const std::string source = expect_reproduced(
            job, findings.empty() ? PixelPosition{16, 12}
                                  : position_of(findings[0].pixel.value_or(Point{})));
        EXPECT_LT(std::ranges::count(source, '\n'), 900);
    }
}

TEST_P(Reproducer, FollowsTheSwitches) {
    Job job = example_job("", "debug,precision=double,triangle=moller-trumbore,arithmetic=rn");
    job.ao = 2;
    expect_reproduced(job, {16, 12});
    expect_reproduced(
        wall_job(std::string(shade) +
                     "NANCAST_SCRATCH(float, a, 1); a[0] = scene.light().x;"
                     "return scene.trace({s.position + s.view, -s.view}).position * a[0]; }",
                 "fast-math,params=literal,scratch=shared,accel=all-pairs,order=morton"),
        {9, 5});
}

TEST_P(Reproducer, TakesInHeadersAndKeepsOnlyWhatIsNeeded) {
    folder_.write("inc/two.h", "const float two[] = {2, 3};");
    folder_.write("inc/half.h",
                  "#pragma once\n#include \"two.h\"\n"
                  "inline float half_of(float x) { return x / two[x < 0]; }\n");
    Request request =
        wall_request("#include <half.h>\n#include <half.h>\n" + std::string(shade) +
                         "return s.color * half_of(GAIN * scene.param(2) + s.triangle); }",
                     "default,params=constant");
    request.mesh.clear();
    request.camera = {};
    request.include_folders = {folder_ / "inc"};
    request.defines = {"GAIN=3"};
    request.params[2] = 0.3F;
    const std::string source = expect_reproduced(job_for(request), {8, 5});
    EXPECT_CONTAINS(source, "TRIANGLE_COUNT 1\n");
    EXPECT_LT(source.find("half_of(GAIN"), source.find("the_ray"));
    EXPECT_LT(source.find("the_ray"), source.find("struct Vector3"));
    for (const char* unneeded :
         {"heat_color", "occlusion_ray", "lit_color", "BoxTest", "MollerTrumboreTest"}) {
        EXPECT_LACKS(source, unneeded);
    }
}

/// Only the tree's boxes keep this `intersect` from stopping the ray that points away.
TEST_P(Reproducer, KeepsTheTreeWhereTheBitsDependOnIt) {
    const Job job =
        wall_job("bool intersect(const Ray&, const Triangle&, Hit& h) { h = {1}; return true; }" +
                 std::string(shade) + "return {scene.occluded({{0, 0, 5}, {0, 0, 1}}), 0, 0}; }");
    EXPECT_CONTAINS(expect_reproduced(job, {8, 5}), "BoxTest");
}

TEST_P(Reproducer, OfWhatOnlyNvrtcTakesBuildsWithNoWarning) {
    expect_quiet_build(expect_reproduced(wall_job(std::string(awkward_kernel)), {9, 5}));
}

TEST_P(Reproducer, IsTheSameWhereNoNvccIsInstalled) {
    const Job job = example_job("nan-hit", "default");
    const std::string tried = make_reproducer(device(), job, {16, 12}, "bug.cu").source;
    setenv("NANCAST_NVCC", "/nonexistent", 1);
    EXPECT_EQ(make_reproducer(device(), job, {16, 12}, "bug.cu").source, tried);
    unsetenv("NANCAST_NVCC");
}

TEST_P(Reproducer, SaysWhyItWontCompile) {
    expect_note("struct K { static constexpr float m[2] = {1, 2}; };\n" + std::string(shade) +
                    "return s.color * K::m[s.pixel.x & 1]; }",
                "won't compile with nvcc: identifier \"K::m\" is undefined");
}

TEST_P(Reproducer, SaysThatItsBitsDiffer) {
    expect_note(std::string(shade) +
                    "\n#ifdef __CUDACC_RTC__\nreturn s.normal;\n#else\nreturn s.color;\n#endif\n}",
                "run in the emulator, it does not");
}

TEST_P(Reproducer, SaysThatOtherThreadsAreMissingAndStatesTheFramesBits) {
    const std::string heading =
        expect_note(std::string(shade) + "return {__shfl_xor_sync(~0u, s.pixel.x, 1), 0, 0}; }",
                    "works with other threads");
    EXPECT_CONTAINS(heading, "red      9 ");
}

NANCAST_ON_PTX_DEVICES(Reproducer);

}  // namespace
}  // namespace nancast::test
