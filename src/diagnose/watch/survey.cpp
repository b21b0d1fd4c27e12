// Runs the watch passes, and adds up what they recorded into findings with exact counts.
#include <algorithm>
#include <future>
#include <numeric>
#include <set>

#include "base/error.h"
#include "base/text.h"
#include "diagnose/watch.h"
#include "diagnose/watch/attribution.h"
#include "diagnose/watch/passes.h"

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

/// Cuts the range wherever a run of any pass ends. Elements with the same three groups are alike.
struct Overlay {
    struct Kind {
        bool hidden = false, uninitialised = false;
        std::set<size_t> findings;
        uint64_t size = 0;
    };

    Overlay(const Partitions& partitions, ElementRange range) {
        std::map<std::array<uint32_t, 3>, size_t> numbers;
        std::array<size_t, 3> run{};
        for (uint32_t begin = range.begin; begin < range.end;) {
            std::array<uint32_t, 3> groups{};
            uint32_t end = range.end;
            for (size_t pass = 0; pass < run.size(); ++pass) {
                if (partitions[pass].ends[run[pass]] <= begin) ++run[pass];
                end = std::min(end, partitions[pass].ends[run[pass]]);
                groups[pass] = partitions[pass].group_of_run[run[pass]];
            }
            const auto [found, is_new] = numbers.try_emplace(groups, kinds.size());
            if (is_new) add_kind(partitions, groups);
            Kind& kind = kinds[found->second];
            kind.size += end - begin;
            if (!kind.findings.empty())
                stretches.push_back({{begin, end}, kind.hidden, kind.uninitialised, found->second});
            begin = end;
        }
    }

    void add_kind(const Partitions& partitions, const std::array<uint32_t, 3>& groups) {
        Kind& kind = kinds.emplace_back();
        for (size_t pass = 0; pass < groups.size(); ++pass) {
            const ElementGroup& group = partitions[pass].groups[groups[pass]];
            kind.hidden = kind.hidden || group.hidden;
            kind.uninitialised = kind.uninitialised || group.uninitialised;
            kind.findings.insert(group.findings.begin(), group.findings.end());
        }
    }

    std::vector<Kind> kinds;
    std::vector<Survey::Stretch> stretches;  ///< With a kind in the place of the finding.
};

void add_up(Survey& survey, std::vector<Finding> findings, Overlay overlay) {
    for (const Overlay::Kind& kind : overlay.kinds) {
        for (const size_t index : kind.findings) findings[index].elements += kind.size;
        if (kind.hidden) survey.hidden += kind.size;
        if (kind.uninitialised) survey.uninitialised += kind.size;
    }
    std::vector<size_t> order(findings.size()), rank(findings.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(
        order, [&](size_t a, size_t b) { return comes_first(findings[a], findings[b]); });
    for (const size_t index : order) {
        if (findings[index].elements == 0) continue;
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
        return std::tuple(!finding.hidden, finding.elements, finding.symptom == Symptom::nan,
                          finding.cause == Cause::uninitialised);
    };
    return key(a) > key(b);
}

void prepare_passes(const Subject& subject, const Scope& scope, Executor& executor,
                    const WatchOptions& options) {
    std::future<void> unwritten;
    if (options.unwritten && subject.has_users_code()) {
        unwritten = std::async(std::launch::async, [&] {
            executor_for_unwritten(subject, scope, executor)
                .prepare(
                    *Build::for_unwritten(subject, scope)->patched(WatchPass::unwritten)->code);
        });
    }
    // This compiles the PTX along with the cubin.
    if (executor.is_gpu()) executor.prepare(*subject.gpu_workload(scope).code);
    executor.prepare(*Build::of(subject, scope)->patched(WatchPass::nans)->code);
    if (unwritten.valid()) unwritten.get();
}

Survey survey(Replayer& replayer, const Untouched& untouched, const WatchOptions& options,
              std::optional<ElementRange> only) {
    const Subject& subject = replayer.subject;
    const Scope& scope = replayer.scope;
    Survey survey;
    Passes passes{subject, scope, untouched, options.abandon, survey};
    const std::vector<uint32_t> ends = launch_ends(subject, scope);
    const ElementRange range = only.value_or(ElementRange{0, ends.back()});
    Attribution attribution(replayer);

    const std::shared_ptr<Build> build = Build::of(subject, scope);
    Partitions partitions{Partition(passes.run(*build, WatchPass::nans), range, ends),
                          Partition(range), Partition(range)};
    attribution.attribute_nans(partitions[0], build->patched(WatchPass::nans)->suspects);
    if (untouched.has_inf) {
        partitions[1] = Partition(passes.run(*build, WatchPass::infinities), range, ends);
        attribution.attribute_infinities(partitions[1]);
    }
    if (options.unwritten && subject.has_users_code()) {
        const std::shared_ptr<Build> debug = Build::for_unwritten(subject, scope);
        partitions[2] = Partition(passes.run_unwritten(*debug), range, ends);
        attribution.attribute_unwritten(partitions[2],
                                        debug->patched(WatchPass::unwritten)->suspects);
    }
    add_up(survey, std::move(attribution.findings), Overlay(partitions, range));

    if (survey.differing > 0) {
        const std::string noun = subject.picture_size() ? "pixel" : "element";
        survey.notes.push_back(fmt::format(
            "Under watch, {} other bits than in the untouched build, so the counts may be a little "
            "off. That comes of unwritten values, of threads that share data, or of a multiply and "
            "add that ptxas fused otherwise than nancast expects.",
            counted(survey.differing, noun + " has", noun + "s have")));
    }
    return survey;
}

}  // namespace nancast
