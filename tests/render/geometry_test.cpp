// Inputs on which a naive kernel makes a NaN or loses a hit.
#include <cmath>

#include "raycast/scene/shapes.h"
#include "render/scenes.h"
#include "support/files.h"

namespace nancast::test {
namespace {

Mesh unit_quad() {
    return mesh_of({{-1, -1, 0}, {1, -1, 0}, {1, 1, 0}, {-1, -1, 0}, {1, 1, 0}, {-1, 1, 0}});
}

/// Convex but for rounding, and closed, around the origin.
Mesh closed_shape(int which) {
    MeshBuilder builder("closed");
    if (which == 0) builder.add_sphere({0.1, 0.2, -0.1}, 1.3, {1, 1, 1}, 40);
    if (which == 1) builder.add_box({0, 0, 0}, {1, 2, 3}, {1, 1, 1}, 0.07);
    if (which == 2) builder.add_box({0, 0, 0}, {1, 1, 1}, {1, 1, 1});
    return builder.finish();
}

/// From inside; one in eight at a vertex, the others along edges.
std::vector<StoredRay> rays_at_edges(const Mesh& mesh, size_t count) {
    Dice dice(7);
    std::vector<StoredRay> rays;
    for (size_t i = 0; i < count; ++i) {
        const U32* corner = mesh.faces[dice.below(mesh.faces.size())].index;
        const Vec3 a = mesh.positions[corner[i % 3]], b = mesh.positions[corner[(i + 1) % 3]];
        const Vec3 origin = dice.in_cube(0.4F);
        rays.push_back({origin, a + (b - a) * (i % 8 == 0 ? 0 : dice.between(0, 1)) - origin});
    }
    return rays;
}

TEST_P(BuiltIn, NoRayLeaksThroughAnEdgeOrAVertex) {
    for (int shape = 0; shape < 3; ++shape) {
        const Mesh mesh = closed_shape(shape);
        const Job job = ray_job(mesh, rays_at_edges(mesh, fewer_if_emulated(350'000)));
        EXPECT_EQ(render_as(job, "default").counts, Counts{job.size.area()});
        if (GetParam() != DeviceKind::cpu) {
            EXPECT_EQ(render_as(job, "fast-math").counts, Counts{job.size.area()});
        }
        if (shape == 0) {
            EXPECT_LT(render_as(job, "default,triangle=moller-trumbore").counts.hit,
                      job.size.area())
                << "these rays must be hard enough to make another test leak";
        }
    }
}

TEST_P(BuiltIn, NoCameraRayLeaksFromInside) {
    for (int shape = 0; shape < 3; ++shape) {
        const Mesh mesh = closed_shape(shape);
        // So narrow a view holds only the rays that rounding decides.
        for (const double fov : {170.0, 90.0, 1e-3, 1e-5}) {
            const Job job = camera_job(
                mesh, {Vec3d{0, 0, 0}, Vec3d(mesh.positions[mesh.positions.size() / 3]), {}, fov},
                {33, 33});
            EXPECT_EQ(device().render(job).counts, Counts{job.size.area()}) << shape << " " << fov;
        }
    }
}

TEST_P(BuiltIn, AQuadHasNoCrack) {
    const Vec3 eye{0.3, 0.2, 3};
    std::vector<StoredRay> rays;
    for (int i = -99; i <= 99; ++i)
        rays.push_back({eye, math::normalize(Vec3{i * 0.01, i * 0.01, 0} - eye)});
    EXPECT_EQ(device().render(ray_job(unit_quad(), rays)).counts, Counts{199});
}

TEST_P(BuiltIn, DrawsTheSameAtAnyScale) {
    Job job = camera_job(closed_shape(0));
    job.ao = 2;
    const Frame expected = device().render(job);
    ASSERT_GT(expected.counts.hit, 200U);
    // Powers of two change no rounding: these are near 1e-8, 3e-4 and 1e8.
    for (const float scale : {0x1p-27F, 0x1p-12F, 0x1p27F}) {
        job = camera_job(moved(closed_shape(0), scale));
        job.ao = 2;
        Frame frame = device().render(job);
        for (PixelHit& hit : frame.hits.pixels) hit.t /= scale;
        EXPECT_EQ(differing_pixels(frame, expected), 0U) << scale;
    }
}

TEST_P(BuiltIn, APointTriangleIsAMiss) {
    const Job job = ray_job(mesh_of({{0, 0, 0}, {0, 0, 0}, {0, 0, 0}}),
                            {{{0, 0, 1}, {0, 0, -1}}, {{1, 0, 1}, {0, 0, -1}}});
    EXPECT_EQ(render_as(job, "default").counts, Counts{});
    EXPECT_EQ(render_as(job, "default,triangle=moller-trumbore").counts, Counts{});
}

TEST_P(BuiltIn, ASliverSpoilsNoNeighbour) {
    const Frame frame = device().render(
        camera_job(mesh_of({{0, 0, 0}, {1, 1, 0}, {2, 2, 0}, {0, 0, 0}, {2, 0, 0}, {1, 1, 0}})));
    EXPECT_GT(frame.counts.hit, 50U);
    EXPECT_EQ(flags_of(frame.counts), flag::hit);
}

TEST_P(BuiltIn, ARayInABoxsFaceStillHits) {
    const Mesh mesh = mesh_of({{2, 0, 5}, {3, 0, 5}, {2, 1, 5}});
    const Frame frame = device().render(ray_job(
        mesh,
        {{{2, 0.5, 0}, {0, 0, 1}}, {{2, 0, 0}, {-0.0, -0.0, 2}}, {{1.999, 0.5, 0}, {0, 0, 1}}}));
    EXPECT_EQ(frame.hits.pixels[0].t, 5);
    EXPECT_EQ(frame.hits.pixels[1].t, 2.5);
    EXPECT_EQ(frame.hits.pixels[2].triangle, no_triangle);
    EXPECT_EQ(frame.hits.pixels[2].t, INFINITY);
}

// Without `direction_floor`, the origin times the reciprocal of a zero's tilt overflows.
TEST_P(BuiltIn, AVeryShortDirectionStillHits) {
    const Mesh mesh = moved(unit_quad(), 1, {100, 100, 0});
    const Frame frame = device().render(ray_job(mesh, {{{100.5, 99.5, 1}, {0, 0, -0x1p-100}}}));
    EXPECT_EQ(frame.hits.pixels[0].t, 0x1p100F);
}

TEST_P(BuiltIn, ABrokenRayIsAMiss) {
    const std::vector<StoredRay> rays = {{{NAN, 0, 1}, {0, 0, -1}},
                                         {{0, 0, 1}, {0, 0, 0}},
                                         {{0, 0, 1}, {0, NAN, -1}},
                                         {{0, 0, 1}, {0, 0, -INFINITY}},
                                         {{0, 0, 1}, {0, 0, 1}}};
    EXPECT_EQ(device().render(ray_job(unit_quad(), rays)).counts, Counts{});
}

TEST_P(BuiltIn, ShadowsHaveNoAcneFarFromTheOrigin) {
    for (const float shift : {0.0F, 1e5F}) {
        const Mesh slope = mesh_of({{-4, -1, 4}, {4, 0, 4}, {0, 2, -4}});
        Job job = camera_job(moved(slope, 1, {shift, shift, shift}));
        job.ao = 4;
        const Frame frame = device().render(job);
        ASSERT_GT(frame.counts.hit, 100U);
        float darkest = 1;
        for (const Pixel& pixel : frame.pixels.pixels) {
            if (pixel.flags != 0) darkest = std::min(darkest, pixel.color.x);
        }
        EXPECT_GT(darkest, 0.6F) << "in shadow, no pixel is above 0.4; shift " << shift;
    }
}

TEST_P(BuiltIn, ShadowsAndOcclusionDarken) {
    MeshBuilder builder("roofed");
    builder.add_quad({-9, 0, 9}, {9, 0, 9}, {9, 0, -9}, {-9, 0, -9}, {1, 1, 1});
    const Mesh open = MeshBuilder(builder).finish();
    builder.add_quad({-9, 1, 9}, {9, 1, 9}, {9, 1, -9}, {-9, 1, -9}, {1, 1, 1});
    const std::vector<StoredRay> down = {{{0.5, 0.5, 0}, {0, -1, 0}}};
    Job roofed = ray_job(builder.finish(), down);
    const float lit = device().render(ray_job(open, down)).pixels.pixels[0].color.x;
    const float shadowed = device().render(roofed).pixels.pixels[0].color.x;
    EXPECT_LT(shadowed, lit - 0.5F);

    // A cosine-distributed ray of length r reaches a roof at height 1 with chance 1 - 1 / r^2.
    roofed.ao = 1000;
    const float reach = 0.1F * std::sqrt(18.0F * 18 * 2 + 1);
    const float expected = shadowed * (0.1F + 0.9F / (reach * reach));
    EXPECT_NEAR(device().render(roofed).pixels.pixels[0].color.x, expected, 0.03 * shadowed);
}

TEST_P(BuiltIn, ABadNormalOrColourShowsInEveryView) {
    for (const float bad : {0.0F, NAN, INFINITY}) {
        Mesh mesh = unit_quad();
        mesh.normals.values.assign(6, {0, 0, 1});
        mesh.colors.values.assign(6, {1, 1, 1});
        (std::isinf(bad) ? mesh.colors : mesh.normals).values[5] = {bad, bad, bad};
        Job job = ray_job(mesh, {{{0.5, -0.5, 1}, {0, 0, -1}}, {{-0.5, 0.5, 1}, {0, 0, -1}}});
        for (const Show show : {Show::shaded, Show::depth, Show::cost}) {
            job.show = show;
            const Frame frame = device().render(job);
            EXPECT_EQ(frame.pixels.pixels[0].flags, flag::hit);
            EXPECT_EQ(frame.pixels.pixels[1].flags,
                      flag::hit | (std::isinf(bad) ? flag::inf : flag::nan));
        }
    }
}

TEST_P(BuiltIn, AFaceWithANonFiniteVertexIsLeftOut) {
    Mesh mesh = unit_quad();
    mesh.positions[1].x = NAN;
    const std::vector<StoredRay> rays = {{{0.5, -0.5, 1}, {0, 0, -1}},
                                         {{-0.5, 0.5, 1}, {0, 0, -1}}};
    const Job job = ray_job(mesh, rays);
    const Frame frame = device().render(job);
    EXPECT_EQ(frame.counts, Counts{1});
    EXPECT_EQ(frame.hits.pixels[1].triangle, 1);
    EXPECT_CONTAINS(job.model->warnings().at(0), "left out 1 face");

    mesh.positions[5].y = INFINITY;
    EXPECT_EQ(device().render(ray_job(mesh, rays)).counts, Counts{});
    EXPECT_EQ(device().render(camera_job(mesh)).counts, Counts{});
}

TEST_P(BuiltIn, LooksStraightDown) {
    const Job job =
        camera_job(closed_shape(2), {Vec3d{0, 4, 0}, Vec3d{0, 0, 0}, Vec3d{0, 1, 0}, {}});
    EXPECT_CONTAINS(job.notes.at(0), "up is along the line of sight");
    const Frame frame = device().render(job);
    EXPECT_EQ(flags_of(frame.counts), flag::hit);
    EXPECT_EQ(frame.hits.at(22, 15).t, 3);
}

TEST_P(BuiltIn, PixelZeroIsTopLeftAndRaysPassThroughCentres) {
    Mesh mesh = moved(unit_quad(), 0.01F, {-1.5, 0.5, -1});
    const Frame frame =
        device().render(camera_job(mesh, {Vec3d{0, 0, 0}, Vec3d{0, 0, -1}, {}, 90}, {4, 2}));
    EXPECT_EQ(frame.counts.hit, 1U);
    EXPECT_FLOAT_EQ(frame.hits.at(0, 0).t, std::sqrt(3.5F));
}

}  // namespace
}  // namespace nancast::test
