#include "programdebug/debugged_program.h"

#include <algorithm>
#include <cstring>

#include "base/demangle.h"
#include "base/error.h"
#include "base/text.h"

namespace nancast::program {
namespace {

Facts stores_of(const Replay& replay, const CaptureSubject& subject) {
    constexpr size_t most_listed = 16;
    Facts facts;
    facts.json["stores"] = nlohmann::ordered_json::array();
    std::set<std::pair<size_t, size_t>> listed;
    for (const auto& [buffer, offset, value] : replay.stores) {
        if (listed.size() == most_listed || !listed.emplace(buffer, offset).second) continue;
        const std::string element = subject.name_of(subject.capture->memory[buffer], offset);
        facts.rows.emplace_back("stores", fmt::format("{} = {}", element, value.decimal()));
        facts.json["stores"].push_back({{"element", element}, {"value", value}});
    }
    return facts;
}

/// The optimiser merges integer arithmetic beyond recognition, but can't change its results. So the
/// -G replay tells of a thread that computes no float, if it stores the same.
const Replay& replay_to_tell(Replayer& replayer, const Replay& own) {
    const auto computes_float = [](const Event& event) { return ptx::is_real(event.type); };
    if (!replayer.consults_debug || std::ranges::any_of(own.history.events, computes_float))
        return own;
    const Replay& debug = replayer.debug(own.element);
    const auto stored = [](const Replay& replay) {
        std::map<std::pair<size_t, size_t>, uint64_t> bits;
        for (const auto& [buffer, offset, value] : replay.stores)
            bits[{buffer, offset}] = value.bits;
        return bits;
    };
    return !debug.history.stop && stored(debug) == stored(own) ? debug : own;
}

std::string dimensions(ptx::Dim3 size) {
    return fmt::format("{},{},{}", size.x, size.y, size.z);
}

bool lies_in(ptx::Dim3 position, ptx::Dim3 size) {
    return position.x < size.x && position.y < size.y && position.z < size.z;
}

/// A thread outside the sampled blocks is given every origin that its line passed on anywhere. This
/// drops those that its `own` findings don't lead to, if each of these can be followed.
void keep_own_sources(std::vector<size_t>& indices, const std::vector<Finding>& all,
                      std::vector<Finding> own, const CaptureSubject& subject, Captures& captures) {
    bool passes_on = false;
    for (Finding& finding : own) {
        if (finding.cause != Cause::bad_input) continue;
        const Origin origin = trace_origin(finding, subject, captures);
        if (!origin.earlier) return;
        finding = *origin.earlier;
        passes_on = true;
    }
    const auto is_anothers = [&](size_t index) {
        const auto is_same = [&](const Finding& found) { return is_same_fault(found, all[index]); };
        return std::ranges::none_of(own, is_same);
    };
    if (passes_on && !std::ranges::all_of(indices, is_anothers))
        std::erase_if(indices, is_anothers);
}

}  // namespace

std::vector<std::string> unchecked_lines(std::span<const UncheckedKernel> kernels) {
    constexpr size_t most_named = 4;
    std::map<std::string, std::vector<UncheckedKernel>> by_reason;
    for (const UncheckedKernel& kernel : kernels) by_reason[kernel.reason].push_back(kernel);
    std::vector<std::string> lines;
    for (auto& [reason, alike] : by_reason) {
        std::ranges::stable_sort(alike, std::greater<>(), &UncheckedKernel::launches);
        std::vector<std::string> names;
        uint64_t launches = 0;
        for (const UncheckedKernel& kernel : alike) {
            launches += kernel.launches;
            if (names.size() < most_named) names.push_back(kernel.kernel);
        }
        const size_t rest = alike.size() - names.size();
        lines.push_back(fmt::format("{}{}, {}: {}", join(names, ", "),
                                    rest == 0 ? "" : fmt::format(" and {} more", rest),
                                    counted(launches, "launch", "launches"), reason));
    }
    return lines;
}

std::string saved_launches_text(const ProgramRun& run) {
    std::vector<std::string> numbers;
    numbers.reserve(run.journal.captures.size());
    for (const uint64_t launch : run.journal.captures) numbers.push_back(std::to_string(launch));
    return (numbers.size() == 1 ? "launch " : "launches ") + join(numbers, ", ");
}

std::string end_text(const ProgramRun& run) {
    const auto [kind, number] = run.end;
    if (kind == ChildEnd::Kind::exited) return fmt::format("exited with status {}", number);
    if (kind == ChildEnd::Kind::killed)
        return fmt::format("was killed by signal {} ({})", number, strsignal(number));
    const std::string how =
        kind == ChildEnd::Kind::interrupted
            ? "was interrupted"
            : fmt::format("was stopped after {} s", run.program.timeout.value_or(0));
    const std::optional<uint64_t> launch = run.journal.unfinished;
    return launch ? fmt::format("{} in launch {}", how, *launch) : how;
}

DebuggedProgram::DebuggedProgram(const Program& program, RunOptions options,
                                 std::optional<uint64_t> launch)
    : asked_launch_(launch), abandon_(options.abandon) {
    if (launch) options.wanted_launches.insert(*launch);
    runs_.push_back(std::make_unique<ProgramRun>(program, options));
    require_checked_launch();
    const Journal& journal = run().journal;
    notes_.assign(journal.notes.begin(), journal.notes.end());
    if (run().saved) {
        if (launch && !journal.captures.contains(*launch))
            fail("--launch {}: the capture has only {}", *launch, saved_launches_text(run()));
        asked_launch_ = launch.value_or(run().saved->launch);
    }
    if (journal.lost && !journal.captures.contains(*journal.lost)) {
        // The fault took the memory with it, so it must be saved before that launch starts.
        options.streams = ChildStreams::none;
        options.output_file.clear();
        options.error_file.clear();
        options.wanted_launches.insert(*journal.lost);
        runs_.push_back(std::make_unique<ProgramRun>(program, options));
        notes_.push_back(fmt::format(
            "The GPU faulted in launch {}, so the program ran a second time to capture it.",
            *journal.lost));
    }
    analysis_.emplace(*runs_.back());
    if (launch && *launch >= journal.launches)
        fail("--launch {}: the program made {}", *launch,
             counted(journal.launches, "launch", "launches"));
}

void DebuggedProgram::require_checked_launch() const {
    const Journal& journal = run().journal;
    const auto is_watched = [](const auto& kernel) { return kernel.second.watched.count > 0; };
    if (!journal.captures.empty() || std::ranges::any_of(journal.kernels, is_watched)) return;
    std::string text = fmt::format("no launch could be checked: the program {}{}", end_text(run()),
                                   journal.launches == 0 ? ", and launched no kernel" : "");
    for (const std::string& line : unchecked_lines(unchecked())) text += "\n  " + line;
    for (const std::string& note : journal.notes) text += "\n  " + note;
    fail("{}", text);
}

std::vector<UncheckedKernel> DebuggedProgram::unchecked() const {
    // A template's instances count as one kernel.
    std::map<std::pair<std::string, std::string>, uint64_t> counts;
    for (const auto& [name, kernel] : run().journal.kernels) {
        for (const auto& [reason, launches] : kernel.unchecked)
            counts[{plain_function_name(name), reason}] += launches;
    }
    std::vector<UncheckedKernel> kernels;
    kernels.reserve(counts.size());
    for (const auto& [key, launches] : counts) kernels.push_back({key.first, launches, key.second});
    return kernels;
}

std::vector<ListedLaunch> DebuggedProgram::launches() const {
    const Journal& journal = run().journal;
    std::map<uint32_t, ListedLaunch> kinds;
    for (const auto& [key, kind] : journal.launch_kinds)
        kinds[key] = {0, plain_function_name(kind.kernel), kind.reason, false};
    std::map<uint64_t, ListedLaunch> listed;
    for (uint64_t number = 0; number < journal.timeline.size(); ++number) {
        const auto kind = kinds.find(journal.timeline[number]);
        if (kind != kinds.end()) (listed[number] = kind->second).number = number;
    }
    for (const uint64_t number : analysis_->captures.run.journal.captures) {
        const std::string kernel = analysis_->captures.run.capture(number)->kernel;
        listed[number] = {number, plain_function_name(kernel), "", true};
    }
    std::vector<ListedLaunch> launches;
    launches.reserve(listed.size());
    for (auto& [number, launch] : listed) launches.push_back(std::move(launch));
    return launches;
}

uint64_t DebuggedProgram::shown_launch() const {
    if (asked_launch_) return *asked_launch_;
    for (const Finding& finding : analysis_->findings) {
        if (finding.thread) return finding.thread->launch;
    }
    uint64_t last = 0;
    for (const auto& [name, kernel] : run().journal.kernels)
        last = std::max(last, kernel.watched.last);
    return last;
}

std::shared_ptr<CaptureSubject> DebuggedProgram::subject(uint64_t launch) {
    if (auto found = analysis_->captures.subject(launch)) return found;
    for (const std::unique_ptr<Captures>& captures : later_captures_) {
        if (auto found = captures->subject(launch)) return found;
    }
    if (launch >= run().journal.launches)
        fail("there is no launch {}: the program made {}", launch,
             counted(run().journal.launches, "launch", "launches"));
    if (launch != asked_launch_ && run().end.kind != ChildEnd::Kind::interrupted) {
        const RunOptions options{.streams = ChildStreams::none,
                                 .wanted_launches = {launch},
                                 .captures_samples = false,
                                 .abandon = abandon_};
        runs_.push_back(std::make_unique<ProgramRun>(run().program, options));
        later_captures_.push_back(std::make_unique<Captures>(*runs_.back()));
        notes_.push_back(
            fmt::format("The program ran a second time, with no input, to capture launch {}. "
                        "--launch {} saves that.",
                        launch, launch));
        if (auto found = later_captures_.back()->subject(launch)) return found;
    }
    fail("launch {} could not be captured, since {}", launch,
         run().end.kind == ChildEnd::Kind::interrupted ? "the program was interrupted"
                                                       : "it was not watched");
}

Explanation DebuggedProgram::explanation() const {
    Explanation explanation;
    explanation.executor = &emulator();
    explanation.variant = run().program.variant;
    explanation.findings = analysis_->findings;
    explanation.notes = notes_;
    explanation.notes.insert(explanation.notes.end(), analysis_->notes.begin(),
                             analysis_->notes.end());
    explanation.has_stopped = analysis_->has_stopped;
    explanation.agreement = analysis_->agreement;
    Counts& counts = explanation.counts;
    for (const Finding& finding : explanation.findings) {
        if (finding.symptom == Symptom::nan) counts.nan += finding.elements;
        if (finding.symptom == Symptom::inf) counts.inf += finding.elements;
        if (finding.symptom == Symptom::hidden) counts.hidden += finding.elements;
        if (finding.symptom == Symptom::uninitialised || finding.cause == Cause::uninitialised)
            counts.uninitialised += finding.elements;
    }
    return explanation;
}

Explanation DebuggedProgram::explain_thread(uint64_t launch, const ptx::ThreadId& id) {
    const std::shared_ptr<CaptureSubject> subject = this->subject(launch);
    const SavedCapture& capture = *subject->capture;
    if (!lies_in(id.block, capture.grid) || !lies_in(id.thread, capture.block)) {
        fail("launch {} ({}) has a grid of {} blocks, each of {} threads", launch,
             plain_function_name(capture.kernel), dimensions(capture.grid),
             dimensions(capture.block));
    }
    const auto number = static_cast<uint32_t>(subject->element_of(subject->scope(), {0, id}));
    LaunchCheck check(subject, {number}, 0);
    if (!check.obstacle.empty()) fail("launch {} can't be replayed: {}", launch, check.obstacle);

    Explanation explanation = this->explanation();
    const std::vector<Finding> all = std::exchange(explanation.findings, {});
    const Survey survey = check.survey(ElementRange{number, number + 1});
    std::vector<size_t> indices = analysis_->findings_of(capture, number);
    if (indices.size() > 1 && &subject->run == &analysis_->captures.run)
        keep_own_sources(indices, all, survey.findings, *subject, analysis_->captures);
    for (const size_t index : indices) {
        // The thread's own operands, if it made the value itself.
        const auto is_same = [&](const Finding& own) { return is_same_fault(own, all[index]); };
        const auto own = std::ranges::find_if(survey.findings, is_same);
        Finding& finding =
            explanation.findings.emplace_back(own == survey.findings.end() ? all[index] : *own);
        if (own != survey.findings.end() && &subject->run == &analysis_->captures.run)
            trace_origin(finding, *subject, analysis_->captures);
        if (own != survey.findings.end()) finding.thread = subject->thread(number);
    }
    // A thread outside the blocks that were sampled may have what those have not.
    for (Finding finding : survey.findings) {
        const auto is_same = [&](const Finding& known) { return is_same_fault(known, finding); };
        const bool is_undefined =
            finding.symptom == Symptom::none || finding.symptom == Symptom::uninitialised;
        if (!is_undefined || std::ranges::any_of(explanation.findings, is_same)) continue;
        finding.thread->launch = launch;
        explanation.findings.push_back(std::move(finding));
    }

    PixelStory& story = explanation.story.emplace();
    story.thread = subject->thread(number);
    subject->has_results = capture.end == Capture::End::finished;
    Replayer replayer(*subject, subject->scope(), check.replayer()->untouched);
    const Replay& replay = replayer.own(number);
    story.facts.rows.emplace_back("kernel", demangled(capture.kernel));
    if (replay.is_faithful) {
        const Facts stores = stores_of(replay, *subject);
        story.facts.rows.insert(story.facts.rows.end(), stores.rows.begin(), stores.rows.end());
        story.facts.json = stores.json;
        story.printed = replay.history.printed;
        story.values = values_by_line(replayer, replay_to_tell(replayer, replay));
    } else {
        explanation.notes.emplace_back(
            "The thread's replay did not give its bits, so its values are left out.");
    }
    story.facts.json["kernel"] = plain_function_name(capture.kernel);
    if (run().program.on_gpu && subject->has_results)
        explanation.agreement = replay.is_faithful ? Agreement::same : Agreement::different;
    return explanation;
}

}  // namespace nancast::program
