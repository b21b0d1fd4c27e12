// What shortens the wait for the compiler must change no result.
#include "base/error.h"
#include "kernels/kernels.h"
#include "raydebug/compare.h"

namespace nancast::test {
namespace {

class QuickBuilds : public OnPtxDevice {};
NANCAST_ON_PTX_DEVICES(QuickBuilds);

TEST_P(QuickBuilds, TheLibraryOfADebugBuildGivesTheBitsOfStrict) {
    const Job debug = example_job("fused-root", "debug");
    const auto size_of_library_functions = [](const ptx::Module& module) {
        size_t size = 0;
        for (const ptx::Function& function : module.functions) {
            if (function.name.find("surface_at") != std::string::npos) size += function.body.size();
        }
        return size;
    };
    const auto code = ptx_of(debug);
    EXPECT_TRUE(code->module()->is_debug());
    EXPECT_LT(3 * size_of_library_functions(*code->module()),
              size_of_library_functions(ptx::parse(code->ptx)));
    EXPECT_EQ(count_differing(run(debug), run(example_job("fused-root", "strict"))), 0U);
}

TEST_P(QuickBuilds, EachRowIsToldBeforeTheNextIsMeasured) {
    Job job = job_on_one_face(kernel_of(shade_with("return {sqrtf(-s.hit.t), 0, 0};")));
    job.arch = device().arch();
    std::string told;
    std::stop_source stop;
    const auto on_row = [&](const Comparison& comparison, size_t row) {
        told += fmt::format("{}: {} {} {}; ", row, comparison.variants[0].counts.nan,
                            comparison.variants[1].counts.nan, comparison.flips.size());
        if (row == 1) stop.request_stop();
    };
    const std::vector<NamedVariant> rows{{"default", {}}, {"strict", parse_variant("strict")}};
    EXPECT_CONTAINS(error_of([&] {
                        compare_frames(device(), job, rows,
                                       {.abandon = stop.get_token(), .on_row = on_row});
                    }),
                    "abandoned");
    EXPECT_EQ(told, "0: 1 0 0; 1: 1 1 0; ");
}

TEST_P(QuickBuilds, AKernelHasTheTextureCodeOnlyIfTheMeshHasTextures) {
    const auto reads_textures = [](const Job& job) {
        return ptx_of(job)->ptx.find("kernel/texture.h") != std::string::npos;
    };
    Job job = job_on_one_face(kernel_of(shade_with("return s.color;")));
    EXPECT_FALSE(reads_textures(job));
    Mesh mesh = job.model->mesh();
    mesh.textures.faces = {{{}, no_index}};
    job.model = std::make_shared<const Model>(std::move(mesh));
    EXPECT_TRUE(reads_textures(job));
}

TEST(ShippedCode, HasWhatTheEmulatorNeedsBesideAUsersKernel) {
    SKIP_WITHOUT_NVRTC();
    if (!NANCAST_CUDA) GTEST_SKIP() << "this build ships no compiled code";
    const DiskCache shipped(DiskCache::shipped_folder());
    Job job;
    EXPECT_TRUE(shipped.find(compile_library(job)->key + "-ptx"));
    job.variant = parse_variant("reference");
    const std::string reference = ptx_of(job)->key;
    EXPECT_TRUE(shipped.find(reference) || shipped.find(reference + "-ptx"));
}

}  // namespace
}  // namespace nancast::test
