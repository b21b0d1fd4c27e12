// The checker itself, on reports that were tampered with.
#include <bit>
#include <nlohmann/json.hpp>

#include "base/error.h"
#include "explain/recompute.h"
#include "explaining.h"

namespace nancast::test {
namespace {

Report printed_float(float value) {
    return {{"value", fmt::format("{}", value)},
            {"bits", fmt::format("0x{:08x}", std::bit_cast<uint32_t>(value))}};
}

Report printed_as(const std::string& type, const std::string& value, const std::string& bits) {
    return {{"value", value}, {"bits", bits}, {"type", type}};
}

bool is_accepted(const std::string& operation, const std::vector<Report>& operands,
                 const Report& result, bool is_fast = false) {
    const Report step = {{"operation", operation}, {"operands", operands}, {"result", result}};
    return miscalculation(step, is_fast).empty();
}

TEST(RecomputedStep, OfFloatsHasOnlyItsOwnResult) {
    struct Step {
        std::string operation;
        std::vector<float> operands;
        float right, wrong;
    };
    const std::vector<Step> steps = {
        {"add", {1, 2}, 3, 3.000001F},
        {"sub", {INFINITY, INFINITY}, NAN, 0},
        {"mul", {1e30F, -1e30F}, -INFINITY, INFINITY},
        {"mul", {1e-40F, 1e30F}, 0, 1},
        {"div", {1, 4}, 0.25F, 4},
        {"max", {NAN, 0}, 0, NAN},
        {"logf", {1}, 0, NAN},
        {"logf", {-0.55F}, NAN, -INFINITY},
        {"powf", {-2, 2}, 4, NAN},
        {"erfinvf", {0.5F}, 0.47693628F, 0.478F},
        {"cyl_bessel_i1f", {2}, 1.5906369F, 2.2795853F},
        {"sincosf", {0}, 1, 0.5F},
    };
    for (const Step& step : steps) {
        std::vector<Report> operands(step.operands.size());
        std::ranges::transform(step.operands, operands.begin(), printed_float);
        EXPECT_TRUE(is_accepted(step.operation, operands, printed_float(step.right)))
            << step.operation;
        EXPECT_FALSE(is_accepted(step.operation, operands, printed_float(step.wrong)))
            << step.operation;
    }
    const Report two = printed_float(2);
    EXPECT_TRUE(is_accepted("powf", {printed_float(-2), two}, printed_float(NAN), true));
    EXPECT_FALSE(is_accepted("mul", {two}, printed_float(4)));
    EXPECT_FALSE(is_accepted("unheard_of", {two}, two));
}

TEST(RecomputedStep, KnowsHalvesAndIntegers) {
    const Report half = printed_as("f16", "300", "0x5cb0"),
                 bfloat = printed_as("bf16", "300", "0x4396");
    EXPECT_TRUE(is_accepted("mul", {half, half}, printed_as("f16", "inf", "0x7c00")));
    EXPECT_FALSE(is_accepted("mul", {bfloat, bfloat}, printed_as("bf16", "inf", "0x7f80")));
    const Report minus = printed_as("s32", "-8", "0xfffffff8"),
                 one = printed_as("s32", "1", "0x00000001");
    EXPECT_TRUE(is_accepted("shr", {minus, one}, printed_as("s32", "-4", "0xfffffffc")));
    EXPECT_FALSE(is_accepted("xor", {minus, one}, minus));
    EXPECT_TRUE(is_accepted("cast", {printed_float(-8.5F)}, minus));
    EXPECT_FALSE(is_accepted("cast", {printed_float(8)}, minus));
    for (const Report& number : {half, bfloat, minus})
        EXPECT_TRUE(PrintedNumber(number).reads_back());
    EXPECT_FALSE(PrintedNumber(printed_as("u32", "-8", "0xfffffff8")).reads_back());
}

class TamperedReport : public Explaining {};

TEST_P(TamperedReport, BreaksItsRule) {
    const Job job =
        wall_job(std::string(shade) + "return {0, sqrtf(s.pixel.x - 4.0f), 0}; }", "debug");
    const Report whole = explanation_json(explain_frame(device(), job));
    const Report pixel = explanation_json(explain_pixel(device(), job, {8, 2}));
    TrueFrame frame = true_frame(device(), job, true);

    const auto expect_breach = [&](int rule, Report report, const std::string& path,
                                   const Report& value) {
        report.at(Report::json_pointer(path)) = value;
        EXPECT_CONTAINS(testing::PrintToString(untruths(report, frame)),
                        fmt::format("rule {}", rule))
            << path;
    };
    const size_t steps = whole["findings"].at(0)["chain"].size();
    expect_breach(1, whole, "/findings", Report::array());
    expect_breach(1, whole, "/findings/0/pixels", 31);
    expect_breach(1, whole, "/findings/0/hidden", true);
    expect_breach(1, whole, "/findings/0/line", 1);
    expect_breach(1, whole, "/pixels/nan", 0);
    expect_breach(2, whole, "/findings/0/operands/0", printed_float(-9));
    expect_breach(2, whole, "/findings/0/chain/0/result", printed_float(9));
    expect_breach(2, pixel, "/pixel/values/0/result/value", "99");
    expect_breach(3, whole, "/replay_matches_gpu", false);
    expect_breach(3, whole, "/findings/0/example", {8, 2});
    expect_breach(3, whole, fmt::format("/findings/0/chain/{}/remark", steps - 1),
                  "the pixel's red is nan");
    expect_breach(3, pixel, "/pixel/color/1", printed_float(3));
    expect_breach(4, whole, "/findings/0/file", "nancast/output.h");
    expect_breach(4, whole, "/findings/0/fix", "Guard the division.");
    expect_breach(5, whole, "/differing_under_watch", 1);
    expect_breach(5, pixel, "/notes", Report::array({"Something may be wrong."}));

    frame.pixels[0].origin.clear();
    EXPECT_EQ(untruths(whole, frame),
              std::vector<std::string>{"rule 1: no finding counts pixel 0,0"});
}

NANCAST_ON_THESE_DEVICES(TamperedReport, DeviceKind::emulator);

}  // namespace
}  // namespace nancast::test
