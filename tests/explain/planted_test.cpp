// One fault at a known line, in generated code that is otherwise healthy but for decoy NaNs.
#include <iostream>
#include <random>

#include "explaining.h"
#include "generated/generated_kernels.h"

namespace nancast::test {
namespace {

struct PlantedFault {
    Cause cause;
    std::string before, line;  ///< `line` sets `bad`. `@` is any of the floats in scope.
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
};

/// NaNs that are swallowed, or made and dropped.
const std::vector<std::string> planted_decoys = {
    "v1 = 0.5f * v1 + fmaxf(sqrtf(@ - 6), 0.0f);",
    "if (logf(@ - 5) > 0) v2 = 1;",
    "{ volatile float dropped = acosf(@ + 6); }",
    "{ float lost[2] = {sqrtf(@ - 7), @}; v4 = lost[n % 2 == 7 ? 0 : 1]; }",
};

/// The ways by which `bad` reaches the colour.
const std::vector<std::string> planted_routes = {
    "v0 += bad;",
    "table[n & 7] = bad * 2;",
    "blob.wide = bad;",
    "v5 = pass_on(bad);",
    "for (int k = 0; k < 2 + (n & 3); ++k) v3 = 0.5f * v3 + sinf(bad);",
};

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
    insert(fault.before + "\n" + fault.line + "  // planted-" + std::to_string(seed));
    statements.push_back(planted_routes[random() % planted_routes.size()]);
    return function;
}

class PlantedFaults : public Explaining {};

TEST_P(PlantedFaults, AreFoundAtTheirLine) {
    constexpr uint32_t in_one_file = 6;
    // The sample has folded NaNs that move on into a math call and an argument.
    const uint32_t count = is_thorough() ? 300 : 24, start = is_thorough() ? 0 : 78;
    for (const std::string variant : {"default", "debug"}) {
        uint32_t right = 0;
        for (uint32_t first = start; first < start + count; first += in_one_file) {
            std::vector<GeneratedFunction> functions;
            for (uint32_t i = 0; i < in_one_file; ++i)
                functions.push_back(planted_function(first + i));
            Job job =
                wall_job("__noinline__ __device__ float pass_on(float x) { return x + 1; }\n" +
                             generated_kernel(functions),
                         variant);
            job.size = {8, 4};
            for (uint32_t seed = first; seed < first + in_one_file; ++seed) {
                job.params[0] = static_cast<float>(seed - first);
                const Explanation explanation = explain_frame(device(), job);
                const std::vector<Finding>& findings = explanation.findings;
                const bool is_right =
                    !findings.empty() &&
                    findings[0].cause == planted_faults[seed % planted_faults.size()].cause &&
                    findings[0].where.text.ends_with("// planted-" + std::to_string(seed));
                right += is_right ? 1 : 0;
                if (!is_right)
                    std::cout << "seed " << seed << ": " << explanation_text(explanation);
            }
        }
        std::cout << variant << ": the right line for " << right << " of " << count << "\n";
        EXPECT_GE(100 * right, 99 * count) << variant;
    }
}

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
            }
        }
    }
}

NANCAST_ON_PTX_DEVICES(PlantedFaults);

}  // namespace
}  // namespace nancast::test
