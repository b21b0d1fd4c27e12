// From options to jobs, and from frames to pictures.
#include <cmath>

#include "raycast/picture.h"
#include "raycast/request/options.h"
#include "render/scenes.h"
#include "support/files.h"

namespace nancast::test {
namespace {

std::string error_setting(std::string_view name, std::string_view text) {
    Request request;
    return error_of([&] {
        std::ranges::find(request_options(), name, &RequestOption::name)->set(request, text);
    });
}

TEST(Options, EachGivesBackWhatItWasSetTo) {
    const std::map<std::string_view, std::string> samples = {{"size", "3x2"},
                                                             {"eye", "0.1,-2,1e+30"},
                                                             {"target", "1,2,3"},
                                                             {"up", "0,0,1"},
                                                             {"fov", "33.5"},
                                                             {"rays", "a b.npy"},
                                                             {"kernel", "k.cu"},
                                                             {"include", "inc"},
                                                             {"define", "A=1"},
                                                             {"param", "15=nan"},
                                                             {"example", "crack"},
                                                             {"variant", "fast-math"},
                                                             {"device", "emulator"},
                                                             {"arch", "sm_86"},
                                                             {"timeout", "0.5"},
                                                             {"show", "cost"},
                                                             {"ao", "8"},
                                                             {"samples", "16"},
                                                             {"compiler", "nvcc"},
                                                             {"set", "gain=1,2"},
                                                             {"no-textures", "true"},
                                                             {"no-highlight", "true"},
                                                             {"fail-on", "nan,hidden"},
                                                             {"skip-bad", "true"},
                                                             {"allow-outside", "true"}};
    for (const RequestOption& option : request_options()) {
        Request request;
        EXPECT_TRUE(option.get(request).empty()) << option.name;
        option.set(request, samples.at(option.name));
        EXPECT_EQ(option.get(request), std::vector{samples.at(option.name)});
    }
}

TEST(Options, ABadValueIsNamed) {
    EXPECT_CONTAINS(error_setting("size", "10"), "not WxH");
    EXPECT_CONTAINS(error_setting("size", "0x5"), "no pixels");
    EXPECT_CONTAINS(error_setting("size", "99999x99999"), "limit");
    EXPECT_CONTAINS(error_setting("eye", "1,5,2,5,3"), "three numbers");
    EXPECT_CONTAINS(error_setting("eye", "1,nan,2"), "'nan'");
    EXPECT_CONTAINS(error_setting("fov", "45,5"), "decimals with a point");
    EXPECT_CONTAINS(error_setting("fov", "180"), "between 0 and 180");
    EXPECT_CONTAINS(error_setting("param", "16=1"), "from 0 to 15");
    EXPECT_CONTAINS(error_setting("ao", "-1"), "whole number");
    EXPECT_CONTAINS(error_setting("show", "normals"), "shaded, normal");
    EXPECT_CONTAINS(error_setting("fail-on", "nan,"), "not one of");
}

TEST(Options, ACommandLineQuotesTheUsersText) {
    Request request;
    request.mesh = "-it's.obj";
    request.defines = {"A=$(x)"};
    EXPECT_EQ(command_line("view", request), R"(nancast view './-it'\''s.obj' -D 'A=$(x)')");
}

TEST(Workspace, KeepsAMeshUntilItsFileChanges) {
    const ScratchFolder folder;
    Request request;
    request.mesh = folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n");
    const Job first = workspace().job_for(request);
    EXPECT_EQ(workspace().job_for(request).model, first.model);
    folder.write("a.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\nf 3 2 1\n");
    EXPECT_EQ(workspace().job_for(request).model->mesh().faces.size(), 2U);
}

TEST(Picture, SrgbIsTheNearestByte) {
    for (int i = 0; i <= 100'000; ++i) {
        const float linear = float(i) / 100'000;
        const double shown =
            linear <= 0.0031308 ? 12.92 * linear : 1.055 * std::pow(linear, 1 / 2.4) - 0.055;
        ASSERT_NEAR(srgb_byte(linear), 255 * shown, 0.5001) << linear;
    }
}

TEST(Picture, TheFlagsDecideTheHighlight) {
    EXPECT_EQ(display_color({{0, 0, 0}, flag::nan}, {}), nan_color);
    EXPECT_EQ(display_color({{0, 0, 0}, flag::inf}, {Show::depth}), inf_color);
    EXPECT_EQ(display_color({{NAN, INFINITY, -1}, flag::nan}, {Show::shaded, false}),
              (Rgb8{0, 255, 0}));
}

}  // namespace
}  // namespace nancast::test
