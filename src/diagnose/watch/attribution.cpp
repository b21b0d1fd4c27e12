#include "diagnose/watch/attribution.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

namespace nancast {
namespace {

bool lists(std::span<const uint16_t> list, uint32_t number) {
    return std::ranges::count(list, number) > 0;
}

/// An undefined value is one fault, whatever becomes of it. So are a file's bad values of one kind.
bool is_same_fault(const Finding& a, const Finding& b) {
    if (a.cause != b.cause) return false;
    if (a.input && b.input) {
        const auto has_nan = [](const Finding& finding) {
            return std::ranges::any_of(finding.operands, &Number::is_nan);
        };
        return a.input->kind == b.input->kind && a.symptom == b.symptom && has_nan(a) == has_nan(b);
    }
    if (a.where.file != b.where.file || a.where.line != b.where.line) return false;
    const bool is_undefined = a.cause == Cause::uninitialised || a.cause == Cause::out_of_bounds;
    return is_undefined || (a.symptom == b.symptom && a.summary == b.summary);
}

/// One fault may have several suspects, of which only some reach an output.
bool is_visible_side_of(const Finding& shown, const Finding& swallowed) {
    return !shown.hidden && shown.cause == swallowed.cause &&
           shown.where.file == swallowed.where.file &&
           (shown.input || shown.where.line == swallowed.where.line);
}

}  // namespace

Partition::Partition(ElementRange range)
    : Partition({{0}, {ptx::Record{}}}, range, {&range.end, 1}) {}

Partition::Partition(const RecordRuns& runs, ElementRange range,
                     std::span<const uint32_t> launch_ends) {
    using RecordBits = std::array<uint64_t, 2>;
    std::map<std::pair<size_t, RecordBits>, uint32_t> numbers;
    std::vector<ElementGroup> unsorted;
    size_t index = 0, launch = 0;
    for (uint32_t begin = range.begin; begin < range.end; begin = ends.back()) {
        while (index + 1 < runs.starts.size() && runs.starts[index + 1] <= begin) ++index;
        while (launch_ends[launch] <= begin) ++launch;
        const uint32_t next = index + 1 < runs.starts.size() ? runs.starts[index + 1] : range.end;
        const ElementRange run{begin, std::min({next, launch_ends[launch], range.end})};

        const ptx::Record& record = runs.records[index];
        const auto [found, is_new] =
            numbers.try_emplace({launch, std::bit_cast<RecordBits>(record)}, unsorted.size());
        if (is_new) unsorted.push_back({record, launch, 0, begin, {}, false, false, {}});
        ElementGroup& group = unsorted[found->second];
        group.size += run.end - run.begin;
        if (run.end - run.begin > group.longest.end - group.longest.begin) group.longest = run;
        ends.push_back(run.end);
        group_of_run.push_back(found->second);
    }

    std::vector<uint32_t> order(unsorted.size()), rank(unsorted.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(
        order, {}, [&](uint32_t i) { return std::pair(unsorted[i].launch, ~unsorted[i].size); });
    for (const uint32_t number : order) {
        rank[number] = static_cast<uint32_t>(groups.size());
        groups.push_back(unsorted[number]);
    }
    for (uint32_t& number : group_of_run) number = rank[number];
}

std::vector<uint32_t> Attribution::examples(const ElementGroup& group) const {
    const auto [begin, end] = group.longest;
    const uint32_t middle = begin + (end - begin - 1) / 2;
    // In a picture, the middle of a run is clear of the group's edge.
    const bool has_picture = replayer_.subject.picture_size().has_value();
    std::vector<uint32_t> elements;
    for (const uint32_t element : {has_picture ? middle : group.first, begin, end - 1}) {
        if (std::ranges::count(elements, element) == 0) elements.push_back(element);
    }
    return elements;
}

Conclusion Attribution::replay_examples(const ElementGroup& group,
                                        const std::function<Conclusion(size_t)>& judge) const {
    for (const uint32_t element : examples(group)) {
        if (Conclusion conclusion = judge(element); conclusion.is_confirmed) return conclusion;
    }
    return {};
}

Attribution::Entry Attribution::enter(Conclusion conclusion) {
    if (!conclusion.finding) return {};
    Finding& finding = *conclusion.finding;
    const Symptom symptom = finding.symptom;
    const auto same = std::ranges::find_if(
        findings, [&](const Finding& known) { return is_same_fault(known, finding); });
    const auto index = static_cast<size_t>(same - findings.begin());
    if (same == findings.end()) {
        findings.push_back(std::move(finding));
    } else if (same->symptom == Symptom::hidden && symptom == Symptom::nan) {
        *same = std::move(finding);
    }
    return {index, symptom, conclusion.variable};
}

void Attribution::apply(const Entry& entry, ElementGroup& group) {
    group.hidden = group.hidden || entry.symptom == Symptom::hidden;
    group.uninitialised = group.uninitialised || entry.symptom == Symptom::uninitialised;
    if (entry.finding) group.findings.push_back(*entry.finding);
}

void Attribution::attribute_nans(Partition& partition, const ptx::Suspects& suspects) {
    std::map<std::tuple<size_t, uint32_t, bool>, Entry> entries;
    std::map<uint32_t, size_t> first_launch;  // By suspect.
    const auto entry_for = [&](const ElementGroup& group, uint32_t number, bool hidden) {
        const auto [found, is_new] = entries.try_emplace({group.launch, number, hidden});
        if (!is_new) return found->second;
        Conclusion conclusion = replay_examples(group, [&](size_t element) {
            return judge_nan(replayer_, {suspects, number, element}, hidden);
        });
        // A launch that only passes on an earlier one's NaN records its suspect too.
        const bool is_inherited =
            first_launch.try_emplace(number, group.launch).first->second < group.launch;
        if (!conclusion.is_confirmed && !is_inherited) {
            conclusion.finding =
                unreplayed_finding(replayer_, {suspects, number, examples(group)[0]}, hidden);
        }
        return found->second = enter(std::move(conclusion));
    };
    for (ElementGroup& group : partition.groups) {
        for (const uint32_t number : group.record.reached) {
            if (number != 0) apply(entry_for(group, number, false), group);
        }
        for (const uint32_t number : group.record.noted) {
            if (number == 0 || lists(group.record.reached, number)) continue;
            const Entry entry = entry_for(group, number, true);
            const auto shows_it = [&](size_t index) {
                return is_visible_side_of(findings[index], findings[*entry.finding]);
            };
            if (entry.finding && std::ranges::none_of(group.findings, shows_it))
                apply(entry, group);
        }
    }
}

void Attribution::attribute_infinities(Partition& partition) {
    // Elements that made Infs at the same places are taken to owe theirs to the same one.
    constexpr size_t most_replayed = 32;
    size_t replayed = 0;
    for (ElementGroup& group : partition.groups) {
        const auto& outputs = group.record.reached;
        if (!lists(outputs, ptx::inf_output) || lists(outputs, ptx::nan_output)) continue;
        if (replayed++ == most_replayed) return;
        const auto judge = [&](size_t element) { return judge_infinity(replayer_, element); };
        apply(enter(replay_examples(group, judge)), group);
    }
}

void Attribution::attribute_unwritten(Partition& partition, const ptx::Suspects& suspects) {
    std::map<uint32_t, Entry> entries;
    for (ElementGroup& group : partition.groups) {
        std::set<std::string> variables;
        for (const uint32_t number : group.record.noted) {
            if (number == 0) continue;
            const auto [found, is_new] = entries.try_emplace(number);
            if (is_new) {
                found->second = enter(replay_examples(group, [&](size_t element) {
                    return judge_unwritten(replayer_, {suspects, number, element});
                }));
            }
            const Entry& entry = found->second;
            const bool is_first_use =
                entry.variable.empty() || variables.insert(entry.variable).second;
            if (is_first_use) apply(entry, group);
        }
    }
}

}  // namespace nancast
