// Triangles and distances against Embree's, ray by ray.
#include <random>

#include "bench/tracing/agreement.h"
#include "bench/tracing/peer.h"
#include "bench/tracing/scenes.h"
#include "raycast/scene/shapes.h"
#include "support/devices.h"
#include "support/files.h"

namespace nancast::bench {
namespace {

/// Triangles of every size and slant, cutting through each other and all round the eye.
Job soup_job(Size size) {
    std::mt19937 random(7);
    const auto point = [&] {
        const auto next = [&] { return float(random() % 20001) / 10000 - 1; };
        return Vec3{next(), next(), next()};
    };
    Mesh mesh;
    for (U32 i = 0; i < 3000; ++i) {
        const Vec3 center = point();
        const float radius = 0.4F / float(1 + random() % 20);
        for (int k = 0; k < 3; ++k) mesh.positions.push_back(center + point() * radius);
        mesh.faces.push_back({{3 * i, 3 * i + 1, 3 * i + 2}});
    }
    return scene_job(std::move(mesh), {Vec3d{0.1, 0.2, 0.7}, Vec3d{0, 0, 0}, {}, 100}, size);
}

class AgainstEmbree : public test::OnDevice {
protected:
    /// The emulator has no ao stage of its own to compare, and gets a smaller image.
    static StagedDevice* staged() { return dynamic_cast<StagedDevice*>(&device()); }
    static Size size() { return staged() != nullptr ? Size{319, 181} : Size{161, 91}; }

    static void expect_agreement(Job job) {
        job.arch = device().arch();
        job.ao = staged() != nullptr ? ao_rays : 0;
        const Visibility ours =
            staged() != nullptr ? staged()->cast(job) : Visibility{device().render(job).hits, {}};
        const Agreement agreement = compare_answers(job, ours, make_embree_peer()->cast(job));
        EXPECT_EQ(agreement.wrong, 0U);
        EXPECT_LE(agreement.grazing, 3U);
        EXPECT_GT(agreement.same, job.size.area() * 99 / 100);
        EXPECT_TRUE(agreement.holds()) << agreement.ao_differing << " of " << agreement.ao_rays;
        EXPECT_GT(summarize(ours).hits, job.size.area() / 10);
    }
};

TEST_P(AgainstEmbree, DemoScene) {
    expect_agreement(scene_job(demo_mesh(), demo_camera(), size()));
}

TEST_P(AgainstEmbree, TriangleSoup) {
    expect_agreement(soup_job(size()));
}

TEST_P(AgainstEmbree, ScansAndInteriors) {
    const auto meshes = test::test_meshes();
    if (!meshes) GTEST_SKIP() << "NANCAST_TEST_MESHES is not set";
    for (const SceneRecipe& scene : standard_scenes(*meshes / "bench")) {
        if (scene.splits > 0) continue;
        SCOPED_TRACE(scene.name);
        expect_agreement(scene_job(load_scene_mesh(scene), scene.camera, size()));
    }
}

NANCAST_ON_DEVICES(AgainstEmbree);

TEST(Agreement, SeesOneBadRay) {
    Mesh wall;
    wall.positions = {{-9, -9, 0}, {9, -9, 0}, {0, 9, 0}, {-9, -9, -1}, {9, -9, -1}, {0, 9, -1}};
    wall.faces = {{{0, 1, 2}}, {{3, 4, 5}}, {{0, 1, 2}}};
    Job job = scene_job(std::move(wall), {Vec3d{0, 0, 2}, Vec3d{0, 0, 0}, {}, {}}, {9, 9});
    job.ao = 2;
    const Visibility truth = make_embree_peer()->cast(job);
    const PixelHit center = truth.hits.at(4, 4);
    ASSERT_FLOAT_EQ(center.t, 2);
    const auto with_center = [&](PixelHit hit, unsigned short occluded = 0) {
        Visibility changed = truth;
        changed.hits.at(4, 4) = hit;
        changed.occluded.at(4, 4) = occluded;
        return compare_answers(job, changed, truth);
    };

    EXPECT_EQ(with_center(center).same, 81U);
    EXPECT_TRUE(with_center(center).holds());
    EXPECT_EQ(with_center({2, 2 - center.triangle}).tied, 1U);
    EXPECT_EQ(with_center({scalar::infinity(), no_triangle}).wrong, 1U);
    EXPECT_EQ(with_center({3, 1}).wrong, 1U);
    EXPECT_EQ(with_center({2, 1}).wrong, 1U);
    EXPECT_EQ(with_center({2.001F, center.triangle}).wrong, 1U);
    EXPECT_EQ(with_center({NAN, center.triangle}).wrong, 1U);
    EXPECT_FALSE(with_center(center, 1).holds());
}

}  // namespace
}  // namespace nancast::bench
