// Which of the elements that the shadow flagged have a fault, and which only lie on an edge.
#include "diagnose/precision/check.h"

#include <algorithm>

#include "base/activity.h"
#include "base/error.h"
#include "base/median.h"
#include "base/text.h"
#include "diagnose/explain.h"
#include "diagnose/precision/error_path.h"

namespace nancast {
namespace {

/// An error counts only if it is also more than the tolerance of this share of a typical output.
/// Else every value that should be zero would be wrong by all of its size.
constexpr double floor_share = 0.1;

constexpr size_t examples_of_a_suspect = 4;
/// Past so many traces, only each suspect's examples get one.
constexpr size_t most_traces = 600;

double typical_size(const std::vector<ptx::OutputError>& outputs) {
    std::vector<float> sizes;
    for (const ptx::OutputError& output : outputs) {
        if (output.size > 0 && std::isfinite(output.size)) sizes.push_back(output.size);
    }
    return sizes.empty() ? 0 : median(std::move(sizes));
}

/// A suspect, and whether it is of a decision or an alarm and not a hint from an output.
using ShadowFlag = std::pair<uint32_t, bool>;

std::map<ShadowFlag, ElementGroup> flagged_elements(const RecordRuns& runs, size_t count) {
    std::map<ShadowFlag, ElementGroup> flagged;
    for (size_t i = 0; i < runs.starts.size(); ++i) {
        const ElementRange run{runs.starts[i],
                               i + 1 < runs.starts.size() ? runs.starts[i + 1] : uint32_t(count)};
        if (const uint32_t hint = runs.records[i].reached[0]; hint != 0)
            flagged[{hint, false}].add(run);
        for (const uint32_t suspect : runs.records[i].noted) {
            if (suspect != 0) flagged[{suspect, true}].add(run);
        }
    }
    return flagged;
}

class PrecisionCheck {
public:
    PrecisionCheck(Replayer& replayer, Attribution& attribution, const WatchOptions& options,
                   Survey& survey)
        : replayer_(replayer), attribution_(attribution), options_(options), survey_(survey) {}

    /// For each element, a record whose `noted` has its findings, from 1.
    RecordRuns run() {
        const ShadowedRun shadow = run_shadow();
        records_.resize(shadow.outputs.size());
        for (const ptx::OutputError& output : shadow.outputs)
            survey_.errors.push_back(output.error);
        const auto has_run = [](const ptx::OutputError& output) { return output.size > 0; };
        with_outputs_ = uint64_t(std::ranges::count_if(shadow.outputs, has_run));
        const auto flagged = flagged_elements(shadow.records, records_.size());
        for (const auto& [flag, elements] : flagged) {
            if (flag.second || !fills_an_area(elements)) continue;
            const uint32_t example = elements.examples(1, region_.has_value()).front();
            if (auto finding = find_lost_precision(shadowed_, bound_, example, 0).finding)
                faults_of_areas_.push_back(std::move(*finding));
        }
        // A finding is told by its first example, and a turned decision tells the most.
        for (const bool is_noted : {true, false}) {
            for (const auto& [flag, elements] : flagged) {
                if (flag.second == is_noted) settle(flag, elements);
            }
        }
        if (unsettled_ > 0) {
            survey_.notes.push_back(fmt::format(
                "{} may have lost precision too, but there were too many to replay each.",
                counted(unsettled_, region_ ? "more pixel" : "more thread")));
        }
        RecordRuns runs;
        for (uint32_t i = 0; i < records_.size(); ++i) runs.add(i, records_[i]);
        return runs;
    }

private:
    /// The first run only finds how large the outputs are.
    ShadowedRun run_shadow() {
        bound_ = {*options_.tolerance, std::numeric_limits<double>::min()};
        ShadowedRun shadow = shadowed_.run(bound_, options_.abandon);
        if (const double typical = typical_size(shadow.outputs); typical > 0 && !shadow.stop) {
            bound_.floor = floor_share * typical;
            shadow = shadowed_.run(bound_, options_.abandon);
        }
        survey_.shadow_milliseconds = shadow.milliseconds;
        if (shadow.stop)
            survey_.notes.push_back(
                fmt::format("The build with the shadow stopped, so findings may be missing: {}.",
                            shadow.stop->message));
        return shadow;
    }

    /// Calls `visit` with each pixel round that one.
    template <class Visit>
    void for_each_neighbour(uint32_t element, const Visit& visit) const {
        const int width = region_->width, x = int(element) % width, y = int(element) / width;
        for (int row = std::max(y - 1, 0); row <= std::min(y + 1, region_->height - 1); ++row) {
            for (int column = std::max(x - 1, 0); column <= std::min(x + 1, width - 1); ++column) {
                if (row != y || column != x) visit(uint32_t(row * width + column));
            }
        }
    }

