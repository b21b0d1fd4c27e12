#include "diagnose/replay/line_values.h"

namespace nancast {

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
