// The parts that findings of every cause have.
#include <algorithm>

#include "base/demangle.h"
#include "base/error.h"
#include "diagnose/causes/causes.h"

namespace nancast {
namespace {

/// The values of the requests whose answers an event was computed from, the earliest first. An
/// answer is what the built-in code reads from global memory before the next request.
std::vector<Number> requests_behind(const Replay& replay, EventId end) {
    const std::vector<EventId>& marks = replay.history.handovers;
    const size_t length = replay.build->contexts.conventions.handovers_in_a_request;
    if (marks.empty() || end >= replay.history.events.size()) return {};
    std::vector<bool> is_behind(end + 1);
    is_behind[end] = true;
    for (EventId id = end; id > ptx::plain_literal; --id) {
        if (!is_behind[id]) continue;
        const Event& event = replay.event(id);
        for (size_t i = 0; i < event.count; ++i) is_behind[event.sources[i]] = true;
        if (event.kind != Event::Kind::input || !event.is_in_global_memory() ||
            replay.context(id).kind != ptx::FileKind::built_in)
            continue;
        const size_t made = size_t(std::ranges::lower_bound(marks, id) - marks.begin()) / length;
        for (size_t i = 0; made > 0 && i < length; ++i)
            is_behind[marks[(made - 1) * length + i]] = true;
    }
    std::vector<Number> values;
    for (size_t first = 0; first + length <= marks.size() && marks[first + length - 1] <= end;
         first += length) {
        for (size_t i = 0; is_behind[marks[first + length - 1]] && i < length; ++i)
            values.push_back(replay.value(marks[first + i]));
    }
    return values;
}

}  // namespace

void set_example(Finding& finding, const Subject& subject, const Scope& scope, size_t element) {
    const Thread thread = subject.thread_of(scope, element);
    finding.thread = thread;
    finding.pixel = subject.pixel_of(scope, element);
    finding.kernel =
        plain_function_name(subject.workload(scope, emulator()).launches[thread.launch].kernel);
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

void blame_input(Finding& finding, const NamedInput& input) {
    finding.cause = Cause::bad_input;
    finding.summary = input.description;
    finding.input = input.origin;
    finding.operands = input.values;
    finding.operation = input.origin ? input.origin->kind : "read";
    finding.fix = input.fix;
    finding.notes.insert(finding.notes.end(), input.notes.begin(), input.notes.end());
    if (input.origin) finding.where = {input.origin->file, input.origin->line, "", "", false};
}

Finding finding_at(const Replay& replay, EventId event, const Link& link) {
    Finding finding;
    if (!link.stack.empty()) finding.where = link.stack[0];
    finding.operation = link.operation;
    finding.operands = link.operands;
    set_example(finding, replay.subject, replay.scope, replay.element);
    finding.primitive = replay.primitive_at(event);
    finding.sample = replay.subject.sample_of(replay, event);
    if (const std::vector<Number> requests = requests_behind(replay, event); !requests.empty())
        finding.requests = replay.subject.request_facts(requests);
    finding.chain = {link};
    return finding;
}

Finding unexplained_finding(const Replayer& replayer, size_t element, Symptom symptom,
                            const ptx::Suspects::Suspect* hint, std::string tried) {
    const std::shared_ptr<Build> build = Build::of(replayer.subject, replayer.scope);
    Finding finding;
    set_example(finding, replayer.subject, replayer.scope, element);
    finding.cause = Cause::unexplained;
    finding.symptom = symptom;
    finding.hidden = symptom == Symptom::hidden;
    finding.where.file = build->source().name();
    finding.summary =
        fmt::format("the origin of {} was not found", symptom == Symptom::inf ? "an Inf" : "a NaN");
    finding.notes = {std::move(tried)};
    if (hint != nullptr && build->contexts.at(hint->location).blames_user) {
        const ptx::Location& at = build->module().locations[hint->location];
        finding.where =
            SourceText(build->source()).line(build->module().files.at(at.file), at.line);
        finding.operation = hint->operation;
        finding.inferred = true;
        finding.chain = {
            Link::saying("the watch saw it here; it may have been made earlier", {finding.where})};
    }
    return finding;
}

}  // namespace nancast
