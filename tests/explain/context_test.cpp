// What a report says about the line, the turn and the threads, where two builds could be confused.
#include "explaining.h"

namespace nancast::test {
namespace {

class ReportedContext : public Explaining {
protected:
    using Digest = std::vector<std::string>;

    Digest digest_of(const std::string& body, const std::string& before = "") const {
        return digest(
            explain_frame(device(), wall_job(before + std::string(shade) + body)).findings);
    }
};

TEST_P(ReportedContext, AFaultThatFusingMovesKeepsItsOwnLine) {
    // Under -G the first difference is Inf - Inf. Fused, it is only -Inf.
    EXPECT_EQ(digest_of(R"(
    float v = 1e20f * (s.pixel.x + 1);
    float first = v * v - __fmul_rn(v, v);  // first
    float second = first - first;  // second
    return Vec3{second, 0, 0};
})"),
              Digest{"invalid-operation sub 128: second"});
}

TEST_P(ReportedContext, AMergedCallIsHiddenOnOneLineAndSeenOnAnother) {
    EXPECT_EQ(
        digest_of(R"(
    float x = s.pixel.x - 2.5f;
    float a = fmaxf(logf(x), -3.f);  // clamped
    float b = logf(x) * 2;  // seen
    return Vec3{a, b, 0};
})"),
        (Digest{"invalid-operation logf 24: seen", "invalid-operation logf 24 hidden: clamped"}));
}

TEST_P(ReportedContext, ACallThatOverflowsInAFusedSumStartsTheChain) {
    const Job job = wall_job(std::string(shade) + R"(
    float a = expf(100.f + s.pixel.x);
    return Vec3{(a - 1) / (a + 1), 0, 0};
})");
    const Link first = explain_pixel(device(), job, {3, 2}).findings.at(0).chain.at(0);
    EXPECT_EQ(formula(first), "expf(103) = inf");
    EXPECT_EQ(first.stack.at(0).line, 5U);
}

TEST_P(ReportedContext, AnOperationLiftedOutOfALoopIsListedOnItsOwnLine) {
    const Job job = wall_job(std::string(shade) + R"(
    float y = s.pixel.x, sum = 0;
    for (int k = 0; k <= s.pixel.y; ++k) {
        float v = (y - 1) / (11 - y);
        sum += scene.random(k) * v;
    }
    return Vec3{sum, 0, 0};
})");
    const Explanation explanation = explain_pixel(device(), job, {3, 2});
    ASSERT_TRUE(explanation.story);
    Digest divisions;
    for (const Link& link : explanation.story->values) {
        if (link.operation == "div")
            divisions.push_back(formula(link) + " on " + std::to_string(link.stack.at(0).line));
    }
    EXPECT_EQ(divisions, Digest{"div(2, 8) = 0.25 on 7"});
}

TEST_P(ReportedContext, ALoopInAnotherFileIsNamedWithThatFile) {
    const Path header =
        folder_.write("root.cuh", "__device__ float root(float x) {\n    return sqrtf(x);\n}\n");
    const Job job = wall_job("#include \"root.cuh\"\n" + std::string(shade) + R"(
    float sum = 0;
    for (int k = 0; k <= s.pixel.y; ++k) sum += root(s.pixel.x - 2.f * k);
    return Vec3{sum, 0, 0};
})");
    const std::vector<Link> chain = explain_pixel(device(), job, {3, 2}).findings.at(0).chain;
    const auto step = std::ranges::find(chain, "sqrt", &Link::operation);
    ASSERT_NE(step, chain.end());
    EXPECT_EQ(step->stack.at(0).file, header);
    EXPECT_CONTAINS(circumstances(*step), "in turn 2 of the loop at " + job.kernel->name + ":7");
}

