// The table of variants, and `compare`.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "base/text.h"
#include "image/png.h"
#include "kernels/kernels.h"
#include "raydebug/measure.h"
#include "support/process.h"

namespace nancast::test {
namespace {

using Names = std::vector<std::string>;

TEST(Variants, NamesParseBack) {
    for (const Preset& preset : presets()) {
        EXPECT_EQ(variant_name(preset.variant), preset.name);
        for (const Switch& row : switches()) {
            for (const Variant& flipped : row.flips_of(preset.variant)) {
                EXPECT_NE(flipped, preset.variant);
                EXPECT_EQ(parse_variant(variant_name(flipped)), flipped);
            }
        }
    }
    EXPECT_EQ(variant_name(parse_variant("fmad=off, scratch=volatile")), "strict,scratch=volatile");
}

TEST(Variants, ABadSpecListsTheChoices) {
    const auto error_in = [](const char* spec) { return error_of([&] { parse_variant(spec); }); };
    EXPECT_CONTAINS(error_in("O3"), "the presets are default, debug");
    EXPECT_CONTAINS(error_in(""), "no preset ''");
    EXPECT_CONTAINS(error_in("fmad"), "as in fmad=off");
    EXPECT_CONTAINS(error_in("default,fma=off"), "the switches are debug, fmad");
    EXPECT_CONTAINS(error_in("default,fmad=no"), "its values are on, off");
    EXPECT_CONTAINS(error_in("strict,debug"), "'debug' is not SWITCH=VALUE");
}

TEST(Variants, ThePageHasTheTable) {
    std::string page = read_file(source_path("docs/variants.md"));
    std::erase(page, '`');
    for (const Switch& row : switches()) {
        const std::string values = join({row.values.begin(), row.values.end()}, ", ");
        EXPECT_CONTAINS(page, fmt::format("| {} | {} | {} |", row.name, values, row.help));
    }
    for (const Preset& preset : presets()) {
        EXPECT_CONTAINS(page, fmt::format("| {} | {} |", preset.name, preset.help));
    }
}

TEST(Variants, EachValueOfEachSwitchCompilesToOtherCode) {
    SKIP_WITHOUT_NVRTC();
    Job job = job_on_one_face(kernel_file("sound.cu", {"EXTRA=sinf(level)"}));
    const auto instructions = [](const Job& each) {
        std::string code;
        const auto compiled = ptx_of(each);
        for (const std::string_view line : split(compiled->ptx, '\n')) {
            if (line.starts_with('\t') && !line.starts_with("\t.")) code += line;
        }
        return code;
    };
    std::set<std::string> seen{instructions(job)};
    for (const Switch& row : switches()) {
        for (const Variant& variant : row.flips_of({})) {
            job.variant = variant;
            EXPECT_TRUE(seen.insert(instructions(job)).second) << variant_name(variant);
        }
    }
}

class Switches : public OnPtxDevice {};

TEST_P(Switches, PlumbingChangesNoBitInStrict) {
    Job job = example_job("cosine-over-one", "strict", {37, 29});
    job.kernel = std::make_shared<UserKernel>(kernel_file("sound.cu", {"EXTRA=1"}));
    job.params = {0.1F, 2, 0.3F, 4, 5e-3F};
    const Variant strict = job.variant;
    const Frame expected = run(job);
    ASSERT_GT(expected.counts.hit, 400);
    for (const char* name : {"params", "order", "accel", "scratch"}) {
        for (const Variant& variant : find_switch(name)->flips_of(strict)) {
            job.variant = variant;
            EXPECT_EQ(count_differing(expected, run(job)), 0) << variant_name(variant);
        }
    }
    job.variant = parse_variant("strict,params=literal");
    job.params[0] = 7;
    EXPECT_GT(count_differing(expected, run(job)), 0);
}

NANCAST_ON_PTX_DEVICES(Switches);

class Compare : public OnPtxDevice {
protected:
    static nlohmann::json compare(std::vector<std::string> words, int status = 0) {
        words.insert(words.begin(), {"compare", "--json", "--device", device_word()});
        const Outcome outcome = run_nancast(words);
        EXPECT_EQ(outcome.status, status) << outcome.err;
        return nlohmann::json::parse(outcome.out);
    }
};

TEST_P(Compare, UnwrittenCrossRestsOnDebugAndScratch) {
    const nlohmann::json report = compare({"--example", "unwritten-cross", "--size", "24x18"});
    // all-pairs brings the same NaN to the rays that the tree keeps from every face.
    EXPECT_EQ(report["responsible"], (Names{"debug", "scratch", "accel"}));
    const nlohmann::json &optimised = report["variants"][0], &debug = report["variants"][1];
    EXPECT_GT(optimised["nan"], 200);
    EXPECT_EQ(optimised["differing"], 0);
    EXPECT_EQ(debug["name"], "debug");
    EXPECT_EQ(debug["nan"], 0);
    EXPECT_EQ(debug["holes"], 0);
    EXPECT_EQ(debug["differing"], optimised["nan"]);
}

TEST_P(Compare, FusedRootRestsOnContraction) {
    const ScratchFolder folder;
    const nlohmann::json report =
        compare({"--example", "fused-root", "--size", "40x30", "--variants", "default",
                 "default,fmad=off", "--fail-on", "nan", "-o", folder / "sheet.png"},
                1);
    EXPECT_EQ(report["responsible"], (Names{"debug", "fmad"}));
    for (const nlohmann::json& flip : report["flips"]) {
        if (flip["name"] != "order=raster" && flip["name"] != "ftz=on") continue;
        EXPECT_EQ(flip["same_user_code"], flip["name"] == "order=raster");
    }
    EXPECT_EQ(report["changes_values"], Names{});
    EXPECT_EQ(report["variants"][1]["name"], "default,fmad=off");
    EXPECT_EQ(report["variants"][1]["nan"], 0);
    const Image<Rgb8> sheet = read_png(folder / "sheet.png").image;
    EXPECT_GT(std::ranges::count(sheet.pixels, nan_color),
              256 * report["variants"][0]["nan"].get<int>());
}

NANCAST_ON_PTX_DEVICES(Compare);

TEST(CompareOnCpu, TheBuiltInKernelHasNothingToAnswerFor) {
    const Outcome outcome = run_nancast({"compare", "--device", "cpu", "--size", "96x72"});
    EXPECT_EQ(outcome.status, 0);
    EXPECT_CONTAINS(outcome.out, "responsible for NaN: none");
    EXPECT_CONTAINS(outcome.out, "change values: none");
    EXPECT_CONTAINS(outcome.err, "no compiler flag was flipped");
    EXPECT_EQ(run_nancast({"compare", "--variants", "nope"}).status, 2);
}

Frame frame_of_greys(const std::vector<float>& greys) {
    Frame frame;
    frame.pixels.size = frame.hits.size = {int(greys.size()), 1};
    for (const float grey : greys) {
        frame.pixels.pixels.push_back({{grey, grey, grey}, flag::hit});
        frame.hits.pixels.push_back({1, 0});
    }
    return frame;
}

TEST(Measuring, RoundingAndMovedEdgesAreNoChangeOfValue) {
    const Frame baseline = frame_of_greys({0.2F, 0.2F, 0.9F, 0.9F});
    const auto moved = [&](const std::vector<float>& greys, bool has_neighbours = true) {
        return measure_changes(baseline, frame_of_greys(greys), has_neighbours).value_moved;
    };
    EXPECT_EQ(moved({0.20001F, 0.2F, 0.9F, 0.9F}), 0);
    EXPECT_EQ(moved({0.2F, 0.9F, 0.9F, 0.9F}), 0);
    EXPECT_EQ(moved({0.2F, 0.9F, 0.9F, 0.9F}, false), 1);
    EXPECT_EQ(moved({0.21F, 0.5F, 0.9F, 0.9F}), 2);

    Frame swallowed = baseline;
    swallowed.pixels.at(2, 0).flags |= flag::hidden;
    EXPECT_EQ(measure_changes(baseline, swallowed, true).nan_moved, 1);
}

TEST(Measuring, HolesAndWrongTrianglesAreCountedAndMarked) {
    const Frame reference = frame_of_greys(std::vector<float>(5000, 0.5F));
    Frame frame = reference;
    frame.hits.at(10, 0) = {scalar::infinity(), no_triangle};
    frame.hits.at(2000, 0) = {1.5F, 7};
    frame.hits.at(3000, 0) = {1.000001F, 7};
    const GeometryErrors errors = measure_geometry(reference, frame);
    EXPECT_EQ(errors.holes, 1);
    EXPECT_EQ(errors.wrong_triangles, 1);
    const Image<Rgb8> picture = thumbnail(frame, reference, {});
    EXPECT_EQ(std::ranges::count(picture.pixels, hole_color), picture.size.height);
    EXPECT_EQ(std::ranges::count(picture.pixels, wrong_triangle_color), picture.size.height);
}

}  // namespace
}  // namespace nancast::test
