// From the operation that made a NaN or an Inf back to its cause.
#include <algorithm>

#include "base/error.h"
#include "diagnose/causes/causes.h"
#include "diagnose/causes/wording.h"

namespace nancast {
namespace {

class Backtrace {
public:
    Backtrace(Replayer& replayer, const Replay& replay, EventId origin)
        : replayer_(replayer), replay_(replay), origin_(origin) {}

    Conclusion run(std::optional<EventId> counterpart) {
        const Link link = replayer_.link(replay_, origin_, counterpart);
        finding_ = finding_at(replay_, origin_, link);
        describe_origin(finding_, computation(link, origin_), replay_.value(origin_));
        if (replay_.is_on_integers(origin_) && !is_float(replay_.event(origin_).type)) {
            finding_.chain[0].remark =
                "as a float, these bits are " + replay_.value(origin_).decimal();
        }
        if (replay_.scope.variant.fast_intrinsics && link.operation.starts_with("powf") &&
            replay_.value(origin_).is_nan()) {
            finding_.notes.emplace_back(
                "With fast-intrinsics=on, which fast-math sets, powf(x, y) is "
                "exp2(y * log2(x)): NaN for any negative x, even when y is a whole number.");
        }
        for (EventId at = culprit_of(origin_); at != ptx::unknown_value; at = culprit_of(at)) {
            if (replay_.event(at).kind == Event::Kind::unwritten) {
                Conclusion conclusion = look_under_debug(replayer_, replay_, origin_);
                if (conclusion.finding) {
                    conclusion.finding->chain.push_back(link);
                    return conclusion;
                }
            }
            if (!add_step(at)) break;
        }
        finish();
        return {finding_, true};
    }

private:
    Computation computation(const Link& link, EventId id) const {
        return {link, replay_.instruction(id),
                replay_.is_call(id) ? replay_.context(id).math : nullptr};
    }

    void open_with(Link link) { finding_.chain.insert(finding_.chain.begin(), std::move(link)); }

    /// False if there is no going back from it.
    bool add_step(EventId at) {
        if (!replay_.is_computed(at)) {
            add_given(at);
            return false;
        }
        Link link = replayer_.link(replay_, at);
        const Remark remark = remark_on(computation(link, at));
        link.remark = remark.text;
        if (finding_.fix.empty()) finding_.fix = remark.fix;
        if (!remark.variant_note.empty() &&
            std::ranges::count(finding_.notes, remark.variant_note) == 0) {
            finding_.notes.push_back(remark.variant_note);
        }
        open_with(std::move(link));
        if (replay_.context(at).kind != ptx::FileKind::user) {
            for (const Input& input : replay_.inputs(at)) add_input(input.event);
        }
        return true;
    }

    void add_given(EventId id) {
        add_input(id);
        if (replay_.event(id).kind == Event::Kind::literal && !replay_.outside_value(id)) {
            open_with(Link::saying("the code has the constant " + replay_.value(id).decimal(),
                                   replay_.stack(id)));
        }
    }

    /// The built-in code is right for every good input, so there the data file takes the blame.
    void add_input(EventId id) {
        const std::optional<NamedInput> input = replay_.outside_value(id);
        if (!input || finding_.input) return;
        const bool is_at_fault =
            input->origin && replay_.context(origin_).kind != ptx::FileKind::user;
        if (!is_at_fault && !replay_.value(id).is_zero() && !replay_.value(id).is_inf()) return;
        if (is_at_fault) blame_input(finding_, *input);
        open_with(Link::saying(input->description,
                               input->origin ? std::vector<CodeLine>() : replay_.stack(id)));
        finding_.chain[0].address = input->address;
        finding_.chain[0].reads_special_value = replay_.value(id).is_inf();
    }

    void finish() {
        std::vector<Link>& chain = finding_.chain;
        // An ordinary result explains nothing.
        const auto says_something = [](const Link& link) { return !link.remark.empty(); };
        chain.erase(chain.begin(), std::find_if(chain.begin(), chain.end() - 1, says_something));
        if (finding_.fix.empty())
            finding_.fix = "Test for the Inf first, or keep the value finite.";
        // The built-in code may make a NaN of a value that the user's made.
        const auto is_users = [](const Link& link) {
            return !link.stack.empty() && link.stack[0].is_users;
        };
        const auto users = std::ranges::find_if(chain, is_users);
        if (!finding_.where.is_users && !finding_.input && users != chain.end())
            finding_.where = users->stack[0];
    }