TEST_P(ReportedContext, AShadowRaysTestOfTheSameTriangleIsNotListed) {
    // The face lies askew, so that the ray which leaves it is still inside its box.
    Request request = wall_request(R"(
__device__ bool intersect(const Ray& ray, const Triangle& tri, Hit& hit) {
    const Vec3 normal = math::cross(tri.v1 - tri.v0, tri.v2 - tri.v0);
    const float height = math::dot(tri.v0 - ray.origin, normal);
    hit = {height / math::dot(ray.direction, normal), 0.25f, 0.25f};
    return hit.t > 0;
})");
    request.mesh = folder_.write("askew.obj", "v -9 -9 2\nv 9 -9 2\nv 0 9 -3\nf 1 2 3\n");
    const Explanation explanation = explain_pixel(device(), job_for(request), {8, 4});
    ASSERT_TRUE(explanation.story);
    Digest distances;
    for (const Link& link : explanation.story->values) {
        if (link.operation == "div") distances.push_back(link.result->decimal());
    }
    EXPECT_EQ(distances, Digest{explanation.story->facts.json.at("hit").at("t").at("value")});
}

TEST_P(ReportedContext, AnUnwrittenRayIsNotHidden) {
    EXPECT_EQ(digest_of(R"(
    float way[3];
    for (int i = 0; i < 2 + (s.pixel.x < 0); ++i) way[i] = 1;
    const bool is_dark = scene.occluded({s.position, {way[0], way[1], way[2]}});  // cast
    return Vec3{is_dark ? 0.f : 1.f, 0, 0};
})")
                  .at(0)
                  .find("hidden"),
              std::string::npos);
}

TEST_P(ReportedContext, EachUnrolledCallHasItsOwnArgumentAndTurn) {
    const Job job = wall_job(std::string(shade) + R"(
    float e[4];
    for (int i = 0; i < 4; ++i)
        e[i] = expf(20.f * i * s.pixel.x);
    return Vec3{e[1], e[2], e[3]};
})");
    const Explanation explanation = explain_pixel(device(), job, {3, 2});
    ASSERT_TRUE(explanation.story);
    Digest calls;
    for (const Link& link : explanation.story->values) {
        if (link.operation != "expf") continue;
        calls.push_back(decimals(link.operands) + " " + circumstances(link));
    }
    EXPECT_EQ(calls,
              (Digest{"60 in turn 1 of the loop at line 6", "120 in turn 2 of the loop at line 6",
                      "180 in turn 3 of the loop at line 6"}));
}

TEST_P(ReportedContext, OfTwoNansInOneWordOnlyTheUnpackedOneIsBlamed) {
    for (const auto& [unpacking, blamed] :
         {std::pair{"word << 16", "sqrt 128: low"}, {"word & 0xffff0000u", "logf 128: high"}}) {
        EXPECT_EQ(digest_of(R"(
    float low = sqrtf(-1 - s.uv.x);  // low
    float high = logf(-1 - s.uv.y);  // high
    volatile unsigned word = __float_as_uint(low) >> 16 | (__float_as_uint(high) & 0xffff0000u);
    return Vec3{__uint_as_float()" +
                            std::string(unpacking) + "), 0, 0}; }")
                      .at(0),
                  "invalid-operation " + std::string(blamed));
    }
}

TEST_P(ReportedContext, AnAssertIsNotBlamedOnANanInAClauseThatHeld) {
    const Request request = wall_request(std::string(shade) + R"(
    float held = fmaxf(logf(-1 - s.uv.x), 0.f);
    for (int i = 0; i < 4; ++i) assert(held >= 0.f && i + s.uv.y * 0.01f < 2.5f);
    return Vec3{held, 0, 0};
})");
    for (const char* variant : {"default", "debug"}) {
        const Report chain = explain_apart({request.mesh, "--kernel", request.kernel, "--size",
                                            "16x8", "--eye", "0,0,2", "--target", "0,0,0",
                                            "--variant", variant})["findings"][0]["chain"];
        ASSERT_EQ(chain.size(), 1U) << chain;
        EXPECT_EQ(chain[0]["turns"], Report::parse(R"([{"line": 6, "turn": 3}])"));
    }
}

