// The parts that findings of every cause have.
#include <algorithm>

#include "base/demangle.h"
#include "base/error.h"
#include "diagnose/causes/causes.h"

namespace nancast {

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
