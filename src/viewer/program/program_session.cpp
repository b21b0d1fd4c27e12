#include "viewer/program/program_session.h"

#include <fstream>
#include <utility>

#include "base/text.h"
#include "programdebug/comparison.h"

namespace nancast::viewer {

using Form = program::Program::Form;

bool OutputTail::follow() {
    constexpr uint64_t most_bytes = 1 << 18;
    std::error_code missing;
    const uint64_t size = std::filesystem::file_size(file, missing);
    if (missing || size == bytes_seen) return false;
    bytes_seen = size;
    std::string text(std::min(size, most_bytes), ' ');
    std::ifstream(file)
        .seekg(std::streamoff(size - text.size()))
        .read(text.data(), std::ssize(text));
    if (text.ends_with('\n')) text.pop_back();
    lines.clear();
    for (std::string_view line : split(text, '\n')) {
        // A progress bar writes over its own line.
        if (line.ends_with('\r')) line.remove_suffix(1);
        lines.emplace_back(line.substr(line.rfind('\r') + 1));
    }
    return true;
}

ProgramSession::ProgramSession(const ViewerOptions& options)
    : Session(options),
      choice{options.program->launch},
      subject_(*options.program),
      runner_(hooks()) {
    watch_files(nullptr);
}

/// A command's builds are undone only once it has ended.
void ProgramSession::finish() {
    Session::finish();
    interrupt();
    for (Worker* worker : {&runner_, &switch_search}) {
        worker->cancel();
        while (worker->busy()) worker->collect(100);
    }
}

std::string ProgramSession::title() const {
    const program::Program& program = subject_.program;
    return (form() == Form::command ? join(program.arguments, " ")
                                    : program.sources.files.at(0).filename().string()) +
           " - nancast";
}

std::string ProgramSession::error() const {
    for (const Side& side : sides_) {
        const std::string& error = side.run_error.empty() ? side.view_error : side.run_error;
        if (!error.empty()) return (&side == &sides_[1] ? "B: " : "") + error;
    }
    return "";
}

std::string ProgramSession::work() const {
    if (!runner_.busy()) return "";
    if (!running_) return "Reading the launch…";
    return is_capture() ? "Replaying…" : "Building and running…";
}

void ProgramSession::reload() {
    ++edition_;
    switch_search.cancel();
    switch_effects.reset();
}

void ProgramSession::open_file(const Path& file) {
    fail("This window shows a program; `nancast view {}` opens another",
         shell_quote(file.filename().string()));
}

/// A file stays watched when a later run no longer names it, as one that doesn't build does not.
void ProgramSession::watch_files(const ViewedRun* run) {
    const program::Program& program = subject_.program;
    watched_.insert(program.sources.files.begin(), program.sources.files.end());
    if (form() == Form::sources) {
        const std::vector<Path> headers = headers_of(program.sources);
        watched_.insert(headers.begin(), headers.end());
    }
    if (form() == Form::command) {
        // Its other words may name what it writes.
        for (const Path word : program.arguments) {
            if (word == program.arguments[0] || extension_of(word) == ".py") watched_.insert(word);
        }
        for (const auto& [name, text] : run ? *run->source.program->texts : ProgramFiles::Texts())
            watched_.insert(name);
    }
    watch_.watch({watched_.begin(), watched_.end()}, FileWatch::now());
}

std::optional<ProgramSession::Recipe> ProgramSession::recipe(size_t side) const {
    if (side == 0) return Recipe{is_capture() ? Variant() : controls.variant, edition_};
    if (!controls.against || is_capture()) return std::nullopt;
    return Recipe{*controls.against, edition_};
}

BufferChoice ProgramSession::choice_for(size_t side) const {
    if (side == 1) return view()->choice;
    BufferChoice wanted = choice;
    wanted.by_origin = controls.show == Show::origin;
    return wanted;
}

bool ProgramSession::advance(double /*patience*/) {
    bool has_news = runner_.collect();
    for (OutputTail& tail : output) has_news |= tail.follow();
    if (watch_.poll()) reload();
    if (is_running() && sides_[*running_].tried != recipe(*running_)) {
        sides_[*running_].tried.reset();
        interrupt();
        runner_.cancel();
    }
    if (!recipe(1) && (sides_[1].tried || sides_[1].run) && !runner_.busy()) {
        sides_[1] = {};
        pictures_[1].clear();
        has_news = true;
    }
    if (!runner_.busy()) start_next();
    update_selection();
    return has_news;
}

void ProgramSession::start_next() {
    running_.reset();
    for (size_t side = 0; side < side_count && recipe(side) && (side == 0 || view()); ++side) {
        if (sides_[side].tried != recipe(side)) return start_run(side);
        if (sides_[side].run && sides_[side].asked != choice_for(side)) return start_view(side);
    }
}

void ProgramSession::start_run(size_t side) {
    running_ = side;
    sides_[side].tried = recipe(side);
    program::Program program = subject_.program;
    if (!is_capture()) program.variant = recipe(side)->variant;
    interruption_ = {};
    program::RunOptions options{.streams = ChildStreams::none,
                                .abandon = interruption_.get_token()};
    if (const std::optional<uint64_t> wanted = choice_for(side).launch)
        options.wanted_launches = {*wanted};
    if (side == 0) {
        output = {OutputTail{folder_.path() / "output"}, OutputTail{folder_.path() / "error"}};
        for (const OutputTail& tail : output) write_file(tail.file, "");
        options.output_file = output[0].file;
        options.error_file = output[1].file;
    }
    // A command may write its own sources, and must not set itself off again.
    if (form() == Form::command) watch_.watch({}, FileWatch::now());
    runner_.start(
        [this, side, program, options](const auto&) -> Worker::Finish {
            return [this, side, run = std::make_shared<ViewedRun>(program, options)] {
                sides_[side].run = run;
                sides_[side].run_error.clear();
                sides_[side].asked.reset();
                if (is_capture()) controls.variant = run->run.program.variant;
                watch_files(run.get());
            };
        },
        [this, side](const Error& error) {
            sides_[side].run_error = error.what();
            watch_files(nullptr);
        });
}

void ProgramSession::start_view(size_t side) {
    const BufferChoice wanted = *(sides_[side].asked = choice_for(side));
    runner_.start(
        [this, side, wanted, run = sides_[side].run](const auto&) -> Worker::Finish {
            const auto view = std::make_shared<LaunchView>(run->view(wanted, subject_.picture));
            return [this, side, view] { take_view(side, std::move(*view)); };
        },
        [this, side](const Error& error) {
            sides_[side].view_error = error.what();
            finding_to_select_.reset();
            if (side == 1) pictures_[1].clear();
            // Else a run with fewer launches than the last would never be shown.
            if (side != 0 || sides_[0].shown_run == sides_[0].run || !choice.launch) return;
            tell(error.what(), true);
            choice.launch.reset();
        });
}

void ProgramSession::take_view(size_t side, LaunchView view) {
    Picture& picture = pictures_[side];
    if (side == 0 && picture && picture.size() != view.still.size) {
        controls.zoom = {};
        deselect();
    }
    picture.show(view.still);
    if (side == 0) show_marks(view.analysis.marks);
    view.still.colors = view.still.alpha = {};
    sides_[side].view = std::move(view);
    sides_[side].shown_run = sides_[side].run;
    sides_[side].view_error.clear();
    if (side != 0 || !finding_to_select_) return;
    const Finding wanted = *std::exchange(finding_to_select_, std::nullopt);
    for (const Finding& finding : this->view()->analysis.diagnosis.findings) {
        if (is_same_fault(finding, wanted)) return select_finding(finding);
    }
}

std::optional<uint64_t> ProgramSession::launch() const {
    return choice.launch || !view() ? choice.launch : view()->choice.launch;
}

void ProgramSession::show_launch(uint64_t number) {
    if (selection && selection->thread) deselect();
    choice.launch = number;
}

void ProgramSession::step_launch(bool backward) {
    if (!run()) return;
    std::optional<uint64_t> next;
    for (const program::ListedLaunch& each : run()->launches) {
        if (each.reason.empty() &&
            (backward ? each.number < launch() : !next && each.number > launch()))
            next = each.number;
    }
    if (next) show_launch(*next);
}

void ProgramSession::select_finding(const Finding& finding) {
    if (!finding.thread) return;
    if (finding.thread->launch != view()->choice.launch) {
        choice = {finding.thread->launch};
        finding_to_select_ = finding;
    } else if (finding.pixel) {
        Session::select_finding(finding);
    } else {
        selection = {{}, 0, finding.thread};
    }
}

Thread ProgramSession::selected_thread() const {
    if (selection->thread) return *selection->thread;
    return view(selection->side)->picture.thread_at({selection->pixel.x, selection->pixel.y});
}

void ProgramSession::update_selection() {
    if (!selection) return;
    if (!picture(selection->side)) selection->side = 0;
    const size_t side = selection->side;
    const std::pair question{
        picture(side).version,
        is_comparing() ? std::optional(run(1 - side)->run.program.variant) : std::nullopt};
    if (!picture(side) || (!selection->is_new && question == explained_)) return;
    explained_ = question;
    explain_selection({}, [run = run(side), shown = view(side)->picture, thread = selection->thread,
                           against = question.second](Inspected& answer) {
        run->explain(answer, thread ? *thread : shown.thread_at({answer.pixel.x, answer.pixel.y}),
                     against);
    });
}

bool ProgramSession::can_search_switches() const {
    return run() && !is_capture() && !switch_effects && error().empty();
}

void ProgramSession::search_switches() {
    const Variant searched = run()->run.program.variant;
    switch_search.start(
        [this, searched, first = run()](const std::stop_token& stop) -> Worker::Finish {
            const auto found = compare_runs(first->run, {}, std::nullopt, stop);
            if (!found) fail("The search was interrupted.");
            const SwitchEffects effects{searched, found->responsible(), found->changes_values()};
            return [this, effects] { switch_effects = effects; };
        },
        [this, searched](const Error& error) {
            switch_effects = {searched, {}, {}, error.what()};
        });
}

}  // namespace nancast::viewer
