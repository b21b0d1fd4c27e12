// The benchmark's scenes at full size, against the answers on which Vulkan, OptiX and cuBQL agree.
#include "bench/tracing/agreement.h"
#include "bench/tracing/scenes.h"
#include "support/devices.h"
#include "support/files.h"

namespace nancast::bench {
namespace {

constexpr AnswerSummary bunny_answers{618'691, 0.19077, 0.564};
constexpr AnswerSummary apartment_answers{1'695'004, 3.6892, 3.386};

class StandardScene : public test::OnDevice {
protected:
    static void expect_answers(std::string_view name, size_t triangles, AnswerSummary expected) {
        const auto meshes = test::test_meshes();
        if (!meshes) GTEST_SKIP() << "NANCAST_TEST_MESHES is not set";
        const SceneRecipe scene = standard_scene(*meshes / "bench", name);
        Job job = scene_job(load_scene_mesh(scene), scene.camera);
        job.arch = device().arch();
        EXPECT_EQ(job.model->mesh().faces.size(), triangles);

        auto& tracer = dynamic_cast<StagedDevice&>(device());
        const AnswerSummary primary = summarize(tracer.cast(job));
        EXPECT_NEAR(double(primary.hits), double(expected.hits), 3);
        EXPECT_NEAR(primary.mean_distance, expected.mean_distance, expected.mean_distance * 1e-4);

        // A mean needs fewer pixels than a count.
        job.size = {480, 270};
        job.ao = ao_rays;
        EXPECT_NEAR(summarize(tracer.cast(job)).mean_occluded, expected.mean_occluded, 0.02);
    }
};

TEST_P(StandardScene, Bunny) {
    expect_answers("bunny", 69'451, bunny_answers);
}

TEST_P(StandardScene, Dragon) {
    expect_answers("dragon", 47'794, {625'087, 0.22401, 1.094});
}

TEST_P(StandardScene, Apartment) {
    expect_answers("apartment", 177'934, apartment_answers);
}

TEST_P(StandardScene, Hotel) {
    expect_answers("hotel", 99'029, {1'829'917, 3858, 1.754});
}

TEST_P(StandardScene, BunnyOfAMillion) {
    expect_answers("bunny-1m", 1'111'216, bunny_answers);
}

TEST_P(StandardScene, ApartmentOfElevenMillion) {
    if (GetParam() == DeviceKind::cpu && !test::is_thorough())
        GTEST_SKIP() << "only in a thorough run";
    expect_answers("apartment-11m", 11'387'776, apartment_answers);
}

NANCAST_ON_THESE_DEVICES(StandardScene, DeviceKind::gpu, DeviceKind::cpu);

}  // namespace
}  // namespace nancast::bench
