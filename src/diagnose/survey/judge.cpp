#include "diagnose/survey/judge.h"

#include <algorithm>
#include <set>

namespace nancast {
namespace {

bool lists(std::span<const unsigned short> list, uint32_t number) {
    return std::ranges::count(list, number) > 0;
}

bool is_undefined(const Finding& finding) {
    return finding.cause == Cause::uninitialised || finding.cause == Cause::out_of_bounds;
}

/// An undefined value is one fault, whatever becomes of it. So are a mesh's bad normals.
bool is_same_fault(const Finding& a, const Finding& b) {
    if (a.cause != b.cause) return false;
    if (a.item && b.item) {
        const auto has_nan = [](const Finding& finding) {
            return std::ranges::any_of(finding.operands, &Number::is_nan);
        };
        return a.item->kind == b.item->kind && a.flag == b.flag && has_nan(a) == has_nan(b);
    }
    if (a.where.file != b.where.file || a.where.line != b.where.line) return false;
    return is_undefined(a) || (a.flag == b.flag && a.summary == b.summary);
}

}  // namespace

Verdict Judge::try_pixels(const PixelGroup& group, const Trial& trial) const {
    std::set<U32> tried;
    for (const U32 index : {group.example(), group.longest.begin, group.longest.end - 1}) {
        if (!tried.insert(index).second) continue;
        Verdict verdict = trial(pixel_at_index(replays_.job, index));
        if (verdict.is_confirmed) return verdict;
    }
    return {};
}

Judge::Ruling Judge::rule(Verdict verdict) {
    if (!verdict.finding) return {};
    Finding& finding = *verdict.finding;
    const U32 flag = finding.flag;
    const auto same = std::ranges::find_if(
        findings, [&](const Finding& known) { return is_same_fault(known, finding); });
    const auto index = static_cast<size_t>(same - findings.begin());
    if (same == findings.end()) {
        findings.push_back(std::move(finding));
    } else if (same->flag == flag::hidden && flag == flag::nan) {
        *same = std::move(finding);
    }
    return {index, flag, verdict.variable};
}

void Judge::apply(const Ruling& ruling, PixelGroup& group) {
    group.flags |= ruling.flag;
    if (ruling.finding) group.findings.push_back(*ruling.finding);
}

void Judge::judge_nans(Partition& partition, const ptx::Suspects& suspects) {
    std::map<std::pair<uint32_t, bool>, Ruling> rulings;
    const auto ruling_on = [&](const PixelGroup& group, uint32_t number, bool hidden) {
        const auto [found, is_new] = rulings.try_emplace({number, hidden});
        if (!is_new) return found->second;
        Verdict verdict = try_pixels(group, [&](PixelPosition pixel) {
            return judge_nan(replays_, {suspects, number, pixel}, hidden);
        });
        if (!verdict.is_confirmed) {
            const PixelPosition pixel = pixel_at_index(replays_.job, group.example());
            verdict.finding = unreplayed_finding(replays_, {suspects, number, pixel}, hidden);
        }
        return found->second = rule(std::move(verdict));
    };
    for (PixelGroup& group : partition.groups) {
        for (const uint32_t number : group.record.reached) {
            if (number != 0) apply(ruling_on(group, number, false), group);
        }
        for (const uint32_t number : group.record.noted) {
            if (number == 0 || lists(group.record.reached, number)) continue;
            const Ruling ruling = ruling_on(group, number, true);
            // One fault may have several suspects, of which only some reach the image.
            const auto is_shown = [&](size_t index) {
                const Finding &shown = findings[index], &swallowed = findings[*ruling.finding];
                return !shown.hidden && shown.cause == swallowed.cause &&
                       shown.where.file == swallowed.where.file &&
                       (shown.item || shown.where.line == swallowed.where.line);
            };
            if (ruling.finding && std::ranges::none_of(group.findings, is_shown))
                apply(ruling, group);
        }
    }
}

void Judge::judge_infinities(Partition& partition) {
    // Pixels that made Infs at the same places are taken to owe theirs to the same one.
    constexpr size_t most_judged = 32;
    size_t judged = 0;
    for (PixelGroup& group : partition.groups) {
        const WatchRecord& record = group.record;
        if (!lists(record.reached, ptx::inf_output) || lists(record.reached, ptx::nan_output) ||
            judged++ >= most_judged) {
            continue;
        }
        apply(rule(try_pixels(
                  group, [&](PixelPosition pixel) { return judge_infinity(replays_, pixel); })),
              group);
    }
}

void Judge::judge_unwritten(Partition& partition, const ptx::Suspects& suspects) {
    std::map<uint32_t, Ruling> rulings;
    for (PixelGroup& group : partition.groups) {
        std::set<std::string> variables;
        for (const uint32_t number : group.record.noted) {
            if (number == 0) continue;
            const auto [found, is_new] = rulings.try_emplace(number);
            if (is_new) {
                found->second = rule(try_pixels(group, [&](PixelPosition pixel) {
                    return nancast::judge_unwritten(replays_, {suspects, number, pixel});
                }));
            }
            // Only a variable's first use is a finding.
            const Ruling& ruling = found->second;
            if (ruling.variable.empty() || variables.insert(ruling.variable).second)
                apply(ruling, group);
        }
    }
}

}  // namespace nancast
