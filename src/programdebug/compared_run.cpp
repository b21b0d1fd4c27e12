#include "programdebug/compared_run.h"

#include "base/demangle.h"
#include "base/text.h"
#include "programdebug/debugged_program.h"
#include "programdebug/memory_changes.h"

namespace nancast::program {
namespace {

/// What a thread's record says, as far as the watch can tell.
struct Sighting {
    Sighting(const Journal::Kernel& kernel, const ptx::Record& record) {
        for (const uint32_t suspect : record.reached) {
            const auto place = kernel.suspects.find(suspect);
            if (place == kernel.suspects.end()) continue;
            const std::string& operation = place->second.operation;
            if (operation == ptx::stored_inf)
                stored_inf = true;
            else if (operation == ptx::thread_stopped)
                stopped = true;
            else if (operation != ptx::stray_write)
                stored_nan = true;
        }
    }

    bool stored_nan = false, stored_inf = false, stopped = false;
};

std::vector<uint32_t> threads_storing_nan(const Journal& journal, const SavedCapture& capture) {
    std::vector<uint32_t> threads;
    for (const auto& [number, record] : capture.view<FlaggedThread>(capture.flagged)) {
        if (Sighting(journal.kernels.at(capture.key), record).stored_nan) threads.push_back(number);
    }
    return threads;
}

std::string first_output_difference(std::string_view baseline, std::string_view output) {
    if (output == baseline) return "";
    const std::vector<std::string_view> ours = split(baseline, '\n'), theirs = split(output, '\n');
    const auto [was, is] = std::ranges::mismatch(ours, theirs);
    return fmt::format("line {} is {}, not {}", is - theirs.begin() + 1,
                       is == theirs.end() ? "missing" : quoted_excerpt(*is),
                       was == ours.end() ? "missing" : quoted_excerpt(*was));
}

std::optional<Rgb8> highlight_at(const Picture& picture, Point pixel) {
    bool has_nan = false, has_inf = false;
    if (!picture.is_grid() && ptx::is_real(picture.format.type)) {
        const std::vector<Number> channels = picture.channels(pixel);
        has_nan = std::ranges::any_of(channels, &Number::is_nan);
        has_inf = std::ranges::any_of(channels, &Number::is_inf);
    } else if (const std::optional<uint32_t> thread = picture.writer(pixel)) {
        const SavedCapture& capture = *picture.subject->capture;
        has_nan = Sighting(picture.subject->run.journal.kernels.at(capture.key),
                           record_of(capture, *thread))
                      .stored_nan;
    }
    return has_nan ? nan_color : has_inf ? std::optional(inf_color) : std::nullopt;
}

/// A highlight wins over the pixels that shrink into the same one.
Image<Rgb8> shrunk_picture(const Picture& picture, Size size, bool highlight) {
    const auto scaled = [](int index, int from, int to) { return int(int64_t{index} * from / to); };
    const auto byte = [](float value) {
        return uint8_t(value > 0 ? std::min(value, 1.0F) * 255 : 0);
    };
    const auto [width, height] = picture.size;
    Image<Rgb8> image(size);
    for (int y = 0; y < size.height; ++y) {
        for (int x = 0; x < size.width; ++x) {
            const Point first{scaled(x, width, size.width), scaled(y, height, size.height)};
            const int columns = std::max(scaled(x + 1, width, size.width) - first.x, 1);
            const int rows = std::max(scaled(y + 1, height, size.height) - first.y, 1);
            std::optional<Rgb8> mark;
            for (int i = 0; highlight && !mark && i < columns * rows; ++i)
                mark = highlight_at(picture, {first.x + i % columns, first.y + i / columns});
            const auto [r, g, b] = picture.color(first);
            image.at(x, y) = mark.value_or(Rgb8{byte(r), byte(g), byte(b)});
        }
    }
    return image;
}

}  // namespace

std::set<uint64_t> last_launches(const Journal& journal) {
    std::set<uint64_t> launches;
    for (const auto& [name, kernel] : journal.kernels) {
        if (kernel.watched.count > 0) launches.insert(kernel.watched.last);
    }
    return launches;
}

ComparedRun::ComparedRun(const Program& program, std::set<uint64_t> wanted) {
    RunOptions options{.streams = ChildStreams::none,
                       .output_file = folder_.path() / "output",
                       .wanted_launches = std::move(wanted),
                       .captures_samples = false};
    run_.emplace(program, options);
    std::set<uint64_t> lasts = last_launches(run_->journal);
    if (run_->end.kind == ChildEnd::Kind::exited &&
        !std::ranges::includes(run_->journal.captures, lasts)) {
        options.wanted_launches.merge(lasts);
        run_.emplace(program, options);
    }
    captures_.emplace(*run_);
    output_ = read_file(options.output_file);
}

Counts ComparedRun::watched_counts() const {
    Counts counts;
    for (const auto& [name, kernel] : run_->journal.kernels) {
        for (const auto& [record, threads] : kernel.threads) {
            const Sighting seen(kernel, record);
            if (seen.stored_nan || seen.stored_inf)
                (seen.stored_nan ? counts.nan : counts.inf) += threads;
            if (!seen.stored_nan && record.noted[0] != 0) counts.hidden += threads;
        }
    }
    return counts;
}

std::set<std::string> ComparedRun::stopped_kernels() const {
    std::set<std::string> names;
    for (const auto& [name, kernel] : run_->journal.kernels) {
        for (const auto& [record, threads] : kernel.threads) {
            if (Sighting(kernel, record).stopped) names.insert(plain_function_name(name));
        }
    }
    for (const uint64_t launch : run_->journal.captures) {
        const std::shared_ptr<const SavedCapture> capture = run_->capture(launch);
        if (capture->end == Capture::End::faulted)
            names.insert(plain_function_name(capture->kernel));
    }
    return names;
}

std::vector<std::pair<uint64_t, uint64_t>> ComparedRun::matching_launches(
    const ComparedRun& baseline) const {
    const Journal &ours = baseline.run().journal, &theirs = run_->journal;
    std::vector<std::pair<uint64_t, uint64_t>> pairs;
    for (auto launch = ours.captures.rbegin(); launch != ours.captures.rend(); ++launch) {
        const std::shared_ptr<const SavedCapture> first = baseline.run().capture(*launch);
        if (first->end != Capture::End::finished || !theirs.kernels.contains(first->key)) continue;
        // A loop that runs until it converges may take more turns, and its last one is its result.
        const bool is_last = ours.kernels.at(first->key).watched.last == *launch;
        const uint64_t match = is_last ? theirs.kernels.at(first->key).watched.last : *launch;
        const std::shared_ptr<const SavedCapture> second = run_->capture(match);
        if (second && second->end == Capture::End::finished && second->kernel == first->kernel)
            pairs.emplace_back(*launch, match);
    }
    return pairs;
}

Measurement ComparedRun::against(ComparedRun& baseline) {
    Measurement result;
    const std::set<std::string> stopped = stopped_kernels();
    const bool has_stopped = !stopped.empty() || run_->journal.lost;
    result.has_failed = has_stopped || !run_->end.succeeded();
    result.ending = end_text(*run_);
    if (has_stopped) {
        result.ending += fmt::format(
            ", after an assert or a fault in {}",
            stopped.empty() ? "a kernel" : join({stopped.begin(), stopped.end()}, " and "));
    }
    if (&baseline == this) return result;

    result.output_example = first_output_difference(baseline.output_, output_);
    for (const auto& [ours, theirs] : matching_launches(baseline)) {
        const std::shared_ptr<CaptureSubject> subject = baseline.captures_->subject(ours);
        const std::shared_ptr<const SavedCapture> capture = run_->capture(theirs);
        const MemoryChanges changes = memory_changes(*subject, *capture);
        result.differing += changes.differing;
        result.value_moved += changes.moved;
        if (result.moved_example.empty()) result.moved_example = changes.example;

        std::vector<uint32_t> moved;
        std::ranges::set_symmetric_difference(
            threads_storing_nan(baseline.run().journal, *subject->capture),
            threads_storing_nan(run_->journal, *capture), std::back_inserter(moved));
        result.nan_moved += moved.size();
    }
    return result;
}

Image<Rgb8> ComparedRun::thumbnail(const SheetRequest& request, std::optional<Size> size) {
    const std::set<uint64_t>& launches = run_->journal.captures;
    if (launches.empty()) return {};
    std::optional<Picture> best;
    for (const uint64_t launch : last_launches(run_->journal)) {
        const std::shared_ptr<CaptureSubject> subject =
            captures_->subject(launch, !request.picture.argument.empty());
        const std::optional<Picture> found =
            subject ? Picture::find(subject, request.picture) : std::nullopt;
        if (found && (!best || found->format.channels >= std::min(best->format.channels, 3U)))
            best = found;
    }
    if (!best && !request.picture.kernel.empty())
        fail("--buffer: no launch of {} was captured", request.picture.kernel);
    if (!best) best = Picture::of_threads(captures_->subject(*launches.rbegin(), false));

    constexpr double longest_side = 480, shortest_side = 48;
    const double scale = longest_side / std::max(best->size.width, best->size.height);
    const Size fitted{int(std::max(shortest_side, best->size.width * scale)),
                      int(std::max(shortest_side, best->size.height * scale))};
    return shrunk_picture(*best, size.value_or(fitted), request.highlight);
}

}  // namespace nancast::program
