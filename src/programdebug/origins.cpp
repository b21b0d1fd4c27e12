#include "programdebug/origins.h"

#include <algorithm>

#include "base/error.h"
#include "diagnose/causes/causes.h"
#include "program/capture/stamps.h"

namespace nancast::program {
namespace {

std::vector<CodeLine> host_stack(const ProgramRun& run, uint32_t site) {
    SourceText source(program_source(run.files));
    std::vector<CodeLine> stack;
    for (const auto& [file, line, function] : run.lines_of(site))
        stack.emplace_back(source.line(file, line)).function = function;
    return stack;
}

void open_at_host(Finding& finding, std::vector<CodeLine> stack, std::string remark) {
    finding.chain.insert(finding.chain.begin(), Link::saying(std::move(remark), std::move(stack)));
}

void blame_host(Finding& finding, const std::vector<CodeLine>& stack, const std::string& buffer) {
    open_at_host(finding, stack, "the host writes it to " + buffer);
    if (finding.cause != Cause::bad_input) return;
    if (!stack.empty()) finding.where = stack[0];
    finding.operation = "copy";
    finding.summary = "the host gave the kernel a bad value: " + finding.summary;
    finding.fix = "Check the values on the host, before they are copied.";
}

/// The finding for the NaN or the Inf that a thread left at an address.
std::optional<Finding> finding_for_store(const std::shared_ptr<CaptureSubject>& subject,
                                         uint32_t thread, uint64_t address) {
    LaunchCheck check(subject, {thread}, 0);
    if (!check.has_run(thread)) return std::nullopt;
    return judge_store(*check.replayer(), thread, address).finding;
}

}  // namespace

std::shared_ptr<const SavedCapture> Captures::opened(uint64_t launch) {
    return opened_.get(launch, [&] { return run.capture(launch); });
}

std::shared_ptr<CaptureSubject> Captures::subject(uint64_t launch, bool with_debug) {
    std::shared_ptr<const SavedCapture> capture = opened(launch);
    if (!capture) return nullptr;
    const KernelCode& kernel = with_debug ? code.of(*capture) : code.without_debug(*capture);
    return std::make_shared<CaptureSubject>(run, std::move(capture), kernel);
}

std::optional<std::pair<uint64_t, uint32_t>> Captures::thread_with(uint32_t stamp,
                                                                   const Capture& reader) {
    for (const uint64_t launch : run.journal.captures) {
        if (launch >= reader.launch) break;
        if (!headers_.contains(launch)) headers_[launch] = *opened(launch);
        const Capture& writer = headers_[launch];
        const std::optional<uint32_t> thread = writer.thread_with(stamp);
        if (!thread || writer.stamp_series != reader.stamp_series) continue;
        reads_.emplace(reader.launch, launch);
        return std::pair(launch, *thread);
    }
    return std::nullopt;
}

std::optional<Captures::Writer> Captures::writer_of(uint64_t address, const SavedCapture& reader) {
    const auto writer = thread_with(reader.stamp_before(address), reader);
    if (!writer) return std::nullopt;
    return Writer(writer->first, record_of(*opened(writer->first), writer->second));
}

std::set<uint64_t> Captures::with_sources(uint64_t launch) const {
    std::set<uint64_t> launches{launch};
    for (auto read = reads_.rbegin(); read != reads_.rend(); ++read) {
        if (launches.contains(read->first)) launches.insert(read->second);
    }
    return launches;
}

Origin trace_origin(Finding& finding, const CaptureSubject& subject, Captures& captures) {
    const SavedCapture& capture = *subject.capture;
    if (finding.thread) finding.thread->launch = capture.launch;
    const std::optional<uint64_t> address =
        finding.chain.empty() ? std::nullopt : finding.chain[0].address;
    const CapturedMemory* memory = address ? capture.memory_at(*address) : nullptr;
    if (memory == nullptr) return {};
    const std::string name = subject.array_name(*memory, *address - memory->address);

    const uint32_t stamp = capture.stamp_before(*address);
    if (stamp == stamp::unwritten) {
        if (std::vector<CodeLine> stack = host_stack(subject.run, memory->site); !stack.empty())
            open_at_host(finding, std::move(stack), name + " is allocated here");
        return {};
    }
    if (stamp::is_site(stamp)) {
        blame_host(finding, host_stack(subject.run, stamp), name);
        return {Origin::Kind::host};
    }
    if (stamp == stamp::initial) return {};
    // A zero that an earlier launch left has no trail.
    if (!finding.chain[0].reads_special_value) return {};
    const auto writer = captures.thread_with(stamp, capture);
    if (!writer) {
        if (stamp == stamp::unknown && memory->is_host_visible) {
            open_at_host(finding, host_stack(subject.run, memory->site),
                         name + " is allocated here, and the host may write it directly");
        } else if (finding.cause == Cause::bad_input && stamp == stamp::unknown) {
            finding.fix = fmt::format("Check {} on the host, before the launch.", name);
            finding.notes.emplace_back(
                "It was there when the launch began. Its writer is not known, since a launch that "
                "was not checked may have written any memory.");
        } else if (finding.cause == Cause::bad_input) {
            finding.fix = "--launch, with the number of the one that writes it, captures that.";
            finding.notes.emplace_back(
                "An earlier launch left it there, and that one was not replayed.");
        }
        return {Origin::Kind::earlier_launch};
    }

    const std::shared_ptr<CaptureSubject> theirs = captures.subject(writer->first);
    std::optional<Finding> earlier = finding_for_store(theirs, writer->second, *address);
    if (!earlier) return {Origin::Kind::earlier_launch};
    for (Link& link : earlier->chain) {
        if (link.remark.empty() && link.result && !std::isfinite(link.result->value()))
            link.remark = earlier->summary;
    }
    for (Link& link : earlier->chain)
        link.earlier = link.thread ? std::nullopt : std::optional(theirs->thread(writer->second));
    Origin before = trace_origin(*earlier, *theirs, captures);
    if (earlier->chain.back().address != address)
        earlier->chain.push_back(Link::saying("a copy on the device takes it to " + name));
    finding.chain.insert(finding.chain.begin(), earlier->chain.begin(), earlier->chain.end());
    finding.inferred = finding.inferred || earlier->inferred;
    if (earlier->cause != Cause::bad_input) {
        if (!earlier->fix.empty()) finding.fix = earlier->fix;
        return {Origin::Kind::earlier_launch, std::move(earlier)};
    }
    if (before.kind == Origin::Kind::earlier_launch) finding.fix = earlier->fix;
    // The earlier launch only passed it on, or stored a constant.
    if (finding.cause == Cause::bad_input && before.kind != Origin::Kind::earlier_launch) {
        std::tie(finding.where, finding.operation, finding.summary, finding.fix) =
            std::tie(earlier->where, earlier->operation, earlier->summary, earlier->fix);
    }
    return before;
}

}  // namespace nancast::program