TEST_P(ReportedContext, ARaceIsOneFindingOfEveryThreadInIt) {
    EXPECT_EQ(digest_of(R"(
    __shared__ float row[128];
    row[threadIdx.x] = s.uv.x;  // write
    return Vec3{row[(threadIdx.x + 33) % 128], 0, 0};
})"),
              Digest{"race write 128 row: write"});
}

TEST_P(ReportedContext, AWarpsBarrierOrdersOnlyItsOwnThreads) {
    const auto reading = [&](const std::string& other) {
        return digest_of(R"(
    __shared__ float row[128];
    row[threadIdx.x] = s.uv.x;  // write
    __syncwarp();
    return Vec3{row[threadIdx.x ^ )" +
                         other + "], 0, 0}; }");
    };
    EXPECT_EQ(reading("1"), Digest{});
    EXPECT_EQ(reading("32"), Digest{"race write 128 row: write"});
}

TEST_P(ReportedContext, AnUnwrittenCounterReachesEveryPixel) {
    EXPECT_EQ(digest_of(R"(
    __shared__ int count;
    atomicAdd(&count, 1);  // add
    __syncthreads();
    return Vec3{count * 0.01f, 0, 0};
})"),
              Digest{"uninitialised use 128 count: add"});
}

TEST_P(ReportedContext, AnUnwrittenHitIsBlamedOnIntersectThoughShadeCopiesIt) {
    EXPECT_EQ(digest_of("return Vec3{s.hit.v, 0, 0}; }", R"(
__device__ bool intersect(const Ray& ray, const Triangle& tri, Hit& hit) {
    hit.t = 2, hit.u = 0; return true; }  // intersect
)"),
              Digest{"uninitialised return 128 hit.v: intersect"});
}

TEST_P(ReportedContext, APixelListsTheRaysThatItCast) {
    const Job job = wall_job(std::string(shade) + R"(
    const bool blocked = scene.occluded(s.ray_toward(s.normal));
    return scene.trace(Ray{{0, 0, 3}, {0, 0, -1}}).color * (blocked ? 0.5f : 1.0f);
})");
    const Report rays = explanation_json(explain_pixel(device(), job, {8, 2}))["pixel"]["rays"];
    ASSERT_EQ(rays.size(), 2U);
    EXPECT_EQ(std::pair(rays[0]["kind"], rays[0]["triangle"]),
              std::pair(Report("occluded"), Report(-1)));
    EXPECT_EQ(std::pair(rays[1]["kind"], rays[1]["triangle"]),
              std::pair(Report("trace"), Report(1)));
    EXPECT_EQ(rays[1]["origin"][2]["value"], "3");
}

/// A replay runs one block, which never counts so far. No two runs need give the same frame, so the
/// checker has none to compare with.
TEST_P(ReportedContext, ANanThatDependsOnAnotherBlockIsUnexplained) {
    Job job = wall_job("__device__ int arrivals;\n" + std::string(shade) + R"(
    const int before = atomicAdd(&arrivals, 1);
    return Vec3{sqrtf(127.5f - before), 0, 0};
})");
    job.size = {16, 16};
    const Explanation explanation = nancast::explain_frame(device(), job);
    ASSERT_GT(explanation.counts.nan, 0U);
    uint64_t unexplained = 0;
    for (const Finding& finding : explanation.findings) {
        EXPECT_EQ(finding.cause, Cause::unexplained);
        EXPECT_CONTAINS(finding.notes.at(0), "other bits than the device");
        unexplained += finding.elements;
    }
    EXPECT_EQ(unexplained, explanation.counts.nan);
}

NANCAST_ON_PTX_DEVICES(ReportedContext);

}  // namespace
}  // namespace nancast::test
