// No picture depends on the tree, the path through the code, or the device.
#include <cmath>

#include "raycast/request/options.h"
#include "raycast/scene/shapes.h"
#include "render/scenes.h"

namespace nancast::test {
namespace {

int depth_of(const Tree& tree, U32 child = 0) {
    if (link::is_leaf(child)) return 0;
    int deepest = 0;
    for (const U32 next : tree.nodes[child].children.of)
        deepest = std::max(deepest, depth_of(tree, next));
    return deepest + 1;
}

TEST_P(BuiltIn, TheTreeGivesTheHitsOfAllPairs) {
    const U32 seeds = GetParam() == DeviceKind::gpu ? 300 : GetParam() == DeviceKind::cpu ? 36 : 4;
    uint64_t hits = 0;
    for (U32 seed = 0; seed < seeds; ++seed) {
        Dice dice(seed);
        const float scale = std::pow(10.0F, dice.between(-6, 6));
        const Vec3 shift = dice.in_cube(seed % 4 == 3 ? 1000 * scale : 0);
        const int count = seed % 12 < 2                   ? int(seed) + 1
                          : GetParam() == DeviceKind::gpu ? int(dice.below(20'000)) + 1
                                                          : 250;
        Vec3d eye(dice.in_cube(seed % 3 == 0 ? 30.0F : 1.5F));
        // Along an axis, in the plane of some triangles.
        if (seed % 6 == 2) eye = {0, 0, 2};
        const double fov = 100 / (1 + math::dot(eye, eye) / 20);
        Job job = camera_job(moved(triangle_soup(seed, count), scale, shift),
                             {eye * scale + Vec3d(shift), Vec3d(shift), {}, fov});
        job.ao = seed % 5 == 4 ? 11 : 2;
        const Frame frame = render_as(job, "strict");
        hits += frame.counts.hit;
        EXPECT_EQ(differing_pixels(frame, render_as(job, "strict,accel=all-pairs")), 0U)
            << "seed " << seed;
    }
    EXPECT_GT(hits, 50 * seeds);
}

TEST_P(BuiltIn, EqualDistancesGoToTheLowerNumber) {
    Mesh mesh =
        mesh_of({{-1, -1, -1}, {1, -1, -1}, {0, 1, -1}, {-1, -1, 0}, {1, -1, 0}, {0, 1, 0}});
    mesh.faces.resize(fewer_if_emulated(1'000'000), mesh.faces[1]);
    const Job job = camera_job(std::move(mesh), {Vec3d{0, 0, 3}, Vec3d{0, 0, 0}, {}, 5}, {2, 1});
    for (const PixelHit& hit : device().render(job).hits.pixels) EXPECT_EQ(hit.triangle, 1);
    if (GetParam() == DeviceKind::cpu) {
        EXPECT_LE(depth_of(job.model->host_tree()), max_tree_depth);
    }
}

TEST_P(BuiltIn, TrianglesFarSmallerThanPixelsLoseNoHit) {
    Dice dice(1);
    std::vector<Vec3> corners;
    for (int i = 0; i < (GetParam() == DeviceKind::gpu ? 100'000 : 200); ++i) {
        const Vec3 a = dice.in_cube(1), b = a + dice.in_cube(0.02F), c = a + dice.in_cube(0.02F);
        corners.insert(corners.end(), {a, b, c});
        if (i % 3 == 0) corners.insert(corners.end(), {a, b, c});
    }
    Job job = camera_job(mesh_of(corners), {Vec3d{1, 2, 3}, Vec3d{0, 0, 0}, {}, 40}, {70, 37});
    job.ao = 2;
    for (const U32 samples : {1U, 3U}) {
        job.samples = samples;
        EXPECT_EQ(
            differing_pixels(render_as(job, "strict"), render_as(job, "strict,accel=all-pairs")),
            0U)
            << samples << " samples";
    }
}

TEST_P(BuiltIn, SamplesAtAnyFieldOfViewLoseNoHit) {
    for (const double fov : {0.01, 60.0, 179.0}) {
        Job job = camera_job(triangle_soup(2, GetParam() == DeviceKind::gpu ? 3000 : 20),
                             {Vec3d{0.1, 0.2, 1.2}, Vec3d{0, 0, 0}, {}, fov}, {70, 37});
        job.samples = GetParam() == DeviceKind::gpu ? 40 : 2;
        EXPECT_EQ(
            differing_pixels(render_as(job, "strict"), render_as(job, "strict,accel=all-pairs")),
            0U)
            << fov << " degrees";
    }
}

TEST_P(BuiltIn, GeometricSpacingLosesNoHit) {
    std::vector<Vec3> corners;
    std::vector<StoredRay> rays;
    for (int step = -300; step < 300; ++step) {
        const float size = std::pow(1.1F, float(step));
        corners.insert(corners.end(), {{size, 0, 0}, {1.09F * size, 0, 0}, {size, size, 0}});
        rays.push_back({{1.02F * size, 0.2F * size, size}, {0, 0, -1}});
    }
    const Job job = ray_job(mesh_of(corners), rays);
    const Frame frame = device().render(job);
    EXPECT_EQ(frame.counts, Counts{rays.size()});
    for (size_t i = 0; i < rays.size(); ++i) EXPECT_EQ(frame.hits.pixels[i].triangle, int(i));
    EXPECT_LE(depth_of(job.model->host_tree()), max_tree_depth);
}

TEST_P(BuiltIn, NestedTrianglesOverflowNoStack) {
    std::vector<Vec3> corners;
    for (int step = 0; step < 500; ++step) {
        const float size = std::pow(1.05F, float(step));
        corners.insert(corners.end(),
                       {{-size, -size, -step}, {size, -size, -step}, {0, size, -step}});
    }
    Job job = camera_job(mesh_of(corners), {Vec3d{0, 0, 2}, Vec3d{0, 0, 0}, {}, 120}, {16, 8});
    job.ao = 1;
    const Frame frame = render_as(job, "strict");
    EXPECT_EQ(frame.counts.hit, job.size.area());
    EXPECT_EQ(differing_pixels(frame, render_as(job, "strict,accel=all-pairs")), 0U);
}

TEST_P(BuiltIn, AStrayVertexLosesNoHitAndIsNotFramed) {
    for (const float stray : {1e30F, -3e38F}) {
        Mesh mesh = triangle_soup(1, 200);
        mesh.positions[4] = {stray, stray, 0};
        const Job job = camera_job(mesh);
        const Frame frame = render_as(job, "strict");
        EXPECT_GT(frame.counts.hit, 30U);
        EXPECT_EQ(flags_of(frame.counts), flag::hit);
        EXPECT_EQ(differing_pixels(frame, render_as(job, "strict,accel=all-pairs")), 0U);
    }
}

TEST_P(BuiltIn, APartIsThatPartOfTheWhole) {
    Job job = camera_job(demo_mesh(), demo_camera());
    job.ao = 2;
    const Frame whole = device().render(job);
    job.part = {13, 9, 19, 7};
    const Frame part = device().render(job);
    Frame expected = part;
    for (int y = 0; y < 7; ++y) {
        for (int x = 0; x < 19; ++x) {
            expected.pixels.at(x, y) = whole.pixels.at(13 + x, 9 + y);
            expected.hits.at(x, y) = whole.hits.at(13 + x, 9 + y);
        }
    }
    EXPECT_EQ(differing_pixels(part, expected), 0U);
}

class AgainstCpu : public BuiltIn {};

TEST_P(AgainstCpu, StrictHasTheSameBitsInEveryView) {
    Job job = camera_job(demo_mesh(), demo_camera(),
                         GetParam() == DeviceKind::gpu ? Size{641, 479} : Size{45, 31});
    job.ao = 3;
    for (const char* variant : {"strict", "reference", "strict,triangle=moller-trumbore"}) {
        job.variant = parse_variant(variant);
        for (size_t view = 0; view <= size_t(Show::problems); ++view) {
            job.show = Show(view);
            const Frame expected = workspace().device(DeviceKind::cpu).render(job);
            ASSERT_GT(expected.counts.hit, 500U);
            EXPECT_EQ(differing_pixels(device().render(job), expected), 0U)
                << variant << " " << show_name(job.show);
        }
    }
}

NANCAST_ON_PTX_DEVICES(AgainstCpu);

}  // namespace
}  // namespace nancast::test
