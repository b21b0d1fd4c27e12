// The kernels in cases/, written as people write them. Each stands for a kind of fault.
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.h"
#include "cuda/nvrtc.h"
#include "explaining.h"

namespace nancast::test {
namespace {

using Blames = std::multiset<std::string>;

/// "CAUSE LINE [hidden]", for each finding.
Blames blames_of(const Report& report) {
    Blames blames;
    for (const Report& finding : report.at("findings")) {
        blames.insert(fmt::format("{} {}{}", finding.at("cause").get<std::string>(),
                                  finding.at("line").get<int>(),
                                  finding.at("hidden") == true ? " hidden" : ""));
    }
    return blames;
}

int line_of_step(const Report& step) {
    return step.at("stack").empty() ? 0 : step["stack"][0].at("line").get<int>();
}

std::vector<Report> steps_on_line(const Report& steps, int line) {
    std::vector<Report> found;
    std::copy_if(steps.begin(), steps.end(), std::back_inserter(found),
                 [&](const Report& step) { return line_of_step(step) == line; });
    return found;
}

/// The step of the chain that is the finding's own operation.
Report blamed_step(const Report& finding) {
    for (const Report& step : steps_on_line(finding.at("chain"), finding.at("line"))) {
        if (step.at("operation") == finding.at("operation")) return step;
    }
    throw std::runtime_error("the chain lacks the operation of " + finding.dump());
}

double number_in(const Report& number) {
    return static_cast<double>(PrintedNumber(number).value);
}

class ExplainedCase : public Explaining {
protected:
    /// Checks each variant in turn. One that lacks a field fails, and the others still run.
    void in_each_variant(const std::function<void()>& check) {
        for (const char* variant : {"default", "debug", "fast-math"}) {
            SCOPED_TRACE(variant_ = variant);
            EXPECT_NO_THROW(check());
        }
    }

    static std::string case_path(const std::string& file) {
        return source_path("tests/explain/cases/" + file);
    }

    Request on_quad(const std::string& name) const {
        Request request;
        request.mesh = case_path("quad.obj");
        request.kernel = case_path(name + ".cu");
        request.size = {12, 12};
        request.variant = parse_variant(variant_);
        return request;
    }

    /// One whole block of threads, all of which call `shade`.
    Request on_wall(const std::string& name) const {
        Request request = wall_request("", variant_);
        request.kernel = case_path(name + ".cu");
        return request;
    }

    static Report report_of(const Request& request, std::optional<PixelPosition> pixel = {}) {
        const Job job = job_for(request);
        return explanation_json(pixel ? explain_pixel(device(), job, *pixel)
                                      : explain_frame(device(), job));
    }

    Report report_apart(const std::string& name, std::vector<std::string> more = {}) const {
        more.insert(more.end(), {case_path("quad.obj"), "--size", "12x12", "--kernel",
                                 case_path(name + ".cu"), "--variant", variant_});
        return explain_apart(more);
    }

    /// The report's only finding. It must be stated as a fact, unless only -G shows its variable.
    static Report only_finding(const Report& report, const std::string& blame) {
        EXPECT_EQ(blames_of(report), Blames{blame});
        const Report& finding = report.at("findings").at(0);
        EXPECT_EQ(finding.at("inferred"), finding.contains("variable") &&
                                              finding.at("cause") != "race" &&
                                              report.at("variant") != "debug")
            << blame;
        return finding;
    }

    static void expect_negative_root(const Report& report, const std::string& blame) {
        const Report finding = only_finding(report, blame);
        EXPECT_EQ(finding.at("operation"), "sqrt");
        EXPECT_LT(number_in(finding.at("operands").at(0)), 0);
    }

