// What a user's file may hold, and what they are told when it is wrong.
#include "compile/includes.h"
#include "kernels/kernels.h"
#include "raycast/code/kernel_report.h"
#include "support/process.h"

namespace nancast::test {
namespace {

class UserCode : public OnPtxDevice {
protected:
    /// Runs the program, since a fault loses the GPU for its process.
    static Outcome render_file(const std::string& text, std::vector<std::string> options = {}) {
        const ScratchFolder folder;
        options.insert(options.begin(),
                       {"render", "--device", device_word(), "--size", "32x24", "--kernel",
                        folder.write("mine.cu", text), "-o", folder / "out.png"});
        return run_nancast(options);
    }
};

TEST_P(UserCode, EverydayCodeRunsWithItsOwnHelpers) {
    for (const char* variant : {"default", "debug"}) {
        Job job = job_on_one_face(kernel_file("everyday.cu", {"OFFSET=1000"}), variant);
        job.params[0] = 9;
        const Vec3 color = run(job).pixels.at(0, 0).color;
        EXPECT_EQ(color.x, 101);
        EXPECT_EQ(color.y, (3 + 1 + 1) + 4 + 6);
        EXPECT_FLOAT_EQ(color.z, 1 + 1 + 81 + 1000);
        EXPECT_EQ(ptx_of(job)->warnings.size(), 0);
    }
}

TEST_P(UserCode, TheScenesRaysUseTheUsersIntersect) {
    MeshBuilder mesh("floors");
    for (const float z : {0.0F, 2.0F, 5.0F}) {
        mesh.add_triangle({0, 0, z}, {2, 2, z}, {0, 2, z}, {1, 1, 1});
    }
    const auto model = std::make_shared<Model>(mesh.finish());
    const auto seen = [&](std::vector<std::string> defines, float reach) {
        Job job = job_on_one_face(kernel_file("mirror.cu", std::move(defines)));
        job.model = model;
        job.params[3] = reach;
        const Vec3 color = run(job).pixels.at(0, 0).color;
        return std::vector<float>{std::round(color.x), color.y, color.z};
    };
    EXPECT_EQ(seen({}, 3), (std::vector<float>{2, 1, 1}));
    EXPECT_EQ(seen({}, 1), (std::vector<float>{2, 1, 0}));
    EXPECT_EQ(seen({"BLIND_TO=1"}, 3), (std::vector<float>{5, 2, 0}));
}

TEST_P(UserCode, LitIsTheBuiltInShading) {
    Job job = job_on_one_face(kernel_of(shade_with("return scene.lit(s);")), "strict");
    const Pixel lit = run(job).pixels.at(0, 0);
    job.kernel = nullptr;
    EXPECT_EQ(lit.flags, flag::hit);
    EXPECT_EQ(lit.color, run(job).pixels.at(0, 0).color);
}

TEST_P(UserCode, PrintfIsSilentInAFrame) {
    const Outcome outcome =
        render_file(shade_with(R"(printf("SEEN %f\n", s.hit.t); return s.color;)"));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_LACKS(outcome.out + outcome.err, "SEEN");
    EXPECT_CONTAINS(outcome.out + outcome.err, "using shade from");
}

TEST_P(UserCode, AFaultEndsWithStatusThreeAndAdvice) {
    for (const char* body : {"return {*(float*)size_t(scene.param(0) + 64), 0, 0};",
                             "assert(s.triangle < 0); return s.color;"}) {
        const Outcome outcome = render_file(shade_with(body));
        EXPECT_EQ(outcome.status, 3) << body;
        EXPECT_CONTAINS(outcome.err, GetParam() == DeviceKind::gpu ? "emulator" : "mine.cu:1");
    }
}

TEST_P(UserCode, ASlowKernelEndsAtTheTimeout) {
    // About a second on a GPU, which nothing could stop if the loop were endless.
    const Outcome outcome = render_file(
        shade_with("float x = s.hit.t; for (int i = 0; i < 400000000; ++i) x = x * x - 1.5f;"
                   "return {x, 0, 0};"),
        {"--timeout", "0.1"});
    EXPECT_EQ(outcome.status, 3);
    EXPECT_CONTAINS(outcome.err, "--timeout");
}

TEST_P(UserCode, AnOlderArchitectureRunsAndANewerOneNeedsTheEmulator) {
    const auto compiled_for = [](const char* arch) {
        return render_file(shade_with("return s.color;"), {"--arch", arch});
    };
    EXPECT_EQ(compiled_for("sm_75").status, 0);
    const Outcome newest = compiled_for("sm_121");
    const bool runs = GetParam() == DeviceKind::emulator || device().arch() == "sm_121";
    EXPECT_EQ(newest.status, runs ? 0 : 3) << newest.err;
    EXPECT_EQ(newest.err.find("--arch sm_121 is too new") == std::string::npos, runs);
}

NANCAST_ON_PTX_DEVICES(UserCode);

class Compiling : public testing::Test {
protected:
    void SetUp() override { SKIP_WITHOUT_NVRTC(); }

