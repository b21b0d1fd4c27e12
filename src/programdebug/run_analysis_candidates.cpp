// Which of the launches' findings are origins, and which only pass a value on or are meant.
#include <algorithm>

#include "programdebug/run_analysis.h"

namespace nancast::program {
namespace {

bool is_visible_nan(const Finding& finding) {
    return finding.symptom == Symptom::nan;
}

/// Whether its NaN is swallowed by `isnan`, or by a comparison with itself.
bool is_tested(const Finding& hidden) {
    const Link& last = hidden.chain.back();
    return last.operation.starts_with("is") ||
           (last.operation == "compare" && std::ranges::all_of(last.operands, &Number::is_nan));
}

}  // namespace

/// Each bad element that a launch reads is a finding, and tracing one replays its writer. Once a
/// few of one relay have come to the same candidate, they stand for the rest.
size_t RunAnalysis::candidate_for(const Finding& finding, const CaptureSubject& subject,
                                  Relays& relays) {
    constexpr ptrdiff_t examples_of_a_relay = 4;
    const SavedCapture& capture = *subject.capture;
    const std::vector<Link>& chain = finding.chain;
    const bool was_read =
        finding.cause == Cause::bad_input && !chain.empty() && chain[0].reads_special_value;
    const auto writer =
        was_read ? captures.writer_of(chain[0].address.value_or(0), capture) : std::nullopt;
    if (!writer) return add_candidate(finding, subject);

    std::vector<size_t>& traced =
        relays[{finding.where.file, finding.where.line, finding.symptom, finding.is_only_copied,
                capture.memory_at(chain.back().address.value_or(0)), *writer}];
    if (std::ssize(traced) == examples_of_a_relay &&
        std::ranges::count(traced, traced[0]) == examples_of_a_relay)
        return traced[0];
    return traced.emplace_back(add_candidate(finding, subject));
}

size_t RunAnalysis::add_candidate(Finding finding, const CaptureSubject& subject) {
    const Origin origin = trace_origin(finding, subject, captures);
    Candidate candidate{finding};
    if (const std::optional<uint64_t> stored =
            finding.chain.empty() ? std::nullopt : finding.chain.back().address) {
        const CapturedMemory* memory = subject.capture->memory_at(*stored);
        // Copies from an array are not seen.
        const bool is_array = memory && memory->stamps_before.size == 0 && !memory->is_heap;
        candidate.reaches_host =
            is_array || (memory && journal_.seen_by_host.contains(memory->site));
    }
    for (size_t i = 0; i < candidates_.size() && origin.kind == Origin::Kind::earlier_launch; ++i) {
        const Finding& known = candidates_[i].finding;
        // Without a replay of the writer, any earlier one of its kind may be the source.
        const bool may_be_source =
            origin.earlier ? is_same_fault(known, *origin.earlier)
                           : finding.cause == Cause::bad_input && candidates_[i].is_origin &&
                                 known.symptom == (finding.symptom == Symptom::inf ? Symptom::inf
                                                                                   : Symptom::nan);
        if (may_be_source) candidate.passes_on.insert(i);
    }
    if (finding.cause == Cause::bad_input) {
        // An Inf that is given, and a NaN that is only copied, may well be meant: as a mask, as a
        // sentinel, or as an integer in a float's place.
        candidate.is_origin =
            finding.symptom != Symptom::inf && !finding.is_only_copied &&
            candidate.passes_on.empty() &&
            (!finding.hidden || (origin.kind == Origin::Kind::host && !is_tested(finding)));
        const auto makes_nan = [](const Candidate& other) {
            return other.is_origin && is_visible_nan(other.finding) &&
                   other.finding.cause != Cause::bad_input;
        };
        if (origin.kind == Origin::Kind::host && std::ranges::any_of(candidates_, makes_nan))
            candidate.finding.notes.emplace_back(
                "An earlier launch made NaNs, and the host may only be passing one of those on.");
    } else if (finding.is_only_copied && finding.cause != Cause::uninitialised) {
        candidate.is_origin = false;
    }
    for (const size_t source : candidate.passes_on) {
        Candidate& earlier = candidates_[source];
        earlier.reaches_host = earlier.reaches_host || candidate.reaches_host;
        // One fault is one finding, and this one's chain tells of both.
        if (is_visible_nan(finding) && earlier.finding.symptom == Symptom::inf)
            earlier.is_absorbed = true;
    }
    return merge(std::move(candidate));
}

size_t RunAnalysis::merge(Candidate candidate) {
    const Finding& finding = candidate.finding;
    for (size_t i = 0; i < candidates_.size(); ++i) {
        Candidate& known = candidates_[i];
        // The summary of a bad input names one element.
        Finding alike = finding;
        if (finding.cause == Cause::bad_input) alike.summary = known.finding.summary;
        if (known.is_origin != candidate.is_origin || !is_same_fault(known.finding, alike))
            continue;
        // A thread must lead to its own source, and not to all that its line passes on.
        if (!known.is_origin && known.passes_on != candidate.passes_on) continue;
        if (known.finding.hidden && !finding.hidden) known.finding = finding;
        known.reaches_host = known.reaches_host || candidate.reaches_host;
        known.passes_on.insert(candidate.passes_on.begin(), candidate.passes_on.end());
        known.passes_on.erase(i);
        return i;
    }
    candidates_.push_back(std::move(candidate));
    return candidates_.size() - 1;
}

void RunAnalysis::sum_up() {
    for (const auto& [name, kernel] : journal_.kernels) {
        for (const auto& [record, threads] : kernel.threads) {
            for (const size_t candidate : candidates_for(name, record))
                candidates_[candidate].watched += threads;
        }
    }
    // A later launch may have carried an Inf on to the host.
    for (size_t i = candidates_.size(); i-- > 0;) {
        for (const size_t source : candidates_[i].passes_on)
            candidates_[source].reaches_host =
                candidates_[source].reaches_host || candidates_[i].reaches_host;
    }
    std::vector<size_t> order;
    for (size_t i = 0; i < candidates_.size(); ++i) {
        Candidate& candidate = candidates_[i];
        candidate.finding.elements = std::max(candidate.seen, candidate.watched);
        // An Inf that stays on the device and makes no NaN is meant, like a ray's inverse
        // direction.
        const bool is_meant = candidate.finding.symptom == Symptom::inf && !candidate.reaches_host;
        if (candidate.is_origin && !candidate.is_absorbed && !is_meant) order.push_back(i);
    }
    // What follows a stop or a race may be only their effect.
    const auto is_grave = [](const Finding& finding) {
        return finding.symptom == Symptom::none && !is_of_precision(finding.cause);
    };
    std::ranges::stable_sort(order, [&](size_t a, size_t b) {
        const Finding &first = candidates_[a].finding, &second = candidates_[b].finding;
        return is_grave(first) != is_grave(second) ? is_grave(first) : comes_first(first, second);
    });
    for (const size_t candidate : order) {
        candidates_[candidate].reported = {findings.size()};
        findings.push_back(candidates_[candidate].finding);
        findings.back().color = origin_color(findings.size() - 1);
    }
    for (Finding& finding : findings) {
        const auto is_its_race = [&](const Finding& other) {
            return other.cause == Cause::race && other.kernel == finding.kernel;
        };
        if (!is_grave(finding) && std::ranges::any_of(findings, is_its_race))
            finding.notes.emplace_back(
                "The kernel has a race, so this may come and go with the order of its warps.");
    }
    for (Candidate& candidate : candidates_) {
        for (const size_t source : candidate.is_origin ? std::set<size_t>() : candidate.passes_on)
            candidate.reported.insert(candidates_[source].reported.begin(),
                                      candidates_[source].reported.end());
    }
}

}  // namespace nancast::program
