#include "diagnose/replay/replay.h"

#include <algorithm>
#include <cstring>

#include "raycast/emulation.h"

namespace nancast {
namespace {

ptx::ThreadId thread_of_pixel(const Job& job, PixelPosition pixel) {
    const Region region = job.region();
    const Cell cell = cell_of(job.variant.order);
    const U32 columns = pieces(static_cast<U32>(region.width), cell.width);
    const U32 row = static_cast<U32>(pixel.y - region.y) / cell.height;
    const U32 column = static_cast<U32>(pixel.x - region.x) / cell.width;
    U32 thread = (row * columns + column) * cell.width * cell.height;
    for (PixelPosition at{};; ++thread) {
        pixel_of_thread(job.variant.order, region, thread, at);
        if (at.x == pixel.x && at.y == pixel.y) break;
    }
    return {{thread / block_size, 0, 0}, {thread % block_size, 0, 0}};
}

/// The array's start, such that its element `index` is `element`.
template <class T>
T* array_around(T& element, size_t index) {
    return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(&element) - index * sizeof(T));
}

}  // namespace

Replay::Replay(std::shared_ptr<Build> program, const Job& whole, PixelPosition position,
               const Tree* tree)
    : build(std::move(program)), job(whole), pixel(position), source(whole) {
    const std::lock_guard lock(build->untouched->mutex);
    ptx::Program& untouched = build->untouched->program;
    FrameData data = host_frame_data(job);
    output.hit = {scalar::infinity(), no_triangle};
    data.pixels = array_around(output.pixel, index_in_region(job, pixel));
    data.hits = array_around(output.hit, index_in_region(job, pixel));
    if (tree != nullptr) data.tree = tree->view();
    EmulatedLaunch emulated(job, untouched, data);
    std::vector<ptx::Buffer>& buffers = emulated.launch.buffers;
    std::erase_if(buffers, [](const ptx::Buffer& buffer) { return buffer.writable; });
    buffers.push_back({&output, sizeof output, true, "the pixel"});
    if (tree != nullptr) {
        buffers.push_back(
            {tree->nodes.data(), std::span(tree->nodes).size_bytes(), false, "the nodes"});
        buffers.push_back({tree->triangles.data(), std::span(tree->triangles).size_bytes(), false,
                           "the triangles"});
    }
    const std::span<std::byte> printing = untouched.variable(printing_variable_name);
    if (!printing.empty()) printing[0] = std::byte{1};
    history = ptx::record_history(untouched, build->contexts, build->debug, emulated.launch,
                                  thread_of_pixel(job, pixel));
}

const ptx::Instruction& Replay::instruction_at(ptx::Site site) const {
    return build->module().functions[site.function].body[site.instruction];
}

const ptx::Instruction& Replay::instruction(EventId id) const {
    return instruction_at(event(id).site);
}

const ptx::Context& Replay::context(EventId id) const {
    static const ptx::Context none;
    return id <= ptx::plain_literal ? none : build->contexts.of(instruction(id));
}

bool Replay::is_computed(EventId id) const {
    const Event::Kind kind = event(id).kind;
    return kind == Event::Kind::operation ||
           (kind == Event::Kind::literal && !context(id).call.empty());
}

Number Replay::result(EventId id) const {
    const bool wide = ptx::size_of(event(id).type) == 8;
    return {wide ? event(id).result : event(id).result & 0xffffffff, wide};
}

std::string Replay::operation(EventId id) const {
    if (event(id).kind == Event::Kind::output) return "output";
    return ptx::operation_name(instruction(id), context(id));
}

std::vector<Input> Replay::own_inputs(EventId id) const {
    const Event& made = event(id);
    std::vector<Input> found;
    for (size_t i = 0; i < made.count; ++i) {
        // Integer instructions may work on a float's bits.
        const Event& from = event(made.sources[i]);
        const ptx::Type type = ptx::is_real(made.source_type) ? made.source_type : from.type;
        if (!ptx::is_real(type)) continue;
        const bool wide = type == ptx::Type::f64;
        const uint64_t bits = ptx::is_real(made.source_type) ? made.operands[i] : from.result;
        found.push_back(
            {made.sources[i],
             {wide ? bits : bits & 0xffffffff, wide, from.kind == Event::Kind::unwritten}});
    }
    return found;
}

