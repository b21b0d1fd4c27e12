#pragma once

#include "viewer/file_watch.h"
#include "viewer/program/viewed_run.h"
#include "viewer/session.h"

namespace nancast::viewer {

/// The end of a file that a program is writing.
struct OutputTail {
    Path file{};
    uint64_t bytes_seen = 0;
    std::vector<std::string> lines{};

    /// True if it has changed.
    bool follow();
};

/// A program, a command or a capture, launch by launch. What fails to build or to run changes
/// nothing: the last good run stays.
class ProgramSession final : public Session {
public:
    explicit ProgramSession(const ViewerOptions& options);

    void finish() override;
    const Pictures& pictures() const override { return pictures_; }
    std::string title() const override;
    std::string error() const override;
    void reload() override;
    void open_file(const Path& file) override;
    double seconds_to_wait() const override { return watch_.seconds_to_wait(); }
    const Analysis* last_analysis() const override { return view() ? &view()->analysis : nullptr; }
    const Analysis* current_analysis() const override { return last_analysis(); }
    void select_finding(const Finding& finding) override;
    bool can_search_switches() const override;
    void search_switches() override;

    program::Program::Form form() const { return subject_.program.form; }
    bool is_capture() const { return form() == program::Program::Form::capture; }
    /// Those on show. Null until there is one.
    const std::shared_ptr<ViewedRun>& run(size_t side = 0) const { return sides_[side].shown_run; }
    const std::optional<LaunchView>& view(size_t side = 0) const { return sides_[side].view; }

    /// The launch that the user has asked for, or else the one on show.
    std::optional<uint64_t> launch() const;
    void show_launch(uint64_t number);
    /// To the next launch that was watched, or the last before.
    void step_launch(bool backward);

    /// Fails if no thread stands behind the selection.
    Thread selected_thread() const;

    bool is_running() const { return runner_.busy() && running_; }
    /// As Ctrl-C does: what the program has launched by then is shown.
    void interrupt() { interruption_.request_stop(); }

    BufferChoice choice;
    std::array<OutputTail, 2> output;  ///< Side A's standard output and error.

private:
    /// What a run is made from.
    struct Recipe {
        Variant variant;
        uint64_t edition;  ///< Of the files.
        bool operator==(const Recipe&) const = default;
    };
    struct Side {
        std::optional<Recipe> tried;
        std::shared_ptr<ViewedRun> run, shown_run;
        std::string run_error, view_error;
        std::optional<BufferChoice> asked;  ///< Of `run`.
        std::optional<LaunchView> view;
    };

    bool advance(double patience) override;
    bool is_working() const override { return runner_.busy() || !sides_[0].tried; }
    std::string work() const override;

    std::optional<Recipe> recipe(size_t side) const;
    BufferChoice choice_for(size_t side) const;
    void start_next();
    void start_run(size_t side);
    void start_view(size_t side);
    void take_view(size_t side, LaunchView view);
    void watch_files(const ViewedRun* run);
    void update_selection();

    const ViewedProgram subject_;
    TemporaryFolder folder_;
    uint64_t edition_ = 0;
    std::array<Side, side_count> sides_;
    Pictures pictures_;
    std::optional<size_t> running_;  ///< The side for which the program runs.
    std::stop_source interruption_;
    std::optional<Finding> finding_to_select_;               ///< Once its launch is on show.
    std::pair<uint64_t, std::optional<Variant>> explained_;  ///< A picture's version, and side B.
    std::set<Path> watched_;
    FileWatch watch_;
    Worker runner_;
};

}  // namespace nancast::viewer
