#include "diagnose/watch/attribution.h"

#include <algorithm>
#include <map>
#include <set>
#include <utility>
#include "base/error.h"

namespace nancast {
namespace {

/// How many elements are replayed to stand for a group that the watch can't attribute.
constexpr size_t examples_of_a_group = 4;
/// In events, which is a few seconds' worth. Past it, a group gets one replay; past twice it, none.
constexpr uint64_t replay_budget = 10'000'000;

/// One fault may have several suspects, of which only some reach an output.
bool is_visible_side_of(const Finding& shown, const Finding& swallowed) {
    return !shown.hidden && shown.cause == swallowed.cause &&
           shown.where.file == swallowed.where.file &&
           (shown.input || shown.where.line == swallowed.where.line);
}

}  // namespace

size_t Attribution::merge(Finding finding) {
    const auto same = std::ranges::find_if(
        findings, [&](const Finding& known) { return is_same_fault(known, finding); });
    const auto index = static_cast<size_t>(same - findings.begin());
    if (same == findings.end()) {
        findings.push_back(std::move(finding));
    } else if (same->symptom == Symptom::hidden && finding.symptom == Symptom::nan) {
        *same = std::move(finding);
    }
    return index;
}

Attribution::Entry Attribution::enter(Conclusion conclusion) {
    if (!conclusion.finding) return {std::nullopt, Symptom::none, conclusion.is_confirmed};
    const Symptom symptom = conclusion.finding->symptom;
    return {merge(std::move(*conclusion.finding)), symptom, conclusion.is_confirmed,
            conclusion.variable};
}

void Attribution::apply(const Entry& entry, Verdict& verdict) const {
    if (!entry.finding) return;
    const auto shows_it = [&](size_t index) {
        return is_visible_side_of(findings[index], findings[*entry.finding]);
    };
    if (entry.symptom == Symptom::hidden && std::ranges::any_of(verdict.findings, shows_it)) return;
    verdict.findings.insert(*entry.finding);
    verdict.hidden = verdict.hidden || entry.symptom == Symptom::hidden;
    verdict.uninitialised = verdict.uninitialised || entry.symptom == Symptom::uninitialised;
    verdict.has_origin =
        verdict.has_origin || entry.symptom == Symptom::nan || entry.symptom == Symptom::inf;
}

std::vector<uint32_t> Attribution::examples(const ElementGroup& group, size_t count) const {
    return group.examples(count, replayer_.subject.picture_size().has_value());
}

Attribution::Entry Attribution::entry_for(const ElementGroup& group, uint32_t suspect,
                                          bool hidden) {
    const std::tuple key(group.launch, suspect, hidden);
    if (const auto known = confirmed_.find(key); known != confirmed_.end()) return known->second;
    if (replayer_.work > replay_budget) return {};
    const uint32_t element = examples(group, 1)[0];
    Conclusion conclusion = judge_nan(replayer_, {blamed_, suspect, element}, hidden);
    // A launch that only passes on an earlier one's NaN records its suspect too.
    if (first_launch_.try_emplace(suspect, group.launch).first->second < group.launch &&
        !conclusion.is_confirmed) {
        return confirmed_[key] = {std::nullopt, Symptom::none, true};
    }
    // The watch also notes NaNs that may be swallowed and are not. Another group's may be.
    if (hidden && !conclusion.finding)
        return {std::nullopt, Symptom::none, replayer_.own(element).is_faithful};
    return conclusion.is_confirmed ? confirmed_[key] = enter(std::move(conclusion)) : Entry{};
}

void Attribution::attribute_by_blame(ElementGroup& group, bool trusts_outputs) {
    group.blame = group.record;
    group.is_open = !trusts_outputs && group.blame != ptx::Record{};
    Verdict verdict;
    const auto take = [&](uint32_t suspect, bool hidden) {
        if (suspect == 0 || group.is_open) return;
        const Entry entry = entry_for(group, suspect, hidden);
        group.is_open = !entry.is_confirmed;
        apply(entry, verdict);
        verdict.has_origin = verdict.has_origin || !hidden;
    };
    for (const uint32_t suspect : group.blame.reached) take(suspect, false);
    for (const uint32_t suspect : group.blame.noted) {
        if (std::ranges::count(group.blame.reached, suspect) == 0) take(suspect, true);
    }
    if (!group.is_open) group.verdict = std::move(verdict);
}

void Attribution::leave_unexplained(const ElementGroup& group, uint32_t element, std::string tried,
                                    Verdict& verdict) {
    const bool is_hidden = group.symptom == Symptom::none;
    const uint32_t hint = group.symptom == Symptom::inf ? 0
                          : is_hidden                   ? group.blame.noted[0]
                                                        : group.blame.reached[0];
    if (is_hidden && hint == 0) return;
    apply(
        enter({unexplained_finding(replayer_, element, is_hidden ? Symptom::hidden : group.symptom,
                                   blamed_.at(hint), std::move(tried))}),
        verdict);
}

Verdict Attribution::replay_element(const ElementGroup& group, uint32_t element) {
    Verdict verdict = group.verdict;
    if (group.symptom != Symptom::none) {
        for (Conclusion& conclusion : judge_outputs(replayer_, element, group.symptom))
            apply(enter(std::move(conclusion)), verdict);
    }
    // Here one suspect may stand for two lines, of which only one reaches an output.
    for (const uint32_t suspect : group.blame.noted) {
        if (suspect != 0 && group.is_open)
            apply(enter(judge_nan(replayer_, {blamed_, suspect, element}, true)), verdict);
    }
    const Replay& replay = replayer_.own(element);
    if (!replay.is_faithful && !verdict.has_origin &&
        (group.symptom != Symptom::none || !verdict.hidden)) {
        const std::optional<ptx::Stop>& stop = replay.history.stop;
        leave_unexplained(
            group, element,
            stop ? fmt::format("Its replay stopped: {}.", stop->message)
                 : "Its replay gave other bits than the device, so nothing is said from it. "
                   "A value from another block, a race, or a rounding that the emulator doesn't "
                   "follow would do that.",
            verdict);
    } else if (group.symptom != Symptom::none && !verdict.has_origin) {
        leave_unexplained(
            group, element,
            "Its replay gave the same bits, but the value's trail ends at no operation or input. "
            "Nor does the -G build show one. `--variant debug` and `--pixel` may say more.",
            verdict);
    }
    return verdict;
}

std::vector<ElementGroup> Attribution::attribute_by_replay(ElementGroup group) {
    std::map<uint32_t, Verdict> verdicts;
    const auto differs = [&](const auto& other) {
        return other.second != verdicts.begin()->second;
    };
    for (const uint32_t element : examples(group, examples_of_a_group)) {
        if (replayer_.work > replay_budget * (verdicts.empty() ? 2 : 1)) break;
        verdicts[element] = replay_element(group, element);
    }
    if (!verdicts.empty() && std::ranges::none_of(verdicts, differs)) {
        group.verdict = verdicts.begin()->second;
        return {std::move(group)};
    }

    std::vector<ElementGroup> parts;
    const std::vector<ElementRange> runs = std::exchange(group.runs, {});
    std::optional<Verdict> untried;
    for (const ElementRange run : runs) {
        for (uint32_t element = run.begin; element < run.end; ++element) {
            const bool is_tried = verdicts.contains(element) || replayer_.work <= replay_budget;
            if (!is_tried && !untried) {
                leave_unexplained(group, element,
                                  "The watch could not tell this origin from others, and there "
                                  "were too many to replay each. `--pixel` explains any one.",
                                  untried.emplace(group.verdict));
            }
            const Verdict verdict = !is_tried                    ? *untried
                                    : verdicts.contains(element) ? verdicts[element]
                                                                 : replay_element(group, element);
            auto part = std::ranges::find(parts, verdict, &ElementGroup::verdict);
            if (part == parts.end()) (part = parts.insert(part, group))->verdict = verdict;
            part->add({element, element + 1});
        }
    }
    return parts;
}

void Attribution::attribute_unwritten(ElementGroup& group, const ptx::Suspects& suspects) {
    std::set<std::string> variables;
    for (const uint32_t suspect : group.record.noted) {
        if (suspect == 0) continue;
        Entry& entry = unwritten_[suspect];
        for (const uint32_t element : examples(group, 3)) {
            if (entry.is_confirmed || replayer_.work > 3 * replay_budget) break;
            entry = enter(judge_unwritten(replayer_, {suspects, suspect, element}));
        }
        if (entry.variable.empty() || variables.insert(entry.variable).second)
            apply(entry, group.verdict);
    }
}

}  // namespace nancast