    /// The earlier event to show next: the one that made an Inf or a zero that this one needed.
    /// Failing that, the origin's first argument is shown, since it was outside the domain.
    EventId culprit_of(EventId id) {
        std::vector<Input> inputs = replay_.inputs(id);
        std::erase_if(inputs, [](const Input& input) { return input.event <= ptx::plain_literal; });
        for (const Input& input : inputs) {
            if (input.value.is_unwritten) return input.event;
        }
        if (std::isfinite(replay_.value(id).value())) return ptx::unknown_value;
        for (const Input& input : inputs) {
            if (!input.value.is_inf()) continue;
            const EventId maker = replay_.maker(input.event, &Number::is_inf);
            const std::vector<Link> passages =
                crossings(replay_, maker, input.event, &Number::is_inf);
            finding_.chain.insert(finding_.chain.begin(), passages.begin(), passages.end());
            return overflowed_call(maker).value_or(maker);
        }
        // The last zero is the divisor.
        for (auto input = inputs.rbegin(); input != inputs.rend(); ++input) {
            if (input->value.is_zero()) return zero_maker(input->event);
        }
        return id == origin_ && !inputs.empty() ? inputs[0].event : ptx::unknown_value;
    }

    /// `expf` ends with a product, which the optimiser fuses into a sum that follows. If that sum
    /// is the first Inf, the call may have overflowed by itself.
    std::optional<EventId> overflowed_call(EventId sum) {
        if (!replay_.is_computed(sum) || replay_.is_call(sum)) return std::nullopt;
        for (const Input& input : replay_.inputs(sum)) {
            if (!replay_.is_call(input.event)) continue;
            const std::optional<Number> result = replayer_.link(replay_, input.event).result;
            if (result && result->is_inf()) return input.event;
        }
        return std::nullopt;
    }

    EventId zero_maker(EventId zero) {
        const auto weight = [&](EventId id) {
            if (replay_.event(id).kind == Event::Kind::unwritten) return 4;
            if (!replay_.is_computed(id)) return 1;
            return remark_on(computation(replay_.link(id), id)).weight;
        };
        constexpr size_t most_weighed = 200;
        std::vector<EventId> found = replay_.carriers(zero, &Number::is_zero);
        std::ranges::reverse(found);
        found.resize(std::min(found.size(), most_weighed));
        return *std::ranges::max_element(found, {}, weight);
    }

    Replayer& replayer_;
    const Replay& replay_;
    const EventId origin_;
    Finding finding_;
};

}  // namespace

Conclusion trace_back(Replayer& replayer, const Replay& replay, EventId origin,
                      std::optional<EventId> counterpart) {
    return Backtrace(replayer, replay, origin).run(counterpart);
}

std::vector<Link> crossings(const Replay& replay, EventId origin, EventId end, NumberTest test) {
    std::vector<Link> links;
    if (replay.event(origin).thread == replay.event(end).thread) return links;
    // Of each event's inputs, the one that leads to the origin.
    std::map<EventId, EventId> from{{origin, origin}};
    for (const EventId id : replay.carriers(end, test)) {
        for (const Input& input : replay.inputs(id)) {
            if ((input.value.*test)() && from.contains(input.event))
                from.try_emplace(id, input.event);
        }
    }
    for (EventId id = end; id != origin && from.contains(id); id = from[id]) {
        const Event& event = replay.event(id);
        if (event.kind != Event::Kind::received) continue;
        const ptx::Dim3 sender = replay.position_in_block(event.detail);
        Link link = replay.link(id);
        link.operation.clear();
        link.remark = fmt::format(
            fmt::runtime(event.memory.size > 0 ? "reads the {} that thread {},{},{} wrote"
                                               : "takes the {} from thread {},{},{} by a shuffle"),
            replay.value(id).is_inf() ? "Inf" : "NaN", sender.x, sender.y, sender.z);
        links.insert(links.begin(), std::move(link));
    }
    return links;
}

}  // namespace nancast
