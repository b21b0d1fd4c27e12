#include "diagnose/survey/survey.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <set>

#include "base/text.h"
#include "diagnose/survey/bands.h"
#include "diagnose/survey/judge.h"
#include "diagnose/survey/passes.h"

namespace nancast {
namespace {

/// Far from each other, from the grey of the model, and from the magenta and cyan of a highlight.
Rgb8 origin_color(size_t index) {
    constexpr Rgb8 colors[] = {{255, 64, 48},  {255, 214, 0},  {48, 128, 255},  {40, 200, 80},
                               {255, 140, 0},  {150, 90, 255}, {255, 160, 190}, {0, 140, 130},
                               {190, 255, 90}, {150, 80, 30},  {160, 210, 255}, {140, 0, 60}};
    Rgb8 color = colors[index % std::size(colors)];
    const auto round = static_cast<uint8_t>(index / std::size(colors) * 24);
    color.g = static_cast<uint8_t>(color.g ^ round);
    return color;
}

using Partitions = std::array<Partition, 3>;

/// Cuts the range wherever a run of any pass ends. Pixels with the same three groups are alike.
struct Overlay {
    struct Kind {
        U32 flags = 0;
        std::set<size_t> findings;
        uint64_t pixels = 0;
    };

    Overlay(const Partitions& partitions, PixelRange range) {
        std::map<std::array<U32, 3>, size_t> numbers;
        std::array<size_t, 3> run{};
        for (U32 begin = range.begin; begin < range.end;) {
            std::array<U32, 3> groups{};
            U32 end = range.end;
            for (size_t pass = 0; pass < run.size(); ++pass) {
                if (partitions[pass].ends[run[pass]] <= begin) ++run[pass];
                end = std::min(end, partitions[pass].ends[run[pass]]);
                groups[pass] = partitions[pass].group_of_run[run[pass]];
            }
            const auto [found, is_new] = numbers.try_emplace(groups, kinds.size());
            if (is_new) add_kind(partitions, groups);
            Kind& kind = kinds[found->second];
            kind.pixels += end - begin;
            if (!kind.findings.empty())
                stretches.push_back({{begin, end}, kind.flags, found->second});
            begin = end;
        }
    }

    void add_kind(const Partitions& partitions, const std::array<U32, 3>& groups) {
        Kind& kind = kinds.emplace_back();
        for (size_t pass = 0; pass < groups.size(); ++pass) {
            const PixelGroup& group = partitions[pass].groups[groups[pass]];
            kind.flags |= group.flags & (flag::hidden | flag::uninitialised);
            kind.findings.insert(group.findings.begin(), group.findings.end());
        }
    }

    std::vector<Kind> kinds;
    std::vector<Survey::Stretch> stretches;  ///< With a kind in the place of the finding.
};

void add_up(Survey& survey, std::vector<Finding> findings, Overlay overlay) {
    for (const Overlay::Kind& kind : overlay.kinds) {
        for (const size_t index : kind.findings) findings[index].pixels += kind.pixels;
        if ((kind.flags & flag::hidden) != 0) survey.hidden += kind.pixels;
        if ((kind.flags & flag::uninitialised) != 0) survey.uninitialised += kind.pixels;
    }
    std::vector<size_t> order(findings.size()), rank(findings.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(
        order, [&](size_t a, size_t b) { return comes_first(findings[a], findings[b]); });
    for (const size_t index : order) {
        if (findings[index].pixels == 0) continue;
        rank[index] = survey.findings.size();
        findings[index].color = origin_color(rank[index]);
        survey.findings.push_back(std::move(findings[index]));
    }
    std::vector<size_t> first_of_kind;
    for (const Overlay::Kind& kind : overlay.kinds) {
        size_t& first = first_of_kind.emplace_back(SIZE_MAX);
        for (const size_t index : kind.findings) first = std::min(first, rank[index]);
    }
    survey.stretches = std::move(overlay.stretches);
    for (Survey::Stretch& stretch : survey.stretches)
        stretch.finding = first_of_kind[stretch.finding];
}

}  // namespace

bool comes_first(const Finding& a, const Finding& b) {
    const auto key = [](const Finding& finding) {
        return std::tuple(!finding.hidden, finding.pixels, finding.flag == flag::nan,
                          finding.cause == Cause::uninitialised);
    };
    return key(a) > key(b);
}

Survey survey_frame(Replays& replays, const Untouched& untouched, PixelRange range,
                    const WatchOptions& options) {
    Survey survey;
    const bool on_gpu = untouched.gpu != nullptr;
    WatchingDevice* const checking_gpu = gpu_for_unwritten(untouched.gpu, replays.job);
    const auto run = [&](const Job& job, Build& build, Pass pass) {
        WatchingDevice* const gpu = pass == Pass::unwritten ? checking_gpu : untouched.gpu;
        if (gpu != nullptr && pass == Pass::unwritten) {
            const BandedFrame frame =
                render_in_bands(*gpu, job, build.patched(pass, true).kernel, untouched.milliseconds,
                                build.reads_thread_index(), options.abandon);
            if (frame.rows < job.region().height) {
                survey.notes.push_back(
                    fmt::format("The -G build is slow, so unwritten values were sought in only the "
                                "top {} of {} rows. Raise --timeout for the rest.",
                                frame.rows, job.region().height));
            }
            return Partition(frame, range);
        }
        const PassResult result =
            run_pass(gpu, job, build, pass, untouched.pixels, options.abandon);
        if (result.stop) {
            survey.notes.push_back(
                fmt::format("The {} build stopped at pixel {},{}, so findings may be missing: {}.",
                            pass == Pass::unwritten ? "-G" : "watched", result.stop->pixel.x,
                            result.stop->pixel.y, result.stop->stop.message));
        } else if (pass == Pass::nans) {
            survey.differing = result.frame.differing;
            survey.watch_milliseconds = result.frame.milliseconds;
        }
        return Partition(result.frame, range);
    };
    const Job& job = replays.job;
    const std::shared_ptr<Build> build = Build::of(job);
    Judge judge(replays);
    Partitions partitions{run(job, *build, Pass::nans), Partition(range), Partition(range)};
    judge.judge_nans(partitions[0], build->patched(Pass::nans, on_gpu).suspects);
    if (untouched.has_inf) {
        partitions[1] = run(job, *build, Pass::infinities);
        judge.judge_infinities(partitions[1]);
    }
    if (job.kernel && options.unwritten) {
        const Job debug_job = checking_job(job);
        const std::shared_ptr<Build> debug = Build::for_checking(debug_job);
        partitions[2] = run(debug_job, *debug, Pass::unwritten);
        judge.judge_unwritten(partitions[2],
                              debug->patched(Pass::unwritten, checking_gpu != nullptr).suspects);
    }
    add_up(survey, std::move(judge.findings), Overlay(partitions, range));
    if (survey.differing > 0) {
        survey.notes.push_back(
            fmt::format("Under watch, {} other bits than in the untouched build, so the counts may "
                        "be a little off. "
                        "That comes of unwritten values, of threads that share data, or of a "
                        "multiply and add that "
                        "ptxas fused otherwise than nancast expects.",
                        counted(survey.differing, "pixel has", "pixels have")));
    }
    return survey;
}

}  // namespace nancast
