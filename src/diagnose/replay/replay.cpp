#include "diagnose/replay/replay.h"

#include <algorithm>

#include "base/demangle.h"
#include "base/error.h"

namespace nancast {
namespace {

ptx::VariableName unwritten_global(const Subject& subject, const Workload& workload,
                                   const Thread& reader, const ptx::Extent& value, bool by_atomic) {
    for (const Buffer& buffer : workload.buffers) {
        const uint64_t offset = value.address - buffer.address;
        if (offset / 4 >= buffer.word_writers.size()) continue;
        // Another block of the launch may have come first.
        const uint32_t writer = buffer.word_writers[offset / 4];
        const uint64_t own = linear_index(reader.id.block, workload.launches[reader.launch].grid);
        if (writer == Buffer::written ||
            !(by_atomic || writer == Buffer::never_written || writer - 1 == own))
            break;
        ptx::VariableName name;
        name.part =
            subject.value_name(size_t(&buffer - workload.buffers.data()), buffer.name, offset);
        name.whole = buffer.name;
        return name;
    }
    return {};
}

/// Of a mangled name. CUDA's own functions and those of `std` are as good as operators, and the
/// namespaces that a compiler makes up start with an underscore.
bool is_in_library_namespace(std::string_view name) {
    const size_t length = name.find_first_not_of("_ZNK");
    const size_t first = name.find_first_not_of("0123456789", length);
    return name.starts_with("_ZN") && first > length && first < name.size() && name[first] != '_';
}

}  // namespace

Replay::Replay(const Subject& replayed, const Scope& within, std::shared_ptr<Build> code,
               size_t number)
    : Replayed{within, number},
      subject(replayed),
      build(std::move(code)),
      thread(subject.thread_of(scope, element)),
      source(build->source()) {
    Workload workload = subject.workload(scope, emulator());
    workload.code = build->untouched;
    if (build->module().find_variable(printing_variable_name) != ptx::no_index) {
        workload.launches[thread.launch].variables.push_back(
            {printing_variable_name, Value::of(1)});
    }
    block_size_ = workload.launches[thread.launch].block;

    // Following every thread would cost as many times the memory, so each run adds those that the
    // last one showed to matter.
    constexpr size_t most_threads = 24;
    std::vector<uint32_t> threads{thread_in_block()};
    for (size_t followed = 0; followed < threads.size();) {
        followed = threads.size();
        run(workload, threads);
        for (const uint32_t sender : unfollowed_senders()) {
            if (threads.size() < most_threads && std::ranges::count(threads, sender) == 0) {
                threads.push_back(sender);
            }
        }
    }
}

void Replay::run(const Workload& workload, std::span<const uint32_t> threads) {
    std::unique_ptr<Run> run;
    const auto unwritten = [&](const ptx::Extent& value, bool by_atomic) {
        return unwritten_global(subject, workload, thread, value, by_atomic);
    };
    history =
        ptx::record_history(build->module(), build->contexts, build->debug, threads, unwritten,
                            [&](ptx::BlockObserver& observer) -> std::optional<ptx::Stop> {
                                run = trace(workload, thread, observer);
                                return run->stop;
                            });
    find_bits_used_as_reals();
    memory.clear();
    written.clear();
    stores.clear();
    for (size_t i = 0; i < workload.buffers.size(); ++i) {
        const Buffer& buffer = workload.buffers[i];
        memory.push_back({run->addresses[i], buffer.size, false, buffer.name, buffer.address});
    }
    buffer_count_ = memory.size();
    memory.insert(memory.end(), run->variables.begin(), run->variables.end());
    if (history.stop) return;
    if (subject.picture_size()) {
        written = read_element(workload, *run, element);
        return;
    }
    for (const auto [address, type] : history.global_writes) {
        const auto place = locate(address);
        if (!place) continue;
        StoredValue& stored =
            stores.emplace_back(StoredValue{place->first, place->second, {0, type}});
        run->read(stored.buffer, stored.offset, stored.bytes());
    }
}

/// The threads at which the trail of a NaN or an Inf ends, or that of an Inf behind one.
std::vector<uint32_t> Replay::unfollowed_senders() const {
    std::vector<uint32_t> senders;
    if (std::ranges::count(history.events, Event::Kind::received, &Event::kind) == 0)
        return senders;
    const auto follow = [&](EventId start, NumberTest test) {
        const EventId origin = maker(start, test);
        if (event(origin).kind == Event::Kind::received) senders.push_back(event(origin).detail);
        return origin;
    };
    for (const auto* ends : {&history.outputs, &history.swallows, &history.last_decisions}) {
        for (const EventId end : *ends) {
            const EventId origin = meets(end, &Number::is_nan) ? follow(end, &Number::is_nan) : end;
            if (meets(origin, &Number::is_inf)) follow(origin, &Number::is_inf);
        }
    }
    return senders;
}

std::optional<std::pair<size_t, size_t>> Replay::locate(uint64_t address) const {
    for (size_t i = 0; i < buffer_count_; ++i) {
        const uint64_t offset = address - memory[i].device_address();
        if (offset < memory[i].size) return std::pair(i, offset);
    }
    return std::nullopt;
}

const ptx::Instruction& Replay::instruction(EventId id) const {
    return build->module().instruction_at(event(id).site);
}

const ptx::Context& Replay::context(EventId id) const {
    static const ptx::Context none;
    return id <= ptx::plain_literal ? none : build->contexts.of(instruction(id));
}

std::vector<ptx::Site> Replay::sites(EventId id) const {
    const std::vector<ptx::Site>& callers = history.call_stacks[event(id).callers];
    std::vector<ptx::Site> all{event(id).site};
    all.insert(all.end(), callers.rbegin(), callers.rend());
    return all;
}

std::vector<CodeLine> Replay::stack(EventId id) const {
    return id <= ptx::plain_literal ? std::vector<CodeLine>{}
                                    : source_stack(*build, source, sites(id));
}

std::vector<CodeLine> Replay::library_frames(EventId id) const {
    const ptx::Module& module = build->module();
    std::vector<CodeLine> frames;
    if (!context(id).blames_user) return frames;
    for (uint32_t i = instruction(id).location; i != context(id).blamed;
         i = module.locations[i].inlined_at) {
        const ptx::Location& at = module.locations[i];
        const auto file = module.files.find(at.file);
        if (file == module.files.end() || !is_in_library_namespace(at.function) ||
            build->source().owner_of(file->second) != FileOwner::library)
            continue;
        frames.push_back(source.line(file->second, at.line));
        frames.back().function = plain_function_name(at.function);
    }
    return frames;
}

bool Replay::same_line(EventId id, const Replay& other, EventId others) const {
    const uint32_t mine = context(id).blamed, theirs = other.context(others).blamed;
    if (mine == ptx::no_index || theirs == ptx::no_index) return false;
    const ptx::Module &module = build->module(), &other_module = other.build->module();
    const ptx::Location &a = module.locations[mine], &b = other_module.locations[theirs];
    return a.line == b.line && a.line != 0 &&
           module.files.at(a.file) == other_module.files.at(b.file);
}

std::span<const EventId> Replay::events_on_line(const Build& other,
                                                const ptx::Context& place) const {
    const auto line_of = [](const ptx::Module& module, uint32_t location) {
        const ptx::Location& at = module.locations[location];
        const auto file = module.files.find(at.file);
        return std::pair(file == module.files.end() ? std::string_view() : file->second, at.line);
    };
    if (by_line_.empty()) {
        std::vector<std::vector<EventId>*> by_location(build->module().locations.size());
        for (EventId id = ptx::plain_literal + 1; id < history.events.size(); ++id) {
            const uint32_t location = context(id).blamed;
            if (location == ptx::no_index) continue;
            std::vector<EventId>*& events = by_location[location];
            if (events == nullptr) events = &by_line_[line_of(build->module(), location)];
            events->push_back(id);
        }
    }
    if (place.blamed == ptx::no_index) return {};
    const auto found = by_line_.find(line_of(other.module(), place.blamed));
    return found == by_line_.end() ? std::span<const EventId>() : found->second;
}

Label Replay::primitive_at(EventId id) const {
    const auto is_in_framework = [&](ptx::Site site) {
        return build->contexts.of(build->module().instruction_at(site)).in_framework;
    };
    const bool in_framework =
        id > ptx::plain_literal && std::ranges::any_of(sites(id), is_in_framework);
    return subject.primitive(*this, id, in_framework);
}

std::optional<NamedInput> Replay::outside_value(EventId id) const {
    const Event::Kind kind = event(id).kind;
    if (kind != Event::Kind::input && kind != Event::Kind::literal) return std::nullopt;
    const Number number = value(id);
    std::optional<NamedInput> named = subject.input(*this, id, number);
    if (named || kind == Event::Kind::literal) return named;
    return NamedInput{"a value read from memory is " + number.decimal(), {number}};
}

std::string Replay::output_name(EventId id) const {
    const auto place = locate(event(id).memory.address);
    if (!place) return subject.output_name(event(id).detail);
    return subject.value_name(place->first, memory[place->first].name, place->second);
}

std::vector<CodeLine> source_stack(const Build& build, SourceText& source,
                                   std::span<const ptx::Site> innermost_first) {
    const auto blamed = [&](const ptx::Instruction& at) { return build.contexts.of(at).blamed; };
    std::vector<CodeLine> users, own;
    for (const ptx::SourceLine& at : ptx::source_lines(build.module(), innermost_first, blamed)) {
        CodeLine line = source.line(at.file, at.line);
        line.function = plain_function_name(at.function);
        (line.is_users ? users : own).push_back(std::move(line));
    }
    own.resize(std::min<size_t>(own.size(), 1));
    return users.empty() ? own : users;
}

Written read_written(const Run& run, size_t buffer, size_t offset, Layout layout) {
    return {buffer, offset, layout, run.values<uint32_t>(buffer, offset / 4, layout.words)};
}

std::vector<Written> read_element(const Workload& workload, const Run& run, size_t element) {
    std::vector<Written> written;
    for (const auto& [buffer, layout] : workload.outputs) {
        written.push_back(read_written(run, buffer, element * layout.bytes(), layout));
    }
    return written;
}

bool same_written(const Written& a, const Written& b) {
    return same_element(a.layout, a.words.data(), b.words.data());
}

}  // namespace nancast
