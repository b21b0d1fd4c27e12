// Which of the launches' findings are origins, and which only pass a value on or are meant.
#include <algorithm>

#include "programdebug/inquiry.h"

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

size_t Inquiry::add_lead(Finding finding, const CaptureSubject& subject) {
    const Origin origin = trace_origin(finding, subject, captures);
    Lead lead{finding};
    if (const std::optional<uint64_t> stored =
            finding.chain.empty() ? std::nullopt : finding.chain.back().address) {
        const CapturedMemory* memory = subject.capture->memory_at(*stored);
        // Copies from an array are not seen.
        const bool is_array = memory && memory->stamps_before.size == 0 && !memory->is_heap;
        lead.reaches_host = is_array || (memory && journal_.seen_by_host.contains(memory->site));
    }
    for (size_t i = 0; i < leads_.size() && origin.kind == Origin::Kind::earlier_launch; ++i) {
        const Finding& known = leads_[i].finding;
        // Without a replay of the writer, any earlier one of its kind may be the source.
        const bool may_be_source =
            origin.earlier ? is_same_fault(known, *origin.earlier)
                           : finding.cause == Cause::bad_input && leads_[i].is_origin &&
                                 known.symptom == (finding.symptom == Symptom::inf ? Symptom::inf
                                                                                   : Symptom::nan);
        if (may_be_source) lead.passes_on.insert(i);
    }
    if (finding.cause == Cause::bad_input) {
        // An Inf that is given, and a NaN that is only copied, may well be meant: as a mask, as a
        // sentinel, or as an integer in a float's place.
        lead.is_origin =
            finding.symptom != Symptom::inf && !finding.is_only_copied && lead.passes_on.empty() &&
            (!finding.hidden || (origin.kind == Origin::Kind::host && !is_tested(finding)));
        const auto makes_nan = [](const Lead& other) {
            return other.is_origin && is_visible_nan(other.finding) &&
                   other.finding.cause != Cause::bad_input;
        };
        if (origin.kind == Origin::Kind::host && std::ranges::any_of(leads_, makes_nan))
            lead.finding.notes.emplace_back(
                "An earlier launch made NaNs, and the host may only be passing one of those on.");
    } else if (finding.is_only_copied && finding.cause != Cause::uninitialised) {
        lead.is_origin = false;
    }
    for (const size_t source : lead.passes_on) {
        Lead& earlier = leads_[source];
        earlier.reaches_host = earlier.reaches_host || lead.reaches_host;
        // One fault is one finding, and this one's chain tells of both.
        if (is_visible_nan(finding) && earlier.finding.symptom == Symptom::inf)
            earlier.is_absorbed = true;
    }
    return merge(std::move(lead));
}

size_t Inquiry::merge(Lead lead) {
    const Finding& finding = lead.finding;
    for (size_t i = 0; i < leads_.size(); ++i) {
        Lead& known = leads_[i];
        // The summary of a bad input names one element.
        Finding alike = finding;
        if (finding.cause == Cause::bad_input) alike.summary = known.finding.summary;
        if (known.is_origin != lead.is_origin || !is_same_fault(known.finding, alike)) continue;
        if (known.finding.hidden && !finding.hidden) known.finding = finding;
        known.reaches_host = known.reaches_host || lead.reaches_host;
        known.passes_on.insert(lead.passes_on.begin(), lead.passes_on.end());
        known.passes_on.erase(i);
        return i;
    }
    leads_.push_back(std::move(lead));
    return leads_.size() - 1;
}

void Inquiry::sum_up() {
    for (const auto& [name, kernel] : journal_.kernels) {
        for (const auto& [record, threads] : kernel.threads) {
            for (const size_t lead : leads_for(name, record)) leads_[lead].watched += threads;
        }
    }
    // A later launch may have carried an Inf on to the host.
    for (size_t i = leads_.size(); i-- > 0;) {
        for (const size_t source : leads_[i].passes_on)
            leads_[source].reaches_host = leads_[source].reaches_host || leads_[i].reaches_host;
    }
    std::vector<size_t> order;
    for (size_t i = 0; i < leads_.size(); ++i) {
        Lead& lead = leads_[i];
        lead.finding.elements = std::max(lead.seen, lead.watched);
        // An Inf that stays on the device and makes no NaN is meant, like a ray's inverse
        // direction.
        const bool is_meant = lead.finding.symptom == Symptom::inf && !lead.reaches_host;
        if (lead.is_origin && !lead.is_absorbed && !is_meant) order.push_back(i);
    }
    // What follows a stop or a race may be only their effect.
    const auto is_grave = [](const Finding& finding) { return finding.symptom == Symptom::none; };
    std::ranges::stable_sort(order, [&](size_t a, size_t b) {
        const Finding &first = leads_[a].finding, &second = leads_[b].finding;
        return is_grave(first) != is_grave(second) ? is_grave(first) : comes_first(first, second);
    });
    for (const size_t lead : order) {
        leads_[lead].reported = {findings.size()};
        findings.push_back(leads_[lead].finding);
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
    for (Lead& lead : leads_) {
        for (const size_t source : lead.is_origin ? std::set<size_t>() : lead.passes_on)
            lead.reported.insert(leads_[source].reported.begin(), leads_[source].reported.end());
    }
}

}  // namespace nancast::program
