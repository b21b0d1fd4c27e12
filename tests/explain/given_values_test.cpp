// Kernels with the user's headers, data and samples.
#include "explaining.h"
#include "image/npy.h"
#include "image/png.h"

namespace nancast::test {
namespace {

class RealKernel : public Explaining {
protected:
    Job job_with(const std::string& source, std::vector<std::string> values) const {
        Request request = wall_request(source);
        request.values = std::move(values);
        return job_for(request);
    }

    std::string npy_of(const std::string& name, std::vector<float> values) const {
        Image<float> array({int(values.size()), 1});
        array.pixels = std::move(values);
        return folder_.write(name, encode_npy(array));
    }

    static Vec3 color_of(const Job& job) { return device().render(job).pixels.at(3, 3).color; }
};
NANCAST_ON_PTX_DEVICES(RealKernel);

constexpr const char* lit_by_data = R"(
struct Light { float tint[2]; short steps; enum : unsigned char { dim, bright } mode; };
__constant__ Light light;
__device__ const float* table;
__constant__ float power;
__device__ Vec3 shade(const Surface& s, const Scene&) {
    return {light.tint[1] * light.steps + light.mode, table[s.pixel.x % 4] * 2, power};
})";

TEST_P(RealKernel, ValuesFillVariablesPartsAndPointers) {
    const std::string table = "table=" + npy_of("table.npy", {1, 2, 3, 4.5});
    EXPECT_EQ(color_of(job_with(lit_by_data, {"light=9,0.5,6,1", table, "power=-3"})),
              (Vec3{4, 9, -3}));
    const Job in_parts =
        job_with(lit_by_data, {"light.tint=0,2", "light.steps=-4", "table=0,0,0,1"});
    EXPECT_EQ(color_of(in_parts), (Vec3{-8, 2, 0}));

    for (const auto& [value, complaint] : {std::pair<std::string, std::string>{"light=1,2", "4"},
                                           {"light.steps=70000", "70000"},
                                           {"light.steps=1.5", "1.5"},
                                           {"light.mode=256", "256"},
                                           {"light.hue=1", "hue"},
                                           {"powr=1", "powr"},
                                           {"light.steps=" + npy_of("one.npy", {1}), "float32"}}) {
        EXPECT_CONTAINS(error_of([&, given = value] {
                            color_of(job_with(lit_by_data, {given, table}));
                        }),
                        complaint);
    }
}

TEST_P(RealKernel, ABadValueIsBlamedOnItsFileAndElement) {
    const std::string file = npy_of("table.npy", {1, 2, std::nanf(""), 4});
    const Job job = job_with(lit_by_data, {"table=" + file, "light=1,1,1,1"});
    const Explanation explanation = explain_frame(device(), job);
    ASSERT_EQ(explanation.findings.size(), 1U);
    const Finding& finding = explanation.findings[0];
    EXPECT_EQ(finding.cause, Cause::bad_input);
    EXPECT_EQ(finding.where.file, file);
    EXPECT_EQ(finding.elements, 32U);
    EXPECT_CONTAINS(findings_json(explanation.findings)[0].at("element").dump(), "2");
}

TEST_P(RealKernel, ATextureIsReadAsItsWordsSay) {
    Image<Rgb8> image({2, 1});
    image.pixels = {{0, 255, 0}, {255, 255, 0}};
    const std::string albedo = "albedo=" + folder_.write("two.png", encode_png(image));
    const auto red_with = [&](const std::string& words) {
        return color_of(job_with(
            std::string("__constant__ cudaTextureObject_t albedo;\n") + std::string(shade) + R"(
    const auto red = [](float u) { return tex2D<float4>(albedo, u, 0.5f).x; };
    return {red(0.5f), red(1.25f), red(0.3125f)};
})",
            {albedo + words}));
    };
    EXPECT_NEAR(math::length(red_with("") - Vec3{0.5, 0, 0.125}), 0, 1e-4);
    EXPECT_EQ(red_with(",clamp,point"), (Vec3{1, 1, 0}));
}

TEST_P(RealKernel, AFindingNamesItsSampleAndItsRays) {
    Request request = wall_request(R"(
__device__ Vec3 shade_ray(const Ray& ray, const Scene& scene) {
    const TracedSurface s = scene.trace(ray);
    const bool is_chosen = scene.sample() == 2 && scene.pixel().x == 5;
    return {sqrtf(s.normal.z - (is_chosen ? 9 : 0)), scene.random(0), float(scene.sample())};  // root
})");
    request.samples = 2;
    const Frame two = render(request);
    EXPECT_EQ(two.counts.nan, 0U);
    EXPECT_EQ(two.pixels.at(1, 1).color.z, 0.5F);
    EXPECT_NE(two.pixels.at(1, 1).color.y, two.pixels.at(2, 1).color.y);

    request.samples = 5;
    const std::vector<Finding> findings = explain_frame(device(), job_for(request)).findings;
    ASSERT_EQ(digest(findings), std::vector<std::string>{"invalid-operation sqrt 8: root"});
    EXPECT_EQ(findings[0].sample, 2U);
    EXPECT_EQ(findings[0].requests.json.at("rays").back().at("triangle"), 1);
}

TEST_P(RealKernel, NvccTakesHostCodeAndALibrarysFramesLieUnderTheUsersCall) {
    Request request = wall_request("");
    request.kernel = folder_.write("mine.cu", R"(#include <nancast/kernel.h>
#include <glm/glm.hpp>
#include <cstdio>
#include <vector>
__global__ void clear(float* out) { out[threadIdx.x] = 0; }
void launch(std::vector<float>& out) { clear<<<1, 32>>>(out.data()); }
__device__ nancast::Vec3 shade(const nancast::Surface& s, const nancast::Scene&) {
    const glm::vec3 unit = glm::normalize(glm::vec3(s.pixel.x > 3 ? 1 : 0, 0, 0));  // call
    return {unit.x, unit.y, unit.z};
})");
    const std::vector<Finding> findings = explain_frame(device(), job_for(request)).findings;
    ASSERT_EQ(digest(findings), std::vector<std::string>{"invalid-operation mul 32: call"});
    EXPECT_CONTAINS(findings_json(findings).dump(), "glm/detail/func_geometric.inl");
}

}  // namespace
}  // namespace nancast::test