    /// Each line has a pole at its argument, in the pixels to which `line_at` gives that line.
    void expect_poles(const std::string& name, const std::map<int, double>& arguments,
                      int (*line_at)(size_t x, size_t y)) const {
        SCOPED_TRACE(name);
        const Request request = on_quad(name);
        const Report report = report_of(request);
        const TrueFrame frame = true_frame(device(), job_for(request), false);
        std::map<int, int> counts;
        for (size_t i = 0; i < frame.pixels.size(); ++i)
            counts[line_at(i % frame.width, i / frame.width)] += frame.pixels[i].is_inf ? 1 : 0;
        Blames expected;
        for (const auto& [line, argument] : arguments)
            expected.insert(fmt::format("divide-by-zero {}", line));
        ASSERT_EQ(blames_of(report), expected);
        for (const Report& finding : report.at("findings")) {
            const int line = finding.at("line");
            const Report& operands = finding.at("operands");
            EXPECT_EQ(finding.at("pixels"), counts[line]) << line;
            EXPECT_EQ(number_in(operands.at(operands.size() - 1)), arguments.at(line)) << line;
        }
    }

    /// Each of the three kernels has one fault in numbers of a 16-bit `type`.
    void expect_narrow_faults(const std::string& type, const std::array<std::string, 3>& names,
                              int root_line, int pair_line) {
        if (cuda::toolkit_include_folders().empty()) GTEST_SKIP() << "needs the toolkit's headers";
        in_each_variant([&] {
            expect_negative_root(report_of(on_quad(names[0])),
                                 fmt::format("invalid-operation {}", root_line));
        });
        in_each_variant([&] {
            const Report finding = only_finding(report_of(on_quad(names[1])),
                                                fmt::format("invalid-operation {}", pair_line));
            EXPECT_CONTAINS(finding.at("summary").get<std::string>(), "Inf - Inf");
            const PrintedNumber first(finding.at("operands").at(0));
            EXPECT_EQ(first.type, type);
            EXPECT_TRUE(std::isinf(first.value));
        });
        in_each_variant([&] {
            const Report finding =
                only_finding(report_of(on_quad(names[2])), "invalid-operation 6");
            const Report& first = finding.at("chain").at(0);
            EXPECT_EQ(line_of_step(first), 5);
            EXPECT_CONTAINS(first.at("remark").get<std::string>(), "overflow");
            EXPECT_EQ(PrintedNumber(first.at("result")).type, type);
            EXPECT_EQ(
                number_in(finding.at("operands").at(0)) + number_in(finding["operands"].at(1)),
                HUGE_VAL);
        });
    }