    static std::string error_in(const UserKernel& kernel, Stage stage = Stage::ptx) {
        return error_of([&] { compile_kernel(job_on_one_face(kernel), Entry::user_only, stage); });
    }
    static std::string error_in(const std::string& text) { return error_in(kernel_of(text)); }

    static std::string code_of(const UserKernel& kernel) {
        return compile_kernel(job_on_one_face(kernel), Entry::user_only, Stage::ptx)->ptx;
    }

    const std::string plain_shade = shade_with("return s.color;");
};

TEST_F(Compiling, ErrorsPointAtTheUsersLine) {
    EXPECT_CONTAINS(error_in(shade_with("\n\nreturn nope;")),
                    "mine.cu:3: error: identifier \"nope\" is undefined\n  return nope;");
    EXPECT_CONTAINS(error_in("\n#include \"absent.h\"\n"), "mine.cu:2: error: cannot open");
    const std::string unclosed = error_in(plain_shade + "void f() {\n");
    EXPECT_CONTAINS(unclosed, "mine.cu:2: error: expected a \"}\" at the end of the file");
    EXPECT_LACKS(unclosed, "nancast/");
    EXPECT_CONTAINS(error_in(shade_with("return {dot(s.normal, s.view), 0, 0};")),
                    "identifier \"dot\" is undefined");
    const UserKernel bodiless =
        kernel_of(shade_with("return {f(s.hit.t), 0, 0};", "\nfloat f(float);"));
    for (const Stage stage : {Stage::ptx, Stage::cubin}) {
        EXPECT_CONTAINS(error_in(bodiless, stage),
                        "mine.cu:2: f(float) is called, but has no body");
    }
}

TEST_F(Compiling, AWrongSignatureIsNeverPassedOver) {
    EXPECT_CONTAINS(
        error_in("// shade\nfloat3 shade(const nancast::Surface&, const nancast::Scene&) {"
                 "return {}; }"),
        "mine.cu:2: shade has the wrong signature");
    for (const char* wrong :
         {"bool intersect(const nancast::Ray&, const nancast::Triangle&, nancast::Hit) { return 1; "
          "}",
          "namespace { template <class T> bool intersect(T) { return 1; } }", "int intersect;"}) {
        EXPECT_CONTAINS(error_in(plain_shade + wrong), "intersect") << wrong;
    }
    EXPECT_CONTAINS(error_in("// " + plain_shade), "defines neither shade nor intersect");
    EXPECT_EQ(error_in(plain_shade + "float shade(float x) { return x; }"), "");
}

TEST_F(Compiling, DefinesStayText) {
    EXPECT_EQ(error_in(kernel_of(shade_with("return s.color * TWICE(ON);"),
                                 {"ON", "TWICE(a)=(2 * a)", "x=broken", "Real=int"})),
              "");
    for (const char* define : {"A=1\n#error", "A B=1", "=1", "A=\\"}) {
        EXPECT_CONTAINS(error_in(kernel_of(plain_shade, {define})), "-D ");
    }
    EXPECT_LACKS(code_of(kernel_of(shade_with("assert(s.triangle); return s.color;"), {"NDEBUG"})),
                 "__assertfail");
}

TEST_F(Compiling, AChangedIncludeIsSeen) {
    const ScratchFolder folder;
    folder.write("src/math.h", "#include \"kernel/ray.h\"\n");
    UserKernel kernel{folder / "src/my \"kernel\".cu",
                      shade_with("return {value(), 0, 0};", "#include \"math.h\"\n"),
                      true,
                      {folder / "lib"},
                      {}};
    const std::string header = folder.write("lib/kernel/ray.h", "float value() { return 2; }");
    EXPECT_CONTAINS(code_of(kernel), "0f40000000");
    folder.write("lib/kernel/ray.h", "float value() { return 4; }");
    EXPECT_CONTAINS(code_of(kernel), "0f40800000");
    EXPECT_EQ(find_includes(kernel).files, (std::vector<Path>{folder / "src/math.h", header}));

    kernel.text = shade_with("return {value(), 0, 0};", "#include CHOSEN\n");
    kernel.defines = {"CHOSEN=<kernel/ray.h>"};
    EXPECT_CONTAINS(code_of(kernel), "0f40800000");
    folder.write("lib/kernel/ray.h", "\nfloat value() { return }");
    EXPECT_CONTAINS(error_in(kernel), header + ":2: error");
}

TEST_F(Compiling, LineTablesTellWhoseCodeItIs) {
    const auto code =
        ptx_of(job_on_one_face(kernel_of(shade_with("return s.color * acosf(s.hit.u);"))));
    std::map<std::string, FileOwner> owners;
    for (const auto& [number, file] : code->module()->files)
        owners[file] = code->source.owner_of(file);
    EXPECT_EQ(owners.at("mine.cu"), FileOwner::user);
    EXPECT_EQ(owners.at("nancast/kernel/vector.h"), FileOwner::subject);
    EXPECT_EQ(owners.at("nancast/compat/math_wrappers.h"), FileOwner::library);
}

TEST_F(Compiling, TheToolkitsHeadersAreAtHand) {
    if (cuda::toolkit_include_folders().empty()) GTEST_SKIP() << "needs the toolkit's headers";
    EXPECT_EQ(error_in(shade_with("return s.color * CUDART_PI_F * float(__half(s.hit.u));",
                                  "#include <cuda_fp16.h>\n#include <math_constants.h>\n"
                                  "#include <cstdint>\n#include <cuda/std/limits>\n")),
              "");
}

TEST_F(Compiling, TheReportNamesFunctionsAndIdleSwitches) {
    const std::string text = shade_with("return {sqrtf(s.hit.u), s.hit.v, 0};");
    const KernelReport report = report_on_kernel(
        job_on_one_face(kernel_of(text), "prec-sqrt=off,prec-div=off,scratch=shared"));
    EXPECT_EQ(report.functions, std::vector<std::string>{"shade"});
    EXPECT_EQ(report.notes,
              (std::vector<std::string>{
                  "using shade from mine.cu, and the built-in intersect",
                  "prec-div=off, scratch=shared leave the code of mine.cu as it was"}));
}

TEST_F(Compiling, AnUnknownArchitectureListsTheKnown) {
    Job job = job_on_one_face(kernel_of(plain_shade));
    job.arch = "sm_20";
    EXPECT_CONTAINS(error_of([&] { ptx_of(job); }), "can't compile for sm_20; it knows sm_75");
}

TEST(KernelFile, WithOnlyShadeRayIsNotTakenForAProgram) {
    SKIP_WITHOUT_NVRTC();
    const ScratchFolder folder;
    const Path file = folder.write("sky.cu", R"(#include <nancast/kernel.h>
__device__ nancast::Vec3 shade_ray(const nancast::Ray& ray, const nancast::Scene&) {
    float sky[3];
    sky[0] = sky[1] = 1;
    return {ray.direction.y * sky[2], sky[0], sky[1]};
})");
    const Outcome outcome =
        run_nancast({"explain", file, "--size", "2x2", "--fail-on", "uninitialised"});
    EXPECT_EQ(outcome.status, 1) << outcome.err;
    EXPECT_CONTAINS(outcome.out, "sky[2]");
}

}  // namespace
}  // namespace nancast::test
