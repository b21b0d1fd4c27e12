// The gpu and cpu sections: nancast and a peer on the same rays.
#include <cmath>

#include "base/error.h"
#include "base/median.h"
#include "bench/sections.h"
#include "bench/tracing/agreement.h"
#include "bench/vulkan/vulkan_peer.h"

namespace nancast::bench {
namespace {

struct Pace {
    int warm_up, frames, builds;
};

struct Timing {
    TreeCost tree;
    Visibility primary, ao;
};

/// One figure for each scene.
struct Series {
    std::vector<double> values;

    double least() const { return std::ranges::min(values); }
    double most() const { return std::ranges::max(values); }
    double geometric_mean() const {
        double sum = 0;
        for (const double value : values) sum += std::log(value);
        return std::exp(sum / double(values.size()));
    }
};

/// The first three are empty without a peer.
struct Standing {
    Series primary_speed, ao_speed, build_time, bytes_per_triangle;
};

Job with_ao(Job job) {
    job.ao = ao_rays;
    return job;
}

Timing time_tracer(StagedDevice& tracer, const Job& job, Pace pace) {
    const auto cast = [&](const Job& rays) {
        if (pace.warm_up > 0) tracer.cast(rays, pace.warm_up);
        return tracer.cast(rays, pace.frames);
    };
    Timing timing;
    timing.tree = tracer.rebuild_tree(job);
    timing.ao = cast(with_ao(job));
    timing.primary = cast(job);
    timing.tree.milliseconds =
        median_of_runs(pace.builds, [&] { return tracer.rebuild_tree(job).milliseconds; });
    return timing;
}

double bytes_per_triangle(const Timing& timing, const Job& job) {
    return double(timing.tree.bytes) / double(job.model->mesh().faces.size());
}

void report_timing(Report& report, const std::string& at, const std::string& tracer,
                   const Timing& timing, const Job& job) {
    const AnswerSummary answers = summarize(timing.ao);
    report.set(at + "/primary_ms/" + tracer, timing.primary.milliseconds);
    report.set(at + "/ao_ms/" + tracer, timing.ao.milliseconds);
    report.set(at + "/build_ms/" + tracer, timing.tree.milliseconds);
    report.set(at + "/bytes_per_triangle/" + tracer, bytes_per_triangle(timing, job));
    report.set(at + "/hits/" + tracer, answers.hits);
    report.set(at + "/mean_distance/" + tracer, answers.mean_distance);
    report.set(at + "/mean_occluded/" + tracer, answers.mean_occluded);
    report.say(fmt::format("    {:10}{:12.3f}{:10.3f}{:10.3f}{:11.1f}{:10}{:10.5g}{:10.3f}", tracer,
                           timing.primary.milliseconds, timing.ao.milliseconds,
                           timing.tree.milliseconds, bytes_per_triangle(timing, job), answers.hits,
                           answers.mean_distance, answers.mean_occluded));
}

void report_agreement(Report& report, const std::string& at, const std::string& scene,
                      const Job& job, const Timing& ours, const Timing& theirs) {
    const Agreement primary = compare_answers(job, ours.primary, theirs.primary);
    const Agreement ao = compare_answers(with_ao(job), ours.ao, theirs.ao);
    const bool holds = primary.holds() && ao.holds();
    report.set(at + "/agreement/holds", holds);
    report.set(at + "/agreement/same", primary.same);
    report.set(at + "/agreement/tied", primary.tied);
    report.set(at + "/agreement/grazing", primary.grazing);
    report.set(at + "/agreement/wrong", std::max(primary.wrong, ao.wrong));
    report.set(at + "/agreement/ao_rays", ao.ao_rays);
    report.set(at + "/agreement/ao_differing", ao.ao_differing);
    report.say(fmt::format("    rays: {} same, {} tied, {} grazing, {} wrong; ao: {} of {} differ",
                           primary.same, primary.tied, primary.grazing,
                           std::max(primary.wrong, ao.wrong), ao.ao_differing, ao.ao_rays));
    if (!holds) report.fault("nancast and its peer disagree on " + scene);
}

std::unique_ptr<Peer> open_peer(const Bench& bench, std::unique_ptr<Peer> (*make)()) {
    if (!bench.options.peers) return nullptr;
    try {
        return make();
    } catch (const Error& error) {
        bench.report.skip("the peer", error.what());
        return nullptr;
    }
}

Standing race(const Bench& bench, const std::string& section, DeviceKind kind,
              std::unique_ptr<Peer> (*make_peer)(), Pace pace) {
    Report& report = bench.report;
    Device& device = bench.workspace.device(kind);
    const std::unique_ptr<Peer> peer = open_peer(bench, make_peer);
    report.set("/" + section + "/device", device.description());
    if (peer) report.set("/" + section + "/peer", peer->description());
    report.say("  " + device.description() + (peer ? "; " + peer->description() : ""));
    report.say(fmt::format("{:>26}{:>10}{:>10}{:>11}{:>10}{:>10}{:>10}", "primary ms", "ao ms",
                           "build ms", "B/triangle", "hits", "distance", "occluded"));

    const std::string list = report.has("/scenes/0") ? "/cpu_scenes" : "/scenes";
    Standing standing;
    int number = 0;
    for (const SceneRecipe& scene : bench.options.scenes) {
        Job job = scene_job(load_scene_mesh(scene), scene.camera);
        job.arch = device.arch();
        const std::string at = fmt::format("{}/{}", list, number++);
        report.set(at + "/name", scene.name);
        report.set(at + "/device", section);
        report.set(at + "/triangles", job.model->mesh().faces.size());
        report.say("  " + scene.name);

        const Timing ours = time_tracer(dynamic_cast<StagedDevice&>(device), job, pace);
        report_timing(report, at, "nancast", ours, job);
        standing.bytes_per_triangle.values.push_back(bytes_per_triangle(ours, job));
        if (!peer) continue;

        const Timing theirs = time_tracer(*peer, job, pace);
        report_timing(report, at, peer->name(), theirs, job);
        const double primary = theirs.primary.milliseconds / ours.primary.milliseconds;
        const double ao = theirs.ao.milliseconds / ours.ao.milliseconds;
        const double build = ours.tree.milliseconds / theirs.tree.milliseconds;
        report.say(
            fmt::format("    {:10}{:11.2f}x{:9.2f}x{:9.2f}x", "speed", primary, ao, 1 / build));
        standing.primary_speed.values.push_back(primary);
        standing.ao_speed.values.push_back(ao);
        standing.build_time.values.push_back(build);
        report_agreement(report, at, scene.name, job, ours, theirs);
    }
    return standing;
}

}  // namespace

void measure_gpu_casting(const Bench& bench) {
    const int frames = bench.repeats(21);
    const Standing standing = race(bench, "gpu", DeviceKind::gpu, make_vulkan_peer,
                                   {frames / 2, frames, bench.repeats(5)});
    Report& report = bench.report;
    report.at_most("/gpu/most_bytes_per_triangle", standing.bytes_per_triangle.most(), 100);
    if (standing.primary_speed.values.empty()) return;
    report.at_least("/gpu/primary_speed_over_vulkan", standing.primary_speed.geometric_mean(), 4.5);
    report.at_least("/gpu/ao_speed_over_vulkan", standing.ao_speed.geometric_mean(), 3.55);
    report.at_least("/gpu/least_speed_over_vulkan",
                    std::min(standing.primary_speed.least(), standing.ao_speed.least()), 2.8);
    report.at_most("/gpu/build_time_over_vulkan", standing.build_time.geometric_mean(), 1.5);
}

void measure_cpu_casting(const Bench& bench) {
    const int frames = bench.repeats(3);
    const Standing standing = race(bench, "cpu", DeviceKind::cpu, make_embree_peer, {0, frames, 1});
    Report& report = bench.report;
    if (standing.primary_speed.values.empty()) return;
    report.at_least("/cpu/primary_speed_over_embree", standing.primary_speed.geometric_mean(), 0.7);
    report.at_least("/cpu/ao_speed_over_embree", standing.ao_speed.geometric_mean(), 0.7);
    report.figure("/cpu/build_time_over_embree", standing.build_time.geometric_mean());
}

}  // namespace nancast::bench
