// One fault at a known line, in generated code that is otherwise healthy but for decoy NaNs.
#include <iostream>
#include <nlohmann/json.hpp>
#include <random>

#include "base/error.h"
#include "cuda/nvrtc.h"
#include "explaining.h"
#include "generated/generated_kernels.h"

namespace nancast::test {
namespace {

struct PlantedFault {
    Cause cause;
    std::string before, line;  ///< `line` sets `bad`. `@` is any of the floats in scope.
    std::string after{};
};

const std::vector<PlantedFault> planted_faults = {
    {Cause::invalid_operation, "", "float bad = sqrtf(@ - 5);"},
    {Cause::invalid_operation, "", "float bad = logf(@ * @ - 17);"},
    {Cause::invalid_operation, "", "float bad = acosf(5.5f + @);"},
    {Cause::invalid_operation, "", "float bad = powf(@ - 5, 0.3f);"},
    {Cause::invalid_operation, "", "float bad = float(sqrt(double(@) - 4.5));"},
    {Cause::invalid_operation, "float none = floorf(fabsf(@) / 5);",
     "float bad = none / floorf(fabsf(@) / 6);"},
    {Cause::invalid_operation, "float huge = expf(100 + @);",
     "float bad = huge / (3e38f * (6 + @));"},
    {Cause::invalid_operation, "Vec3 none = Vec3{@, 1, @} * floorf(fabsf(@) / 5);",
     "float bad = nancast::math::normalize(none).y;"},
    {Cause::invalid_operation, "float bad = 0; for (int k = 0; k < 3 + (n & 1); ++k)",
     "bad += sqrtf(9 - 7 * k + @);"},
    {Cause::uninitialised, "float part[3]; part[0] = @; part[1] = @;",
     "float bad = part[0] * part[2];"},
    {Cause::uninitialised, "float once; if (@ > 5) once = @;", "float bad = once * @;"},
    {Cause::uninitialised, "Blob part; part.x = @;", "float bad = part.pair[1] + part.x;"},
    {Cause::invalid_operation, "__half side = __float2half(300 + @), area = __hmul_rn(side, side);",
     "float bad = __half2float(__hsub(area, area));"},
    {Cause::invalid_operation, "__half below = __float2half(@ - 5);", "__half root = hsqrt(below);",
     "float bad = __half2float(root);"},
    {Cause::invalid_operation, "__half2 pair = __floats2half2_rn(@, 7e4f + @);",
     "pair = __hmul2(pair, __floats2half2_rn(1, floorf(fabsf(@) / 5)));",
     "float bad = __high2float(pair);"},
    {Cause::invalid_operation,
     "__nv_bfloat16 side = __float2bfloat16(1e20f * (5 + @)), area = __hmul_rn(side, side);",
     "area = __hsub(area, area);", "float bad = __bfloat162float(area);"},
    {Cause::invalid_operation,
     "float below = __uint_as_float(__float_as_uint(5 + @) | 0x80000000u);",
     "float bad = sqrtf(below);"},
    {Cause::invalid_operation, "float none = __uint_as_float(__float_as_uint(@) & 0x80000000u);",
     "float bad = none * logf(fabsf(none));"},
    {Cause::invalid_operation, "float theirs = __shfl_xor_sync(~0u, @, 3);",
     "float bad = logf(theirs - 5);"},
    {Cause::invalid_operation, "", "float mine = sqrtf(threadIdx.x == 6 ? @ - 5 : 1);",
     "float bad = __shfl_sync(~0u, mine, 6);"},
    {Cause::invalid_operation,
     "__shared__ float cells[32]; cells[threadIdx.x] = @ + 6; __syncwarp();",
     "float bad = asinf(cells[31 - threadIdx.x]);"},
    {Cause::uninitialised, "__shared__ float cells[64]; cells[threadIdx.x] = @; __syncwarp();",
     "float bad = cells[threadIdx.x + 32] * @;"},
    {Cause::invalid_operation, "struct Deep { static __device__ float down(float x, unsigned k) {",
     "if (k == 0) return logf(x);",
     "return 0.5f * down(x - 3, k - 1) + down(20, k / 4); } };\nfloat bad = Deep::down(@, 2 + n % "
     "2);"},
    {Cause::invalid_operation, "float same = @ - 5;\nv2 = 0.5f * v2 + fmaxf(sqrtf(same), 0.0f);",
     "float bad = sqrtf(same);"},
    {Cause::invalid_operation, "float same = @ + 6;", "float bad = acosf(same);",
     "v2 = 0.5f * v2 + fminf(acosf(same), 1.0f);"},
};

// clang-format off
/// NaNs that are swallowed, or made and dropped, and healthy code that looks like a fault.
const std::vector<std::string> planted_decoys = {
    "v1 = 0.5f * v1 + fmaxf(sqrtf(@ - 6), 0.0f);",
    "if (logf(@ - 5) > 0) v2 = 1;",
    "{ volatile float dropped = acosf(@ + 6); }",
    "{ float lost[2] = {sqrtf(@ - 7), @}; v4 = lost[n % 2 == 7 ? 0 : 1]; }",
    "v3 = __half2float(__hmax(hsqrt(__float2half(@ - 6)), __float2half(0.5f * @)));",
    "v0 = 0.5f * __bfloat162float(__float2bfloat16(@));",
    "if ((__float_as_uint(sqrtf(@ - 8)) & 0x7fffffffu) <= 0x7f800000u) v5 = 1;",
    "{ volatile float packed = __uint_as_float(0xffc08000u | (n & 255)); i1 += __float_as_uint(packed); }",
    "v1 = __shfl_down_sync(~0u, @, 1);",
    "{ __shared__ float ring[32]; ring[threadIdx.x] = @; __syncwarp(); v4 = ring[(threadIdx.x + 1) % 32]; }",
    "v5 = 0.5f * fminf(descend(logf(@ - 9), n % 3), @ * @ / 4);",
    "assert(!isnan(@));",
};

/// The ways by which `bad` reaches the colour.
const std::vector<std::string> planted_routes = {
    "v0 += bad;",
    "table[n & 7] = bad * 2;",
    "blob.wide = bad;",
    "v5 = pass_on(bad);",
    "for (int k = 0; k < 2 + (n & 3); ++k) v3 = 0.5f * v3 + sinf(bad);",
    "v0 += __half2float(__float2half(bad) * __float2half(0.5f));",
    "v1 += __high2float(__hadd2(__floats2half2_rn(1, bad), __floats2half2_rn(2, 3)));",
    "v2 += __bfloat162float(__float2bfloat16(bad));",
    "v4 = __uint_as_float((__float_as_uint(bad) & ~0xffu) | (n & 0xffu));",
    "v0 += __shfl_xor_sync(~0u, bad, 5);",
    "__shared__ float handed[32]; handed[threadIdx.x] = bad; __syncthreads(); v1 += handed[threadIdx.x ^ 9];",
    "v5 = descend(bad, 1 + n % 3);",
    "v0 += bad; assert(!isnan(v0));",
};
// clang-format on

constexpr const char* planted_helpers = R"(
__noinline__ __device__ float pass_on(float x) { return x + 1; }
__device__ float descend(float x, unsigned k) { return k == 0 ? x : 0.5f * descend(x, k - 1) + 0.25f; }
)";

std::string planted_mark(uint32_t seed) {
    return "// planted-" + std::to_string(seed);
}

GeneratedFunction planted_function(uint32_t seed) {
    std::mt19937 random(seed);
    const auto fill = [&](std::string text) {
        for (size_t at = 0; (at = text.find('@')) != text.npos;) {
            text.replace(at, 1, "v" + std::to_string(random() % 6));
        }
        return text;
    };
    GeneratedFunction function = generate_function(seed, MathUse::approximate);
    std::vector<std::string>& statements = function.statements;
    statements.resize(6);
    const auto insert = [&](const std::string& text) {
        const auto at = static_cast<ptrdiff_t>(random() % (statements.size() + 1));
        statements.insert(statements.begin() + at, fill(text));
    };
    for (int i = 0; i < 2; ++i) insert(planted_decoys[random() % planted_decoys.size()]);
    const PlantedFault& fault = planted_faults[seed % planted_faults.size()];
    insert(fault.before + "\n" + fault.line + "  " + planted_mark(seed) + "\n" + fault.after);
    statements.push_back(planted_routes[random() % planted_routes.size()]);
    return function;
}

/// The toolkit's headers are slow to compile, so a file has only those that it needs.
std::string planted_kernel(std::span<const GeneratedFunction> functions) {
    std::string text = planted_helpers + generated_kernel(functions);
    if (text.find("bfloat16") != text.npos) text.insert(0, "#include <cuda_bf16.h>\n");
    if (text.find("2half") != text.npos) text.insert(0, "#include <cuda_fp16.h>\n");
    return text;
}

bool names_planted_fault(const Report& finding, uint32_t seed) {
    const Cause cause = planted_faults[seed % planted_faults.size()].cause;
    const bool is_assertion = finding.at("cause") == "assertion";
    if (!is_assertion && finding["cause"] != name_of(cause)) return false;
    // A failed assert has its own line, and what lies behind it is in the chain.
    return std::any_of(
        finding.at("chain").begin(), finding["chain"].end(), [&](const Report& step) {
            if (step.at("stack").empty()) return false;
            const Report& place = step["stack"][0];
            return place.at("text").get<std::string>().ends_with(planted_mark(seed)) &&
                   (is_assertion || place.at("line") == finding.at("line"));
        });
}

/// In the order from best to worst. A flagged report is not right, but says that it may not be.
enum class Grade { right, flagged, wrong };

/// The planted fault must come first, and nothing else may be said to reach the image.
Grade grade_of(const Report& report, uint32_t seed) {
    const Report& findings = report.at("findings");
    Grade grade = findings.empty() ? Grade::wrong : Grade::right;
    for (size_t i = 0; i < findings.size(); ++i) {
        const Report& finding = findings[i];
        if ((i > 0 && finding.at("hidden") == true) || names_planted_fault(finding, seed)) continue;
        const bool is_flagged =
            finding.at("cause") == "unexplained" || finding.value("inferred", false);
        grade = std::max(grade, is_flagged ? Grade::flagged : Grade::wrong);
    }
    return grade;
}

class PlantedFaults : public Explaining {
protected:
    /// Scores a fifth of the seeds that start at NANCAST_FIRST_SEED: 100 of them in a thorough run.
    /// The five samples together have each kind of fault once.
    void score(uint32_t fifth, const std::string& variant) {
        if (cuda::toolkit_include_folders().empty()) GTEST_SKIP() << "needs the toolkit's headers";
        if (variant == "fast-math" && !is_thorough()) GTEST_SKIP() << "only in a thorough run";
        constexpr uint32_t in_one_file = 5;
        const char* const chosen = std::getenv("NANCAST_FIRST_SEED");
        const uint32_t count = is_thorough() ? 100 : in_one_file;
        const uint32_t start =
            static_cast<uint32_t>(std::stoul(chosen ? chosen : "0")) + fifth * count;
        std::map<Grade, uint32_t> tally;
        for (uint32_t first = start; first < start + count; first += in_one_file) {
            std::vector<GeneratedFunction> functions;
            for (uint32_t i = 0; i < in_one_file; ++i)
                functions.push_back(planted_function(first + i));
            Request request = wall_request(planted_kernel(functions), variant);
            request.size = {8, 4};
            for (uint32_t i = 0; i < in_one_file; ++i) {
                SCOPED_TRACE(fmt::format("seed {}", first + i));
                const Report report = report_on(request, i, functions[i]);
                const Grade grade = grade_of(report, first + i);
                ++tally[grade];
                if (grade == Grade::right) continue;
                std::cout << "seed " << first + i
                          << (grade == Grade::wrong ? " is wrong: " : " is flagged: ")
                          << report["findings"] << "\n";
            }
        }
        std::cout << fmt::format("score of {}, seeds {} to {}: {} right, {} flagged, {} wrong\n",
                                 variant, start, start + count - 1, tally[Grade::right],
                                 tally[Grade::flagged], tally[Grade::wrong]);
        EXPECT_GE(100 * tally[Grade::right], 99 * count);
        EXPECT_EQ(tally[Grade::wrong], 0U);
    }

private:
    static Report report_on(Request request, uint32_t number, const GeneratedFunction& function) {
        if (GetParam() == DeviceKind::gpu &&
            function.statements.back().find("assert") != std::string::npos) {
            return explain_apart({request.mesh, "--kernel", request.kernel, "--size", "8x4",
                                  "--eye", "0,0,2", "--target", "0,0,0", "--variant",
                                  variant_name(request.variant), "--param",
                                  fmt::format("0={}", number)});
        }
        request.params[0] = static_cast<float>(number);
        return explanation_json(explain_frame(device(), job_for(request)));
    }
};

// These are fifteen tests, so that as many cores can share a thorough run.
// clang-format off
#define NANCAST_SCORE_FIFTH(fifth)                                                           \
    TEST_P(PlantedFaults, AreFoundByDefault##fifth) { score(fifth, "default"); }             \
    TEST_P(PlantedFaults, AreFoundUnderDebug##fifth) { score(fifth, "debug"); }              \
    TEST_P(PlantedFaults, AreFoundWithFastMath##fifth) { score(fifth, "fast-math"); }
NANCAST_SCORE_FIFTH(0)
NANCAST_SCORE_FIFTH(1)
NANCAST_SCORE_FIFTH(2)
NANCAST_SCORE_FIFTH(3)
NANCAST_SCORE_FIFTH(4)
// clang-format on

TEST_P(PlantedFaults, AreNotFoundWhereThereAreNone) {
    for (uint32_t first = 0; first < (is_thorough() ? 60 : 6); first += 6) {
        std::vector<GeneratedFunction> functions;
        for (uint32_t i = 0; i < 6; ++i)
            functions.push_back(generate_function(1000 + first + i, MathUse::approximate));
        for (const std::string variant : {"default", "fast-math"}) {
            Job job = wall_job(generated_kernel(functions), variant);
            for (size_t i = 0; i < functions.size(); ++i) {
                job.params[0] = static_cast<float>(i);
                const Explanation explanation = explain_frame(device(), job);
                EXPECT_TRUE(explanation.findings.empty()) << explanation_text(explanation);
                // A pixel's story gives the checker steps of every kind to compute again.
                EXPECT_TRUE(explain_pixel(device(), job, {5, 3}).findings.empty());
            }
        }
    }
}

NANCAST_ON_PTX_DEVICES(PlantedFaults);

}  // namespace
}  // namespace nancast::test
