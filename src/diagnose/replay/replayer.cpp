#include "diagnose/replay/replayer.h"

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

Scope scope_around(const Subject& subject, Scope scope, Point pixel) {
    const auto [width, height] = subject.picture_size().value_or(Size{});
    if (pixel.x < 0 || pixel.y < 0 || pixel.x >= width || pixel.y >= height) {
        fail("pixel {},{} lies outside the {}x{} image", pixel.x, pixel.y, width, height);
    }
    scope.part.reset();
    if (!subject.has_users_code() || !Build::for_unwritten(subject, scope)->reads_thread_index()) {
        scope.part = {pixel.x, pixel.y, 1, 1};
    }
    return scope;
}

const Replay& Replayer::own(size_t element) {
    return *own_.get(element, [&] {
        auto replay = std::make_shared<Replay>(subject, scope, Build::of(subject, scope), element);
        results[element] = {replay->thread.launch, replay->history.stop.has_value(),
                            replay->written};
        used_approximation = used_approximation || replay->history.used_approximation;
        return replay;
    });
}

const Replay& Replayer::debug(size_t element) {
    return *debug_.get(element, [&] {
        return std::make_shared<Replay>(subject, debug_scope(scope),
                                        Build::for_unwritten(subject, scope), element);
    });
}

std::vector<Number> Replayer::arguments(const Replay& replay, EventId id) {
    const std::vector<Input> inputs = replay.inputs(id);
    std::vector<Number> best;
    best.reserve(inputs.size());
    for (const Input& input : inputs) best.push_back(input.value);
    if (replay.context(id).call.empty()) return best;

    const bool is_debug = replay.build->module().is_debug();
    const Replay& named = is_debug ? replay : debug(replay.element);
    double least = HUGE_VAL;
    for (const CallArguments& call : calls_like(named, replay, id)) {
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
            // The optimised build's own value is shown. But where there are more arguments than
            // inputs, one that is near no input is a constant, which only -G has.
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

Link Replayer::link(const Replay& replay, EventId id) {
    Link link{replay.operation(id), arguments(replay, id), std::nullopt, "", replay.stack(id)};
    const bool is_call = !replay.context(id).call.empty();
    if (replay.is_computed(id) && (is_call || ptx::is_real(replay.event(id).type))) {
        link.result = replay.result(id);
    }
    return link;
}

std::vector<LineValues> line_values(const Replay& replay) {
    const ptx::Module& module = replay.build->module();
    const auto count = static_cast<EventId>(replay.history.events.size());
    std::vector<LineValues> lines;
    std::map<std::tuple<uint32_t, uint32_t, bool>, size_t> line_at;
    std::vector<size_t> line_of(count, SIZE_MAX);
    std::vector<bool> is_passed_on(count), is_inside_call(count);
    for (EventId id = ptx::plain_literal + 1; id < count; ++id) {
        const Event& event = replay.event(id);
        const ptx::Context& context = replay.context(id);
        if (event.kind == Event::Kind::argument || context.blamed == ptx::no_index) continue;
        const ptx::Location& at = module.locations[context.blamed];
        const bool is_call = !context.call.empty();
        is_inside_call[id] = is_call;
        if (replay.is_computed(id) && (is_call || ptx::is_real(event.type)) && at.line != 0) {
            const bool built_in = context.kind != ptx::FileKind::user;
            const auto [found, is_new] =
                line_at.try_emplace({at.file, at.line, built_in}, lines.size());
            if (is_new)
                lines.push_back(
                    {module.files.at(at.file), at.line, context.blames_user, built_in, {}, {}});
            line_of[id] = found->second;
            lines[found->second].all.push_back(id);
        }
        for (size_t i = 0; i < event.count; ++i) {
            const EventId source = event.sources[i];
            if (line_of[source] != line_of[id]) is_passed_on[source] = true;
            if (!replay.context(source).same_call(context)) is_inside_call[source] = false;
        }
    }
    for (LineValues& line : lines) {
        std::erase_if(line.all, [&](EventId id) { return is_inside_call[id]; });
        for (const EventId id : line.all) {
            if (is_passed_on[id]) line.passed_on.push_back(id);
        }
    }
    return lines;
}

}  // namespace nancast
