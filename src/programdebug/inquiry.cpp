#include "programdebug/inquiry.h"

#include <algorithm>
#include <numeric>

#include "base/demangle.h"
#include "base/progress.h"
#include "base/text.h"
#include "program/capture/stamps.h"

namespace nancast::program {
namespace {

// In instructions of the kernels as they ran. The checks take some thirty times as many.
constexpr uint64_t steps_for_a_launch = 6'000'000, steps_for_a_run = 24'000'000;

bool is_visible_nan(const Finding& finding) {
    return finding.symptom == Symptom::nan;
}

/// Whether its NaN is swallowed by `isnan`, or by a comparison with itself.
bool is_tested(const Finding& hidden) {
    const Link& last = hidden.chain.back();
    return last.operation.starts_with("is") ||
           (last.operation == "compare" && std::ranges::all_of(last.operands, &Number::is_nan));
}

/// Of the kinds that the watch on the device can see.
bool fits(const Finding& finding, const SuspectPlace& place, bool reached) {
    if (place.operation == ptx::stored_inf) return finding.symptom == Symptom::inf;
    if (place.operation == ptx::stray_write || place.operation == ptx::thread_stopped)
        return finding.symptom == Symptom::none && finding.cause != Cause::race;
    return finding.symptom == (reached ? Symptom::nan : Symptom::hidden);
}

bool has_line(const Finding& finding, uint32_t line) {
    return std::ranges::any_of(finding.chain, [&](const Link& link) {
        return !link.stack.empty() && !link.earlier && link.stack[0].line == line;
    });
}

Finding unexplained_at(const SuspectPlace& place, bool reached, const CaptureSubject& subject,
                       uint32_t thread, const std::string& why) {
    const bool is_inf = place.operation == ptx::stored_inf;
    Finding finding;
    finding.cause = Cause::unexplained;
    finding.symptom = is_inf ? Symptom::inf : reached ? Symptom::nan : Symptom::hidden;
    finding.summary = fmt::format("the origin of {} was not found", is_inf ? "an Inf" : "a NaN");
    std::string remark = "the watch saw it here; it may have been made earlier";
    if (place.operation == ptx::stray_write || place.operation == ptx::thread_stopped) {
        const bool is_stray = place.operation == ptx::stray_write;
        finding.cause = is_stray ? Cause::out_of_bounds : Cause::assertion;
        finding.symptom = Symptom::none;
        finding.summary = is_stray ? "a write goes outside every allocation that nancast knows"
                                   : "an assertion failed, or the kernel trapped";
        remark = "the watch saw it here";
    }
    finding.hidden = !reached;
    finding.inferred = true;
    finding.operation = place.operation;
    finding.thread = subject.thread(thread);
    finding.kernel = plain_function_name(subject.capture->kernel);
    const Code names = code_of(subject.run.program.sources, "");
    finding.where = place.line == 0
                        ? CodeLine{names.source.name(), 0, "", "", false}
                        : SourceText(names.source).line(names.given_name(place.file), place.line);
    finding.chain = {Link::saying(remark, {finding.where})};
    finding.notes = {fmt::format("The launch could not be replayed: {}.", why)};
    return finding;
}

}  // namespace

Inquiry::Inquiry(const ProgramRun& run)
    : captures(run), journal_(run.journal), steps_left_(steps_for_a_run) {
    Progress progress("Checking launches", journal_.captures.size());
    for (const uint64_t launch : journal_.captures) {
        check(launch);
        progress.advance();
    }
    sum_up();
    note_coverage();
    if (run.program.on_gpu) {
        agreement = unfaithful_ > 0 ? Agreement::different
                    : faithful_ > 0 ? Agreement::same
                                    : Agreement::not_replayed;
    }
}

void Inquiry::note(std::string sentence) {
    if (std::ranges::count(notes, sentence) == 0) notes.push_back(std::move(sentence));
}

/// Each with its threads.
std::map<Inquiry::SuspectKey, std::vector<uint32_t>> Inquiry::new_suspects(
    const SavedCapture& capture) const {
    std::map<std::pair<uint32_t, bool>, std::vector<uint32_t>> threads;
    for (const auto& [number, record] : capture.view<FlaggedThread>(capture.flagged)) {
        for (const uint32_t suspect : record.reached) {
            if (suspect != 0) threads[{suspect, true}].push_back(number);
        }
        for (const uint32_t suspect : record.noted) {
            if (suspect != 0 && std::ranges::count(record.reached, suspect) == 0)
                threads[{suspect, false}].push_back(number);
        }
    }
    std::map<SuspectKey, std::vector<uint32_t>> found;
    for (auto& [suspect, numbers] : threads) {
        const SuspectKey key{capture.key, suspect.first, suspect.second};
        if (!suspects_.contains(key)) found[key] = std::move(numbers);
    }
    return found;
}

void Inquiry::check(uint64_t launch) {
    const std::shared_ptr<CaptureSubject> subject = captures.subject(launch);
    const SavedCapture& capture = *subject->capture;
    if (capture.end == Capture::End::never_ran) return;
    const std::string kernel = plain_function_name(capture.kernel);
    const std::map<SuspectKey, std::vector<uint32_t>> suspects = new_suspects(capture);
    note_unset_constants(capture);
    const std::string& reason = captures.code.of(capture).no_debug_reason;
    if (reason.empty() && !subject->has_users_code()) library_kernels_.insert(capture.key);
    if (!reason.empty())
        note(fmt::format("{} was not checked for unwritten values or races: {}.", kernel, reason));

    std::set<uint32_t> examples;
    for (const auto& [key, threads] : suspects)
        examples.insert({threads.front(), threads[threads.size() / 2], threads.back()});
    const bool has_finished = capture.end == Capture::End::finished;
    uint64_t budget = captures.run.program.checks_all ? UINT64_MAX
                      : subject->has_users_code()     ? std::min(steps_left_, steps_for_a_launch)
                                                      : 0;
    if (!has_finished && budget == 0) budget = 1;
    if (budget == 0 && examples.empty()) return;

    LaunchCheck check(subject, examples, budget);
    const Survey survey = check.survey();
    steps_left_ -= std::min(steps_left_, check.steps());
    faithful_ += check.faithful;
    unfaithful_ += check.unfaithful;
    has_stopped = has_stopped || check.has_stopped() || capture.end == Capture::End::faulted;
    for (const std::string& sentence : survey.notes) note(sentence);
    if (!check.obstacle.empty()) {
        note(fmt::format("{} could not be replayed: {}.", kernel, check.obstacle));
    } else if (capture.end == Capture::End::faulted && !check.has_stopped()) {
        note(fmt::format(
            "Launch {} ({}) failed on the device, but not in the emulator.{}", launch, kernel,
            journal_.lost == launch ? " It failed under watch, which may be nancast's own doing: "
                                      "--only can leave that kernel out."
                                    : ""));
    } else if (subject->has_users_code()) {
        ++checked_launches_;
        checked_blocks_ += check.block_count();
        blocks_in_checked_ += volume(capture.grid);
    }

    std::map<size_t, size_t> lead_of;
    for (const Survey::Stretch& stretch : survey.stretches) {
        std::set<size_t> leads;
        for (const size_t index : stretch.findings) {
            if (!lead_of.contains(index))
                lead_of[index] = add_lead(survey.findings[index], *subject);
            leads.insert(lead_of[index]);
        }
        for (const size_t lead : leads)
            leads_[lead].seen += stretch.elements.end - stretch.elements.begin;
        stretches_[launch][stretch.elements.begin] = {stretch.elements.end, std::move(leads)};
    }
    for (const auto& [key, threads] : suspects) settle_suspect(key, threads, check);
}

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

std::set<size_t> Inquiry::leads_seen(uint64_t launch, uint32_t thread) const {
    const auto stretches = stretches_.find(launch);
    if (stretches == stretches_.end()) return {};
    const auto after = stretches->second.upper_bound(thread);
    if (after == stretches->second.begin()) return {};
    const auto& [end, leads] = std::prev(after)->second;
    return thread < end ? leads : std::set<size_t>();
}

/// Decides which findings the suspect stands for, wherever the watch records it: those that all of
/// its threads in the emulator's blocks have.
void Inquiry::settle_suspect(const SuspectKey& key, std::span<const uint32_t> threads,
                             LaunchCheck& check) {
    const auto& [kernel, number, reached] = key;
    const std::map<uint32_t, SuspectPlace>& places = journal_.kernels.at(kernel).suspects;
    const SuspectPlace place = places.contains(number) ? places.at(number) : SuspectPlace{};
    const uint64_t launch = check.subject->capture->launch;
    std::map<size_t, size_t> counts;
    size_t replayed = 0;
    for (const uint32_t thread : threads) {
        replayed += check.has_run(thread) ? 1 : 0;
        for (const size_t lead : leads_seen(launch, thread)) {
            if (fits(leads_[lead].finding, place, std::get<bool>(key))) ++counts[lead];
        }
    }
    std::set<size_t> common, on_its_line;
    for (const auto& [lead, count] : counts) {
        if (count < replayed) continue;
        common.insert(lead);
        if (has_line(leads_[lead].finding, place.line)) on_its_line.insert(lead);
    }
    std::set<size_t>& leads = suspects_[key] = on_its_line.empty() ? common : on_its_line;

    // The watch also notes NaNs that may be swallowed and are not, and Infs that are constants.
    const bool may_be_nothing = !reached || place.operation == ptx::stored_inf;
    const bool is_fault =
        place.operation == ptx::stray_write || place.operation == ptx::thread_stopped;
    if (!counts.empty() || (may_be_nothing && replayed > 0) ||
        ((is_fault || may_be_nothing) && check.has_stopped()))
        return;
    const std::string why = check.has_stopped()       ? "the emulator stopped at another fault"
                            : !check.obstacle.empty() ? check.obstacle
                                                      : "its threads don't do that in the emulator";
    leads.insert(
        merge({unexplained_at(place, reached, *check.subject, threads.front(), why), true, true}));
}

std::set<size_t> Inquiry::leads_for(const std::string& kernel, const ptx::Record& record) const {
    std::set<size_t> leads;
    const auto add = [&](uint32_t suspect, bool reached) {
        const auto found = suspects_.find({kernel, suspect, reached});
        if (found != suspects_.end()) leads.insert(found->second.begin(), found->second.end());
    };
    for (const uint32_t suspect : record.reached) add(suspect, true);
    for (const uint32_t suspect : record.noted) {
        if (std::ranges::count(record.reached, suspect) == 0) add(suspect, false);
    }
    return leads;
}

void Inquiry::note_unset_constants(const SavedCapture& capture) {
    std::vector<std::string> unset;
    for (const std::string& name : captures.code.of(capture).constants) {
        const CapturedConstant& constant =
            *std::ranges::find(capture.constants, name, &CapturedConstant::name);
        const std::span<const std::byte> bytes = capture.view(constant.bytes);
        if (constant.stamp == stamp::initial &&
            std::ranges::count(bytes, std::byte{0}) == std::ssize(bytes))
            unset.push_back(demangled(name));
    }
    if (unset.empty()) return;
    note(fmt::format("The host had not set the __constant__ {}, so {} read the initial zeros.",
                     join(unset, " and "), plain_function_name(capture.kernel)));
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

void Inquiry::note_coverage() {
    uint64_t launches = 0;
    for (const auto& [name, kernel] : journal_.kernels) {
        if (!library_kernels_.contains(name)) launches += kernel.watched.count;
    }
    if (checked_launches_ >= launches && checked_blocks_ == blocks_in_checked_) return;
    const std::string blocks =
        checked_blocks_ == blocks_in_checked_
            ? ""
            : fmt::format(", in {} of their {} blocks", with_commas(checked_blocks_),
                          with_commas(blocks_in_checked_));
    note(fmt::format(
        "Every thread was watched for NaNs and Infs. Unwritten values, races{} were sought in {} "
        "of {}{}, "
        "and are counted there. --check-all checks all.",
        captures.run.program.on_gpu ? " and reads out of bounds" : " and overruns of local arrays",
        with_commas(checked_launches_), counted(launches, "launch", "launches"), blocks));
}

std::vector<size_t> Inquiry::findings_of(const SavedCapture& capture, uint32_t thread) const {
    std::set<size_t> leads = leads_seen(capture.launch, thread), indices;
    if (leads.empty()) leads = leads_for(capture.key, record_of(capture, thread));
    for (const size_t lead : leads)
        indices.insert(leads_[lead].reported.begin(), leads_[lead].reported.end());
    return {indices.begin(), indices.end()};
}

}  // namespace nancast::program
