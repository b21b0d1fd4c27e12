// The viewer's parts that need no window.
#include <gtest/gtest.h>
#include <unistd.h>

#include <cmath>
#include <fstream>

#include "raycast/kernel/camera_ray.h"
#include "support/files.h"
#include "viewer/file_watch.h"
#include "viewer/scene/orbit.h"
#include "viewer/scene/refinement.h"
#include "viewer/spots.h"
#include "viewer/statistics.h"
#include "viewer/worker.h"
#include "viewer/zoom.h"

namespace nancast::viewer {
namespace {

const Camera tilted{{3, 2, 5}, {1, 0, -1}, {0, 1, 0}, 50};

TEST(Orbit, KeepsItsDistanceAndStopsShortOfThePole) {
    Camera camera = tilted;
    for (int i = 0; i < 100; ++i) camera = orbit(camera, 0.3, 0.3);
    const Vec3d offset = camera.eye - camera.target;
    EXPECT_NEAR(math::length(offset), math::length(tilted.eye - tilted.target), 1e-9);
    EXPECT_GT(math::normalize(offset).y, 0.999);
    EXPECT_GT(math::length(math::cross(offset, camera.up)), 0.01);
}

TEST(Orbit, NeverZoomsOntoTheTargetOrPastTheFloats) {
    for (const double factor : {0.5, 2.0}) {
        Camera camera = tilted;
        for (int i = 0; i < 2000; ++i) camera = dolly(camera, factor);
        EXPECT_NE(Vec3(camera.eye), Vec3(camera.target));
        EXPECT_TRUE(vector::is_finite(Vec3(camera.eye)));
    }
}

TEST(Orbit, ProjectsOntoTheKernelsOwnPixels) {
    const Size size{300, 200};
    FrameSettings settings{};
    settings.width = size.width;
    settings.height = size.height;
    settings.camera = camera_view(tilted, size.height);
    const Ray ray = camera_ray(settings, {250, 30});
    const Vec3d point(ray.origin + ray.direction * 4.0F);
    EXPECT_LT(math::length(point - point_at(tilted, size, {250, 30}, 4)), 1e-5);

    // The other end lies behind the eye, so the segment leaves through an edge of the picture.
    const Vec3d behind = tilted.eye * 2.0 - tilted.target;
    const std::array<PicturePoint, 2> ends =
        project_segment(tilted, size, point, behind).value_or(std::array<PicturePoint, 2>{});
    EXPECT_NEAR(ends[0].x, 250.5, 1e-3);
    EXPECT_NEAR(ends[0].y, 30.5, 1e-3);
    EXPECT_NEAR(ends[1].y, 0, 1e-6);
    EXPECT_FALSE(project_segment(tilted, size, behind, behind * 1.1));
    EXPECT_FALSE(project_segment(tilted, size, point, {NAN, 0, 0}));

    const Camera panned = pan(tilted, 0.1, 0);
    const auto moved = project_segment(panned, size, tilted.target, tilted.target);
    EXPECT_NEAR(moved.value_or(ends)[0].x, 150 + 20, 1e-6);
}

TEST(Spots, JoinNeighboursAndKeepALonePixelApart) {
    Image<Pixel> pixels({3840, 2160});
    for (int i = 0; i < 50; ++i) pixels.at(200 - i, 10 + i).flags = flag::nan;
    pixels.at(3839, 2159).flags = flag::inf;
    pixels.at(5, 5).flags = flag::hit;
    const std::vector<Spot> spots =
        find_spots(flagged_pixels(pixels.pixels, flag::trouble), pixels.size);
    ASSERT_EQ(spots.size(), 2U);
    EXPECT_EQ(spots[0].pixels, 50U);
    EXPECT_EQ(spots[0].first.x, 200);
    EXPECT_EQ(spots[0].bounds.x, 151);
    EXPECT_EQ(spots[0].bounds.height, 50);
    EXPECT_EQ(spots[1].first.y, 2159);
}

TEST(Zoom, KeepsWhatIsUnderTheMouseAndComesBackToTheFit) {
    const Region room{100, 40, 640, 500};
    const Size size{1920, 1080};
    Zoom zoom;
    const auto column_at = [&](double x) {
        const Region place = zoom.place(room, size);
        return (x - place.x) * size.width / place.width;
    };
    const double aimed = column_at(600);
    for (int i = 0; i < 40; ++i) zoom.scale_about(600, 200, 1.5, room, size);
    EXPECT_NEAR(column_at(600), aimed, 1.5);
    EXPECT_EQ(zoom.place(room, size).width, 213 * size.width);
    zoom.pan(1e9, 0, room, size);
    EXPECT_EQ(column_at(420), 0) << "the edge stops in the middle";
    for (int i = 0; i < 40; ++i) zoom.scale_about(150, 90, 0.6, room, size);
    EXPECT_TRUE(zoom.is_fitted());
    EXPECT_EQ(zoom.place(room, size).x, room.x);
}

TEST(Statistics, LeaveOutWhatIsNotFiniteAndSurviveAFlatPicture) {
    Image<Pixel> image({10, 10}, {{0.5F, 0, std::nanf("")}, 0});
    image.at(2, 2).color = {INFINITY, -0.0F, -40};
    const Statistics all = Statistics::of(image, Channel::all, 10);
    EXPECT_EQ(std::tuple(all.least, all.greatest, all.low, all.high), std::tuple(-40, 0.5, 0, 0.5));
    EXPECT_EQ(std::tuple(all.negatives, all.outliers), std::tuple(1U, 1U));
    EXPECT_EQ(std::tuple(all.bins.front(), all.bins.back()), std::tuple(101U, 99U));
    const Statistics green = Statistics::of(image, Channel::green, 10);
    EXPECT_EQ(std::tuple(green.low, green.high, green.negatives), std::tuple(0, 1, 0U));
    EXPECT_TRUE(Statistics::of({}, Channel::all, 10).is_empty);
}

TEST(Refinement, CoversEachRowOnceInShortSteps) {
    for (const double cost : {1e-7, 1e-4, 1e-3, 1e-2}) {
        Refinement refinement({1000, 700}, cost, true);
        int rows = 0, steps = 0;
        while (!refinement.finished()) {
            const RenderStep step = refinement.next();
            const double milliseconds = cost * step.region.width * step.region.height;
            EXPECT_LE(milliseconds, steps == 0 ? 40 : 200) << cost;
            EXPECT_EQ(step.region.y, rows);
            if (steps++ == 0) {
                EXPECT_EQ(step.is_preview, cost > 1e-7);
            }
            if (!step.is_preview) rows += step.region.height;
            refinement.record(step, milliseconds);
        }
        EXPECT_EQ(rows, 700);
        EXPECT_NEAR(refinement.pixel_cost(), cost, cost / 1000);
    }
}

TEST(Worker, GivesOnlyTheLatestAnswerButAlwaysReportsALostGpu) {
    std::string log;
    Worker worker({nullptr, [&](const Error&) { log += "lost "; }});
    const auto failed = [&](const Error& error) { log += error.what(); };
    const auto answer = [&](const char* text) {
        return
            [&log, text](const auto&) -> Worker::Finish { return [&log, text] { log += text; }; };
    };
    const auto settled_log = [&] {
        while (worker.busy()) worker.collect(100);
        return std::exchange(log, "");
    };
    worker.start(
        [](const std::stop_token& cancelled) -> Worker::Finish {
            while (!cancelled.stop_requested()) std::this_thread::yield();
            throw Error(ErrorKind::device_lost, "first ");
        },
        failed);
    worker.start(answer("second"), failed);
    worker.start(answer("third"), failed);
    EXPECT_FALSE(worker.is_cancelled());
    EXPECT_EQ(settled_log(), "lost third");

    worker.start(answer("unwanted"), failed);
    worker.cancel();
    EXPECT_TRUE(worker.is_cancelled());
    EXPECT_EQ(settled_log(), "");

    worker.start([](const auto&) -> Worker::Finish { fail("broken"); }, failed);
    EXPECT_EQ(settled_log(), "broken");
}

TEST(FileWatch, SeesEachWayOfSavingOnce) {
    const test::ScratchFolder folder;
    const Path file = folder.write("real.cu", "one");
    std::filesystem::create_symlink(file, folder / "link.cu");
    FileWatch watch;
    watch.watch({folder / "link.cu"}, FileWatch::now());
    const auto changes = [&] {
        int count = 0;
        for (int i = 0; i < 3; ++i) {
            usleep(useconds_t(watch.seconds_to_wait() * 1e6) + 1000);
            count += watch.poll();
        }
        return count;
    };
    EXPECT_EQ(changes(), 0);
    std::ofstream(file) << "two";
    EXPECT_EQ(changes(), 1);
    std::filesystem::rename(folder.write("new", "six"), file);
    EXPECT_EQ(changes(), 1);
    std::filesystem::remove(file);
    EXPECT_EQ(changes(), 1);
    std::ofstream(file) << "ten";
    EXPECT_EQ(changes(), 1);
}

}  // namespace
}  // namespace nancast::viewer