    std::string variant_;
};

TEST_P(ExplainedCase, EachPoleHasItsCallItsCountAndItsArgument) {
    in_each_variant([&] {
        expect_poles("log-zero", {{5, 0}}, [](size_t, size_t) { return 5; });
        expect_poles("log-operand", {{7, 0}, {9, 0}},
                     [](size_t x, size_t) { return x % 2 == 1 ? 7 : 9; });
        expect_poles("log-family", {{6, 0}, {7, 0}, {8, 0}, {9, 1}},
                     [](size_t x, size_t y) { return 6 + static_cast<int>((x + y) % 4); });
    });
}

TEST_P(ExplainedCase, AChainStartsAtThePoleBehindTheNan) {
    in_each_variant([&] {
        const Report first =
            only_finding(report_of(on_quad("entropy")), "invalid-operation 7").at("chain").at(0);
        EXPECT_EQ(line_of_step(first), 6);
        EXPECT_CONTAINS(first.at("operation").get<std::string>(), "logf");
        EXPECT_EQ(number_in(first.at("operands").at(0)), 0);
    });
}

TEST_P(ExplainedCase, HalvesAreFollowed) {
    expect_narrow_faults("f16", {"through-half", "half2", "half-overflow"}, 6, 7);
}

TEST_P(ExplainedCase, BfloatsAreFollowed) {
    expect_narrow_faults("bf16", {"through-bfloat", "bfloat2", "bfloat-overflow"}, 4, 6);
}

TEST_P(ExplainedCase, ANanIsFollowedThroughMasks) {
    for (const char* name : {"masked", "low-bits"}) {
        SCOPED_TRACE(name);
        in_each_variant(
            [&] { expect_negative_root(report_of(on_quad(name)), "invalid-operation 5"); });
    }
}

TEST_P(ExplainedCase, AColourPackedInAFloatIsHealthy) {
    in_each_variant([&] { EXPECT_EQ(blames_of(report_of(on_quad("packed-colour"))), Blames{}); });
}

TEST_P(ExplainedCase, ABitTestOrAPowerHidesANan) {
    in_each_variant([&] {
        expect_negative_root(report_of(on_quad("bit-isnan")), "invalid-operation 6 hidden");
    });
    in_each_variant([&] {
        // With fast-math, powf(NaN, 0) is NaN.
        expect_negative_root(report_of(on_quad("pow-of-nan")), variant_ == "fast-math"
                                                                   ? "invalid-operation 5"
                                                                   : "invalid-operation 5 hidden");
    });
}

TEST_P(ExplainedCase, ARecursionShowsTheCallThatMadeTheNan) {
    in_each_variant([&] {
        const Report finding =
            only_finding(report_of(on_quad("recursion"), {{2, 3}}), "invalid-operation 4");
        EXPECT_NEAR(number_in(finding.at("operands").at(0)), -0.8013225, 1e-5);
    });
    in_each_variant([&] {
        expect_negative_root(report_apart("deep-recursion", {"--param", "0=900"}),
                             "invalid-operation 3");
    });
}

TEST_P(ExplainedCase, MergedCodeHasItsOwnLineOrSaysThatItWasMerged) {
    for (const auto& marked : {std::pair{"merged", 7}, {"folded", 6}, {"summed-normals", 13}}) {
        SCOPED_TRACE(marked.first);
        in_each_variant([&] {
            const Report finding = report_of(on_quad(marked.first)).at("findings").at(0);
            EXPECT_EQ(finding.at("cause"), "invalid-operation");
            EXPECT_EQ(finding.at("hidden"), false);
            if (finding.at("line") == marked.second) return;
            const std::string words = finding.at("summary").dump() + finding.at("notes").dump();
            EXPECT_CONTAINS(words, "merged");
            EXPECT_CONTAINS(words, std::to_string(marked.second));
            EXPECT_TRUE(finding.value("inferred", false));
        });
    }
}

TEST_P(ExplainedCase, AShuffleIsReplayedWithItsWarp) {
    in_each_variant([&] {
        Request request = on_wall("shuffle");
        request.size = {8, 8};
        const Report report = report_of(request, {{3, 3}});
        EXPECT_EQ(blames_of(report), Blames{});
        EXPECT_EQ(number_in(report.at("pixel").at("color").at(0)), 0);
    });
}

TEST_P(ExplainedCase, AChainCrossesIntoTheThreadThatMadeTheNan) {
    for (const auto& crossing : {std::pair{"across-shuffle", 1}, {"across-shared", 9}}) {
        SCOPED_TRACE(crossing.first);
        in_each_variant([&] {
            const Report finding =
                only_finding(report_of(on_wall(crossing.first)), "invalid-operation 3");
            EXPECT_EQ(finding.at("pixels"), 8);
            EXPECT_EQ(finding.at("example").at(0), crossing.second);
            EXPECT_EQ(number_in(finding.at("operands").at(0)), -0.5);
            // The NaN is from the first pixel of the row, and each warp takes 8 x 4 pixels.
            const int row = finding["example"].at(1);
            EXPECT_EQ(blamed_step(finding).at("thread"),
                      (Report{row % 4 * 8 + row / 4 * 64, 0, 0}));
        });
    }
}

TEST_P(ExplainedCase, ABlockReductionIsHealthy) {
    in_each_variant([&] {
        EXPECT_EQ(blames_of(report_of(on_wall("block-sum"))), Blames{});
        const Report report = report_of(on_wall("block-sum"), {{11, 5}});
        EXPECT_EQ(blames_of(report), Blames{});
        EXPECT_EQ(number_in(report.at("pixel").at("color").at(0)), 960);
    });
}

TEST_P(ExplainedCase, ARaceHasBothLines) {
    in_each_variant([&] {
        const Report findings = report_of(on_wall("race")).at("findings");
        ASSERT_EQ(findings.size(), 1U);
        EXPECT_EQ(findings[0].at("cause"), "race");
        for (const int line : {6, 7})
            EXPECT_FALSE(steps_on_line(findings[0].at("chain"), line).empty()) << line;
    });
}

TEST_P(ExplainedCase, UnwrittenSharedMemoryAndLoopVariablesAreNamed) {
    in_each_variant([&] {
        EXPECT_EQ(
            only_finding(report_of(on_quad("unwritten-shared")), "uninitialised 6").at("variable"),
            "tile[1]");
    });
    in_each_variant([&] {
        EXPECT_EQ(
            only_finding(report_of(on_quad("unwritten-turn")), "uninitialised 9").at("variable"),
            "w");
    });
}

TEST_P(ExplainedCase, AFailedAssertSaysWhy) {
    in_each_variant([&] {
        const Report chain = only_finding(report_apart("assert-root"), "assertion 5").at("chain");
        EXPECT_EQ(chain.at(0).at("operation"), "sqrt");
        EXPECT_EQ(line_of_step(chain.at(0)), 3);
        EXPECT_EQ(chain.at(1).at("operands").size(),
                  chain.at(1).at("operation") == "isnan" ? 1 : 2);
    });
    in_each_variant([&] {
        // Only the optimiser makes a NaN of the unwritten element, so under -G the assert may hold.
        const Report report = report_apart("assert-unwritten");
        const bool holds =
            variant_ == "debug" && report.at("findings").at(0).at("cause") != "assertion";
        EXPECT_EQ(only_finding(report, holds ? "uninitialised 5" : "assertion 6").at("variable"),
                  "weights[1]");
    });
}

TEST_P(ExplainedCase, ANanThatGoesIntoARayIsHidden) {
    in_each_variant([&] {
        Request request = on_quad("nan-ray");
        request.mesh.clear();
        expect_negative_root(report_of(request), "invalid-operation 6 hidden");
    });
}

TEST_P(ExplainedCase, ALoopsTurnIsGivenByNumber) {
    in_each_variant([&] {
        Request request = on_quad("loop-turn");
        request.params[0] = 40;
        const Report report = report_of(request, {{6, 6}});
        const Report turns = Report::parse(R"([{"line": 5, "turn": 20}])");
        EXPECT_EQ(blamed_step(only_finding(report, "invalid-operation 8")).at("turns"), turns);
        const Report& values = report.at("pixel").at("values");
        EXPECT_TRUE(std::ranges::any_of(steps_on_line(values, 8), [&](const Report& step) {
            return step.at("turns") == turns;
        }));
        // This line halves the number of its turn.
        for (const Report& step : steps_on_line(values, 6)) {
            if (step.at("operation") != "mul") continue;
            EXPECT_EQ(step.at("turns").at(0).at("turn"), 2 * number_in(step.at("result")));
        }
    });
}

TEST_P(ExplainedCase, IntegersAreShownAsIntegers) {
    if (cuda::toolkit_include_folders().empty()) GTEST_SKIP() << "needs the toolkit's headers";
    in_each_variant([&] {
        const Report report = report_of(on_quad("random-state"), {{6, 6}});
        EXPECT_EQ(blames_of(report), Blames{});
        int integers = 0;
        for (const Report& step : report.at("pixel").at("values")) {
            if (step.at("result").is_null()) continue;
            const PrintedNumber result(step["result"]);
            integers += result.is_real() ? 0 : 1;
            EXPECT_NE(step.at("operation"), "curand_init") << "it returns nothing";
            // The only floats are the ten samples, each up to 1, and their sum.
            const long double most = step["operation"] == "curand_uniform" ? 1 : 10;
            EXPECT_TRUE(!result.is_real() || result.value == 0 ||
                        (result.value > 1e-10L && result.value <= most))
                << step;
        }
        EXPECT_GT(integers, 0);
    });
}

TEST_P(ExplainedCase, AnArrayTooLargeForAThreadIsNamed) {
    in_each_variant([&] {
        const Report finding = report_apart("large-array", {"-D", "N=200000"}).at("findings").at(0);
        EXPECT_EQ(finding.value("variable", ""), "a");
        EXPECT_CONTAINS(finding.dump(), "local");
        EXPECT_LACKS(finding.dump(), "recursion");
    });
}

NANCAST_ON_PTX_DEVICES(ExplainedCase);

}  // namespace
}  // namespace nancast::test