    /// Rounding turns some decision along any edge, but there it fills no area.
    bool fills_an_area(const ElementGroup& group) const {
        constexpr int most_neighbours_on_a_line = 4, rarest_share = 8;
        if (!region_) return group.size() * rarest_share >= with_outputs_;
        std::vector<bool> is_in(records_.size());
        for (const auto [begin, end] : group.runs)
            std::fill(is_in.begin() + begin, is_in.begin() + end, true);
        for (const auto [begin, end] : group.runs) {
            for (uint32_t element = begin; element < end; ++element) {
                int count = 0;
                for_each_neighbour(element, [&](uint32_t other) { count += is_in[other] ? 1 : 0; });
                if (count > most_neighbours_on_a_line) return true;
            }
        }
        return false;
    }

    /// The largest step from the pixel's colour to a neighbour's.
    double contrast_at(uint32_t element) const {
        const Workload workload = subject_.workload(replayer_.scope, emulator());
        const auto color = [&](uint32_t at) {
            return color_of(read_element(workload, replayer_.untouched.run, at));
        };
        const std::vector<Number> own = color(element);
        double contrast = 0;
        for_each_neighbour(element, [&](uint32_t other) {
            const std::vector<Number> theirs = color(other);
            for (size_t i = 0; i < own.size(); ++i)
                contrast = std::max(contrast, std::abs(own[i].value() - theirs[i].value()));
        });
        return contrast;
    }

    /// The index of the element's finding for that flag.
    std::optional<size_t> judge(ShadowFlag flag, uint32_t element, bool is_area) {
        fail_if_abandoned(options_.abandon);
        ++traces_;
        const auto [suspect, is_noted] = flag;
        std::optional<Finding> finding;
        if (is_noted && shadowed_.suspects().at(suspect)->operation == ptx::alarm_operation) {
            if (options_.judge_alarm) finding = options_.judge_alarm(shadowed_replayer_, element);
        } else if (is_area || region_ || !is_noted) {
            LostPrecision lost =
                find_lost_precision(shadowed_, bound_, element, is_noted ? suspect : 0);
            // Moving the ray by less than a pixel would change it as much.
            const bool is_on_edge =
                !is_area && region_ && lost.finding && lost.distance <= 2 * contrast_at(element) &&
                std::ranges::none_of(faults_of_areas_,
                                     std::bind_front(is_same_fault, *lost.finding));
            if (!is_on_edge) finding = std::move(lost.finding);
        }
        if (!finding) return std::nullopt;
        return attribution_.merge(std::move(*finding));
    }

    void settle(ShadowFlag flag, const ElementGroup& group) {
        const bool is_area = fills_an_area(group);
        std::map<uint32_t, std::optional<size_t>> verdicts;
        for (const uint32_t element : group.examples(examples_of_a_suspect, region_.has_value()))
            verdicts[element] = judge(flag, element, is_area);
        const std::optional<size_t> first = verdicts.begin()->second;
        const bool agree =
            std::ranges::all_of(verdicts, [&](const auto& other) { return other.second == first; });
        for (const auto [begin, end] : group.runs) {
            for (uint32_t element = begin; element < end; ++element) {
                const bool is_known = agree || verdicts.contains(element);
                if (!is_known && traces_ >= most_traces) {
                    ++unsettled_;
                    continue;
                }
                const std::optional<size_t> finding = agree      ? first
                                                      : is_known ? verdicts[element]
                                                                 : judge(flag, element, is_area);
                if (finding) note(element, *finding, flag.second);
            }
        }
    }

    void note(uint32_t element, size_t finding, bool is_wholly_wrong) {
        auto& noted = records_[element].noted;
        auto* place = std::find_if(noted.begin(), noted.end() - 1, [&](uint16_t entry) {
            return entry == 0 || entry == finding + 1;
        });
        *place = static_cast<uint16_t>(finding + 1);
        if (is_wholly_wrong) survey_.errors[element] = std::max(survey_.errors[element], 1.0F);
    }

    Replayer& replayer_;
    Attribution& attribution_;
    const WatchOptions& options_;
    Survey& survey_;
    const Subject& subject_ = replayer_.subject;
    const std::optional<Rect> region_ = subject_.region(replayer_.scope);
    const Shadowed shadowed_{replayer_};
    Replayer shadowed_replayer_{subject_, shadowed_.scope, replayer_.untouched, false};
    ErrorBound bound_;
    std::vector<Finding> faults_of_areas_;  ///< These are faults on an edge too.
    std::vector<ptx::Record> records_;
    uint64_t with_outputs_ = 0, unsettled_ = 0;
    size_t traces_ = 0;
};

}  // namespace

void attribute_lost_precision(Replayer& replayer, Attribution& attribution,
                              const WatchOptions& options, std::vector<ElementGroup>& groups,
                              Survey& survey) {
    const Activity activity("checking the precision");
    split_groups(groups, PrecisionCheck(replayer, attribution, options, survey).run());
    for (ElementGroup& group : groups) {
        for (const uint16_t finding : group.record.noted) {
            if (finding != 0) group.verdict.findings.insert(finding - 1U);
        }
    }
}

}  // namespace nancast
