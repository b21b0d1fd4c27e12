#include "diagnose/replay/replayer.h"

#include <algorithm>

#include "base/error.h"

namespace nancast {
namespace {

/// Integer arithmetic as the user may have written it. Addresses, which are wider, are left out.
bool is_plain_integer(const ptx::Instruction& instruction) {
    using enum ptx::Op;
    constexpr ptx::Op plain[] = {add, sub, mul,  mad, div,  rem, abs, neg,
                                 min, max, and_, or_, xor_, shl, shr, cvt};
    return instruction.type != ptx::Type::pred && size_of(instruction.type) <= 4 &&
           size_of(instruction.source_type) <= 4 && !instruction.has(ptx::Flag::wide) &&
           !instruction.has(ptx::Flag::hi) && std::ranges::count(plain, instruction.op) > 0;
}

}  // namespace

Scope scope_around(const Subject& subject, Scope scope, Point pixel) {
    const auto [width, height] = subject.picture_size().value_or(Size{});
    if (pixel.x < 0 || pixel.y < 0 || pixel.x >= width || pixel.y >= height) {
        fail("pixel {},{} lies outside the {}x{} image", pixel.x, pixel.y, width, height);
    }
    scope.part.reset();
    if (!subject.has_users_code() || !Build::for_unwritten(subject, scope)->depends_on_thread()) {
        scope.part = {pixel.x, pixel.y, 1, 1};
    }
    return scope;
}

Workload untouched_workload(const Subject& subject, const Scope& scope, const Executor& executor) {
    if (executor.is_gpu()) return subject.gpu_workload(scope);
    Workload workload = subject.workload(scope, executor);
    // A stop names instructions, and those must be the ones that replay knows.
    workload.code = Build::of(subject, scope)->untouched;
    return workload;
}

const Replay& Replayer::own(size_t element) {
    return *own_.get(element, [&] {
        auto replay = std::make_shared<Replay>(subject, scope, Build::of(subject, scope), element);
        replay->is_faithful = matches_device(*replay);
        const bool was_compared = subject.picture_size() || !replay->stores.empty();
        if (was_compared || !replay->is_faithful) ++(replay->is_faithful ? faithful : unfaithful);
        work += replay->history.events.size();
        used_approximation = used_approximation || replay->history.used_approximation;
        return replay;
    });
}

const Replay& Replayer::debug(size_t element) {
    return *debug_.get(element, [&] {
        auto replay = std::make_shared<Replay>(subject, debug_scope(scope),
                                               Build::for_unwritten(subject, scope), element);
        work += replay->history.events.size();
        return replay;
    });
}

bool Replayer::matches_device(const Replay& replay) {
    // Only the emulator stops, and it then leaves nothing to compare with.
    if (untouched.run.stop) return true;
    if (replay.history.stop) return false;
    if (subject.picture_size()) {
        return std::ranges::all_of(replay.written, [&](const Written& ours) {
            return same_written(ours,
                                read_written(untouched.run, ours.buffer, ours.offset, ours.layout));
        });
    }
    // A later launch may overwrite what a thread wrote, so the device runs again up to its own.
    const size_t launch = replay.thread.launch;
    Workload workload = subject.workload(scope, untouched.executor);
    const std::shared_ptr<const Run> shorter = up_to_launch_.get(launch, [&] {
        if (launch + 1 == workload.launches.size()) return std::shared_ptr<const Run>();
        workload.launches.resize(launch + 1);
        return std::shared_ptr<const Run>(untouched.executor.run(workload));
    });
    return std::ranges::all_of(replay.stores, [&](const StoredValue& ours) {
        // It may be an address from `malloc`, which differs from run to run.
        if (size_of(ours.value.type) >= 8 && !is_float(ours.value.type)) return true;
        StoredValue theirs = ours;
        if (const void* result = workload.buffers[ours.buffer].result) {
            std::memcpy(&theirs.value.bits, static_cast<const std::byte*>(result) + ours.offset,
                        theirs.bytes().size());
        } else {
            (shorter ? *shorter : untouched.run).read(ours.buffer, ours.offset, theirs.bytes());
        }
        return theirs.value == ours.value || (theirs.value.is_nan() && ours.value.is_nan());
    });
}

Link Replayer::link(const Replay& replay, EventId id, std::optional<EventId> counterpart) {
    if (replay.build->module().is_debug() || !(consults_debug || replay.is_call(id)))
        return replay.link(id);
    return link_with_counterpart(replay, id, debug(replay.element), counterpart);
}

std::vector<LineValues> line_values(const Replay& replay, const MovedEvents& moved) {
    const auto count = static_cast<EventId>(replay.history.events.size());
    const uint32_t own_thread = replay.thread_in_block();
    std::vector<LineValues> lines;
    std::map<std::tuple<std::string_view, uint32_t, bool>, size_t> line_at;
    std::vector<size_t> line_of(count, SIZE_MAX);
    std::vector<bool> is_passed_on(count), is_inside_call(count);
    for (EventId id = ptx::plain_literal + 1; id < count; ++id) {
        const Event& event = replay.event(id);
        const ptx::Context& context = replay.context(id);
        if (event.kind == Event::Kind::argument || context.blamed == ptx::no_index ||
            event.thread != own_thread)
            continue;
        const auto move = moved.under_debug.find(id);
        const bool has_moved = move != moved.under_debug.end();
        const ptx::Module& module = (has_moved ? *moved.debug : replay).build->module();
        const ptx::Context& place = has_moved ? moved.debug->context(move->second) : context;
        const ptx::Location& at = module.locations[place.blamed];
        const bool is_call = !context.call.empty();
        is_inside_call[id] = is_call;
        const bool is_real = is_call || ptx::is_real(event.type);
        if (replay.is_computed(id) && at.line != 0 &&
            (is_real || is_plain_integer(replay.instruction(id)))) {
            const bool built_in = place.kind != ptx::FileKind::user;
            const std::string& file = module.files.at(at.file);
            const auto [found, is_new] =
                line_at.try_emplace({file, at.line, built_in}, lines.size());
            if (is_new) lines.push_back({file, at.line, place.blames_user, built_in, {}, {}});
            line_of[id] = found->second;
            (is_real ? lines[found->second].all : lines[found->second].integers).push_back(id);
        }
        for (size_t i = 0; i < event.count; ++i) {
            const EventId source = event.sources[i];
            // An integer that is computed from a float takes it, as a comparison does.
            const bool leaves_reals = !is_real && ptx::is_real(replay.event(source).type);
            if (line_of[source] != line_of[id] || leaves_reals) is_passed_on[source] = true;
            if (!replay.context(source).same_call(context)) is_inside_call[source] = false;
        }
    }
    for (LineValues& line : lines) {
        std::erase_if(line.all, [&](EventId id) { return is_inside_call[id]; });
        // A plain kernel may store the integer that a line ends with.
        if (!replay.subject.picture_size() && !line.integers.empty())
            is_passed_on[line.integers.back()] = true;
        std::erase_if(line.integers, [&](EventId id) { return !is_passed_on[id]; });
        for (const EventId id : line.all) {
            if (is_passed_on[id]) line.passed_on.push_back(id);
        }
    }
    return lines;
}

}  // namespace nancast