std::vector<Input> Replay::inputs(EventId id) const {
    const ptx::Context& call = context(id);
    if (call.call.empty()) return own_inputs(id);
    // A branch may have chosen the result, so all that the call ran counts: back to where the
    // instructions' order shows an earlier turn of a loop.
    constexpr EventId longest_call = 3000;
    std::vector<Input> found;
    uint32_t position = event(id).site.instruction;
    for (EventId at = id; at > ptx::plain_literal && id - at < longest_call; --at) {
        if (event(at).kind != Event::Kind::operation || !context(at).same_call(call)) continue;
        if (event(at).site.instruction > position && !found.empty()) break;
        position = event(at).site.instruction;
        for (const Input& input : own_inputs(at)) {
            const bool is_outside =
                input.event != ptx::plain_literal && !context(input.event).same_call(call);
            if (is_outside && std::ranges::count(found, input.value, &Input::value) == 0) {
                found.push_back(input);
            }
        }
    }
    return found;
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

bool Replay::same_line(EventId id, const Replay& other, EventId others) const {
    const uint32_t mine = context(id).blamed, theirs = other.context(others).blamed;
    if (mine == ptx::no_index || theirs == ptx::no_index) return false;
    const ptx::Module &module = build->module(), &other_module = other.build->module();
    const ptx::Location &a = module.locations[mine], &b = other_module.locations[theirs];
    return a.line == b.line && a.line != 0 &&
           module.files.at(a.file) == other_module.files.at(b.file);
}

int Replay::triangle_at(EventId id) const {
    const auto is_search = [&](ptx::Site site) {
        return build->contexts.of(instruction_at(site)).in_search;
    };
    if (id > ptx::plain_literal && std::ranges::any_of(sites(id), is_search)) {
        const auto& reads = history.global_reads;
        auto read = std::ranges::upper_bound(reads, id, {}, &ptx::History::Read::before);
        while (read != reads.begin()) {
            if (const LeafTriangle* leaf = triangle_at_address(job, (--read)->address)) {
                return leaf->axes[0].id;
            }
        }
    }
    return output.hit.triangle;
}

std::vector<CodeLine> source_stack(const Build& build, SourceText& source,
                                   std::span<const ptx::Site> innermost_first) {
    const ptx::Module& module = build.module();
    std::vector<CodeLine> users, own;
    for (const ptx::Site& site : innermost_first) {
        const uint32_t blamed =
            build.contexts.of(module.functions[site.function].body[site.instruction]).blamed;
        for (uint32_t i = blamed; i != ptx::no_index; i = module.locations[i].inlined_at) {
            const ptx::Location& at = module.locations[i];
            if (at.line == 0 || !module.files.contains(at.file)) continue;
            CodeLine line = source.line(module.files.at(at.file), at.line);
            line.function = ptx::plain_function_name(at.inlined_at == ptx::no_index
                                                         ? module.functions[site.function].name
                                                         : at.function);
            (line.is_users ? users : own).push_back(std::move(line));
        }
    }
    own.resize(std::min<size_t>(own.size(), 1));
    return users.empty() ? own : users;
}

size_t index_in_region(const Job& job, PixelPosition pixel) {
    const Region region = job.region();
    return Size{region.width, pixel.y - region.y}.area() + static_cast<size_t>(pixel.x - region.x);
}

PixelPosition pixel_at_index(const Job& job, size_t index) {
    const Region region = job.region();
    const auto width = static_cast<size_t>(region.width);
    return {region.x + static_cast<int>(index % width), region.y + static_cast<int>(index / width)};
}

const LeafTriangle* triangle_at_address(const Job& job, uint64_t address) {
    const auto& triangles = job.model->host_tree().triangles;
    const uint64_t index =
        (address - reinterpret_cast<uintptr_t>(triangles.data())) / sizeof(LeafTriangle);
    return index < triangles.size() ? &triangles[index] : nullptr;
}

}  // namespace nancast
