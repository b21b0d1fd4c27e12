// Pixels that are wrong and finite.
#include <iostream>
#include <random>

#include "explaining.h"
#include "generated/generated_kernels.h"

namespace nancast::test {
namespace {

class Precision : public Explaining {
protected:
    static std::vector<Finding> findings_of(Job job, double tolerance = 0.01) {
        job.tolerance = tolerance;
        return nancast::explain_frame(device(), job).findings;
    }

    std::vector<Finding> findings_in(const std::string& body, double tolerance = 0.01) const {
        return findings_of(wall_job(std::string(shade) + body + "\n}"), tolerance);
    }
};
NANCAST_ON_PTX_DEVICES(Precision);

TEST_P(Precision, EachExampleHasItsCauseAndItsTwinHasNone) {
    for (const auto& [example, cause, line] :
         {std::tuple{"far-sphere", Cause::lost_precision, "b * b - c"},
          {"acne", Cause::self_intersection, "occluded(to_light)"},
          {"epsilon", Cause::hole, "fabsf(det) < 1e-6f"}}) {
        SCOPED_TRACE(example);
        const Job job = example_job(example, "default");
        EXPECT_EQ(digest(explain_frame(device(), job).findings), std::vector<std::string>());
        const std::vector<Finding> findings = findings_of(job);
        ASSERT_FALSE(findings.empty());
        EXPECT_EQ(findings[0].cause, cause);
        EXPECT_CONTAINS(findings[0].where.text, line);
        EXPECT_EQ(digest(findings_of(example_job(std::string(example) + "-fixed", "default"))),
                  std::vector<std::string>());
    }
}

TEST_P(Precision, ATurnedBranchIsInTheChain) {
    const std::vector<Finding> findings = findings_of(example_job("far-sphere", "default"));
    ASSERT_EQ(findings.size(), 1U);
    ASSERT_EQ(findings[0].chain.size(), 4U);
    EXPECT_CONTAINS(findings[0].chain[0].stack.at(0).text, "dot(origin, origin)");
    EXPECT_CONTAINS(findings[0].chain[2].stack.at(0).text, "discriminant < 0");
    EXPECT_GT(findings[0].digits_lost, 5);
}

TEST_P(Precision, TheShadowIsTheSameCodeInDouble) {
    const std::vector<Finding> findings = findings_in(R"(
    __shared__ float handed[1024];
    const int own = threadIdx.y * blockDim.x + threadIdx.x;
    float parts[2] = {0, 0};
    parts[s.pixel.x % 2] = scene.param(0) + 0.0002f;
    handed[own] = cosf(parts[0] + parts[1]);
    const float versine = 1 - *(volatile float*)&handed[own];  // cancels
    return Vec3{versine * 1e7f, 0.2f, 0.2f};)");
    ASSERT_EQ(digest(findings), std::vector<std::string>{"lost-precision sub 128: cancels"});
    EXPECT_EQ(findings[0].chain.at(1).result->value(), 0);
    EXPECT_NEAR(findings[0].chain[1].shadows.at(0), 1 - std::cos(double{0.0002F}), 1e-15);
}

TEST_P(Precision, OnlyWhatMovesAnOutputPastTheToleranceCounts) {
    const std::string body = R"(
    const float x = s.position.x, big = 3e4f + scene.param(0);
    const float rough = (big + x) - big;  // rough
    return Vec3{2 + rough, 2, 2};)";
    EXPECT_EQ(digest(findings_in(body)), std::vector<std::string>());
    EXPECT_CONTAINS(findings_in(body, 1e-5).at(0).where.text, "// rough");
}

TEST_P(Precision, WhatIsMeantIsNoFinding) {
    EXPECT_EQ(digest(findings_in(R"(
    const float x = s.position.x, big = 3e8f + scene.param(0);
    const auto fraction = [](float of) { return of - floorf(of); };
    const float hash = fraction(sinf(floorf(x) * 12.9898f + 78.233f) * 43758.547f);
    const float marked = (big + x) - big;  // nancast: chaotic
    const float whole = (4 * x + 12582912.0f) - 12582912.0f;
    const unsigned seed = unsigned(fabsf(x) * 1.23e9f);
    const bool is_dark = scene.occluded({s.position + 1e-3f * s.view, -s.view});
    return Vec3{hash + is_dark, marked + whole, float(seed * 2654435761u >> 31)};)")),
              std::vector<std::string>());
}

TEST_P(Precision, ARayMayComeBackToAFaceFromAnotherCloseBy) {
    Request request = wall_request(std::string(shade) + R"(
    const TracedSurface back = scene.trace(s.ray_toward(-s.view));
    return Vec3{float(back.triangle), float(scene.trace(back.ray_toward(s.view)).triangle), 0};
})");
    request.mesh = folder_.write("pane.obj",
                                 "v -9 -9 0\nv 9 -9 0\nv 0 9 0\nf 1 2 3\n"
                                 "v -9 -9 -0.001\nv 9 -9 -0.001\nv 0 9 -0.001\nf 4 5 6\n");
    ASSERT_EQ(render(request).pixels.at(8, 4).color, (Vec3{1, 0, 0}));
    EXPECT_EQ(digest(findings_of(job_for(request))), std::vector<std::string>());
}

TEST_P(Precision, AnErrorThatIsOnlyMagnifiedIsBlamedOnItsRounding) {
    for (const char* use : {"0.5f + 0.5f * sinf(far)", "4 * far - floorf(4 * far)",
                            "int(floorf(far)) & 1 ? 0.9f : 0.1f"}) {
        const std::vector<Finding> findings = findings_in(
            std::string("const float far = 0.3f * s.position.x + 3e6f;  // far\nreturn Vec3{") +
            use + ", 0.5f, 0.5f};");
        EXPECT_CONTAINS(findings.empty() ? "" : findings[0].where.text, "// far") << use;
    }
}

TEST_P(Precision, TheErrorViewLeavesTheRealValuesAlone) {
    Job job = example_job("far-sphere", "default");
    const Frame plain = device().render(job);
    job.tolerance = 0.01;
    const WatchedFrame watched = watch_frame(device(), job);
    for (size_t i = 0; i < plain.pixels.pixels.size(); ++i)
        ASSERT_EQ(watched.frame.pixels.pixels[i].color, plain.pixels.pixels[i].color) << i;
    EXPECT_GT(std::ranges::max(watched.errors), 0.1);
    EXPECT_LT(watched.errors.at(0), 1e-6);
}

/// The line that sets `lost` is to blame. `@` is any of the floats in scope.
constexpr const char* planted_cancellations[] = {
    "float big = 3e6f + @ * @;\nfloat lost = (big + 0.37f + 0.01f * @) - big;",
    "float far = 2000 + @, area = far * far - 0.81f;\nfloat lost = far * far - area;",
    "float near = cosf(3e-4f + 1e-5f * @);\nfloat lost = (1 - near) * 1e7f;",
    "float wide = 4000 + @, root = sqrtf(wide * wide + 3);\nfloat lost = (root - wide) * 1e3f;",
    "float tiny = 3e-7f + 1e-8f * @, grown = expf(tiny);\nfloat lost = (grown - 1) / tiny;",
    "float kept[2] = {5e6f + @, 5e6f};\nkept[n & 1] += 0.3f;\nfloat lost = kept[0] - kept[1];",
};

/// Takes the seeds from NANCAST_FIRST_SEED on: 102 of them in a thorough run.
TEST_P(Precision, PlantedCancellationsGetTheirLine) {
    constexpr uint32_t kinds = std::size(planted_cancellations);
    const char* const chosen = std::getenv("NANCAST_FIRST_SEED");
    const auto start = static_cast<uint32_t>(std::stoul(chosen ? chosen : "0"));
    const uint32_t count = is_thorough() ? 17 * kinds : kinds;
    uint32_t right = 0;
    for (uint32_t first = start; first < start + count; first += kinds) {
        std::vector<GeneratedFunction> functions;
        for (uint32_t seed = first; seed < first + kinds; ++seed) {
            std::mt19937 random(seed);
            std::string text = planted_cancellations[seed % kinds];
            for (size_t at = 0; (at = text.find('@')) != text.npos;)
                text.replace(at, 1, "v" + std::to_string(random() % 6));
            auto& statements =
                functions.emplace_back(generate_function(seed, MathUse::approximate)).statements;
            statements.resize(6);
            statements.insert(statements.begin() + ptrdiff_t(random() % 7),
                              text + "  // planted\n");
            statements.emplace_back("v0 += 100 * lost; v2 += 100 * lost; v4 += 100 * lost;");
        }
        Request request = wall_request(generated_kernel(functions));
        request.size = {8, 4};
        for (uint32_t i = 0; i < kinds; ++i) {
            request.params[0] = static_cast<float>(i);
            const std::vector<Finding> findings = findings_of(job_for(request));
            if (!findings.empty() && findings[0].where.text.ends_with("// planted")) {
                ++right;
            } else {
                std::cout << "seed " << first + i << ": " << findings_json(findings) << "\n";
            }
        }
    }
    std::cout << right << " right of " << count << "\n";
    EXPECT_GE(100 * right, 95 * count);
}

}  // namespace
}  // namespace nancast::test
