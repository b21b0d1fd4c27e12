// The shading section. The goals are the GPU's.
#include <random>

#include "bench/command.h"
#include "bench/sections.h"
#include "bench/tracing/median_time.h"
#include "image/png.h"
#include "raycast/scene/formats/textures.h"

namespace nancast::bench {
namespace {

/// 2048x2048 texels of noise, projected along z over the whole mesh.
Mesh with_texture(Mesh mesh, const Box& bounds) {
    Image<Rgb8> noise({2048, 2048});
    std::mt19937 random(1);
    for (Rgb8& texel : noise.pixels) texel = {uint8_t(random()), uint8_t(random()), 128};
    const TextureUse use{
        TextureLoader(mesh.textures).add("noise", [&] { return encode_png(noise); }, {})};
    std::vector<Vec2> uvs;
    for (const Vec3 position : mesh.positions) {
        const Vec3 share = (position - bounds.min) / (bounds.max - bounds.min);
        uvs.push_back({share.x, share.y});
    }
    for (const Corners& face : mesh.faces) mesh.textures.faces.push_back(use.on_face(uvs, face));
    complete_textures(mesh);
    return mesh;
}

}  // namespace

void measure_shading(const Bench& bench) {
    Report& report = bench.report;
    Device& device = bench.best_device(DeviceKind::cpu);
    const auto time_of = [&](Job job) {
        job.arch = device.arch();
        device.render(job);
        return median_of_runs(bench.repeats(device.kind() == DeviceKind::gpu ? 15 : 1),
                              [&] { return device.render(job).milliseconds; });
    };
    Job job = bench.subject();
    const Job textured = scene_job(with_texture(job.model->mesh(), job.model->bounds()),
                                   bench.options.subject.camera);
    report.set("/shading/device", device.description());
    const double plain = report.figure("/shading/plain_ms", time_of(job));
    report.at_most("/shading/textured_over_plain", time_of(textured) / plain, 1.2);
    job.samples = 64;
    report.at_most("/shading/64_samples_over_one", time_of(job) / plain, 64);
}

}  // namespace nancast::bench
