#include "diagnose/replay/replays.h"

#include <algorithm>
#include <cmath>

#include "base/error.h"

namespace nancast {
namespace {

/// The arguments of one call in a -G replay.
struct CallArguments {
    EventId start;
    std::vector<Input> values;
};

/// Those calls of `debug` that are to the function, and on the line, of `replay`'s event.
std::vector<CallArguments> calls_like(const Replay& debug, const Replay& replay, EventId id) {
    std::vector<CallArguments> calls;
    CallArguments pending{};
    for (EventId at = ptx::plain_literal + 1; at < debug.history.events.size(); ++at) {
        const Event& event = debug.event(at);
        if (event.kind == Event::Kind::argument) {
            // File 0 is the library's inside, where it calls its own helpers.
            if (debug.build->module().locations[debug.instruction(at).location].file == 0) continue;
            if (event.detail == 0) pending = {at, {}};
            if (ptx::is_real(event.type))
                pending.values.push_back({event.sources[0], debug.result(at)});
        } else if (!pending.values.empty() && event.kind != Event::Kind::literal) {
            if (debug.context(at).call == replay.context(id).call &&
                debug.same_line(at, replay, id)) {
                calls.push_back(pending);
            }
            pending = {};
        }
    }
    return calls;
}

/// 0 for equal numbers, and at most 1.
double distance(Number a, Number b) {
    if (a.value() == b.value() || (a.is_nan() && b.is_nan())) return 0;
    const double share =
        std::abs(a.value() - b.value()) / (std::abs(a.value()) + std::abs(b.value()));
    return share < 1 ? share : 1;
}

}  // namespace

Job job_around(Job job, PixelPosition pixel) {
    if (pixel.x < 0 || pixel.y < 0 || pixel.x >= job.size.width || pixel.y >= job.size.height) {
        fail("pixel {},{} lies outside the {}x{} image", pixel.x, pixel.y, job.size.width,
             job.size.height);
    }
    job.part.reset();
    if (!job.kernel || !Build::for_checking(checking_job(job))->reads_thread_index()) {
        job.part = Region{pixel.x, pixel.y, 1, 1};
    }
    return job;
}

const Replay& Replays::replay(Kept& kept, PixelPosition pixel) {
    constexpr size_t most_kept = 4;
    const auto found = std::ranges::find_if(kept, [&](const auto& replay) {
        return replay->pixel.x == pixel.x && replay->pixel.y == pixel.y;
    });
    if (found != kept.end()) {
        std::rotate(found, found + 1, kept.end());
        return *kept.back();
    }
    if (kept.size() == most_kept) kept.erase(kept.begin());
    const Job run = &kept == &own_ ? job : checking_job(job);
    auto build = &kept == &own_ ? Build::of(run) : Build::for_checking(run);
    return *kept.emplace_back(std::make_unique<Replay>(std::move(build), run, pixel));
}

const Replay& Replays::own(PixelPosition pixel) {
    const Replay& result = replay(own_, pixel);
    outputs[index_in_region(job, pixel)] = result.output;
    used_approximation = used_approximation || result.history.used_approximation;
    return result;
}

const Replay& Replays::checking(PixelPosition pixel) {
    return replay(checking_, pixel);
}

std::vector<Number> Replays::arguments(const Replay& replay, EventId id) {
    const std::vector<Input> inputs = replay.inputs(id);
    std::vector<Number> best;
    best.reserve(inputs.size());
    for (const Input& input : inputs) best.push_back(input.value);
    if (replay.context(id).call.empty()) return best;

    const bool is_debug = replay.build->module().is_debug();
    const Replay& debug = is_debug ? replay : checking(replay.pixel);
    double least = HUGE_VAL;
    for (const CallArguments& call : calls_like(debug, replay, id)) {
        std::vector<Number> values;
        double total = 0;
        for (const Input& argument : call.values) {
            values.push_back(argument.value);
            if (is_debug || argument.event == ptx::plain_literal || inputs.empty()) continue;
            const auto gap = [&](const Input& input) {
                return distance(input.value, argument.value);
            };
            const Input& nearest = *std::ranges::min_element(inputs, {}, gap);
            total += gap(nearest);
            // With more arguments than inputs, a far one is a constant that the optimiser worked
            // out.
            if (gap(nearest) < 1e-3 || call.values.size() <= inputs.size())
                values.back() = nearest.value;
        }
        if (is_debug ? call.start < id : total <= least) {
            best = values;
            least = total;
        }
    }
    return best;
}

Link Replays::link(const Replay& replay, EventId id) {
    Link link{replay.operation(id), arguments(replay, id), std::nullopt, "", replay.stack(id)};
    const bool is_call = !replay.context(id).call.empty();
    if (replay.is_computed(id) && (is_call || ptx::is_real(replay.event(id).type))) {
        link.result = replay.result(id);
    }
    return link;
}

}  // namespace nancast
