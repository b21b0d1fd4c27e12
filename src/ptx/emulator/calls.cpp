#include <algorithm>

#include "base/error.h"
#include "base/text.h"
#include "ptx/emulator/handlers.h"
#include "ptx/emulator/vectors.h"

namespace nancast::ptx {
namespace {

constexpr size_t max_call_depth = 1024;
constexpr uint64_t frame_alignment = 32;

template <class Word>
void move_rows(std::span<Row<Word>> rows, std::vector<Row<Word>>& saved, bool saves) {
    if (saves) {
        saved.insert(saved.end(), rows.begin(), rows.end());
    } else {
        std::ranges::copy(std::span(saved).last(rows.size()), rows.begin());
        saved.resize(saved.size() - rows.size());
    }
}

bool sizes_match(const FrameLayout& caller, const Operand& list, const FrameLayout& callee,
                 const std::vector<uint32_t>& declared) {
    return std::ranges::equal(list.elements, declared, [&](const Operand& given, uint32_t wanted) {
        return caller.variables[given.index].size == callee.variables[wanted].size;
    });
}

}  // namespace

void Warp::Stack::grow(uint64_t end) {
    const uint64_t size = end - start;
    if (words.size() * 4 < size) words.resize((size + 3) / 4);
    std::fill(at(start + region.size + 3), at(end + 3), Row<uint32_t>{});
    region = {window_of(Space::local) + start,
              size,
              reinterpret_cast<std::byte*>(words.data()),
              true,
              true,
              "the thread's local variables"};
}

Extent Warp::extent_in(const Frame& frame, uint32_t variable) const {
    const FrameLayout::Placement& placed =
        block_.executable.layout.frames[frame.function].variables[variable];
    if (!placed.in_frame) return {placed.space, placed.address, placed.size};
    const uint64_t base = placed.space == Space::local ? frame.depot : frame.parameters;
    return {Space::local, base + placed.address, placed.size};
}

void Warp::swap_registers(const Routine& routine, bool saves) {
    move_rows(std::span(narrow_).subspan(routine.first_row.narrow, routine.row_count.narrow),
              saved_narrow_, saves);
    move_rows(std::span(wide_).subspan(routine.first_row.wide, routine.row_count.wide), saved_wide_,
              saves);
}

/// Copies the arguments in or the results out. Lists the copies only for an observer.
std::vector<Copy> Warp::transfer(const Frame& caller, const Frame& callee, bool inward) {
    const Function& function = block_.executable.module.functions[callee.function];
    const std::vector<Operand>& given = callee.call->instruction->operands[inward ? 2 : 0].elements;
    std::vector<Copy> copies;
    for (size_t i = 0; i < given.size(); ++i) {
        const Extent outer = extent_in(caller, given[i].index);
        const Extent inner =
            extent_in(callee, inward ? function.parameters[i] : function.results[i]);
        const Copy copy = inward ? Copy{outer, inner} : Copy{inner, outer};
        const Row<uint32_t>* from = parameters_.at(copy.from.address);
        Row<uint32_t>* to = parameters_.at(copy.to.address);
        for (uint64_t word = 0; 4 * word < outer.size; ++word) {
            // Only the caller can have other lanes whose words must be kept.
            if (inward || callee.lanes == caller.lanes) {
                to[word] = from[word];
            } else {
                blend(to[word].lanes, active_,
                      [&](uint32_t lane) { return from[word].lanes[lane]; });
            }
        }
        if (observed_ != 0) copies.push_back(copy);
    }
    return copies;
}

void Warp::require_stack(uint64_t bytes, const Operation& operation, uint32_t lanes) const {
    if (frames_.size() < max_call_depth && bytes <= stack_limit) return;
    stop(Stop::Kind::stack_overflow, operation, static_cast<uint32_t>(std::countr_zero(lanes)),
         bytes > stack_limit
             ? fmt::format(
                   "the stack overflowed: the locals take {} bytes, and a thread may have {}",
                   with_commas(bytes), with_commas(stack_limit))
             : fmt::format("the stack overflowed, {} calls deep", frames_.size()));
}

uint64_t Warp::grow_frame(const Operation& operation, uint64_t size, uint64_t alignment) {
    const uint64_t address = aligned_up(frames_.back().depot_end, alignment);
    require_stack(std::max(size, address + size - depot_stack), operation, active_);
    depots_.grow(frames_.back().depot_end = address + size);
    return address;
}

const Operation* Warp::enter(Frame frame) {
    const Routine& routine = block_.executable.routines[frame.function];
    const FrameLayout& layout = block_.executable.layout.frames[frame.function];
    frame.first_waiting = waiting_.size();
    frame.depot =
        frames_.empty() ? depot_stack : aligned_up(frames_.back().depot_end, frame_alignment);
    frame.parameters = frames_.empty() ? parameter_stack
                                       : aligned_up(frames_.back().parameters_end, frame_alignment);
    frame.depot_end = frame.depot + layout.depot_size;
    frame.parameters_end = frame.parameters + layout.parameter_size;
    require_stack(std::max(frame.depot_end - depot_stack, frame.parameters_end - parameter_stack),
                  frame.call ? *frame.call : code_[routine.entry], frame.lanes);
    frame.is_recursive = std::ranges::count(frames_, frame.function, &Frame::function) > 0;
    if (frame.is_recursive) swap_registers(routine, true);

    depots_.grow(frame.depot_end);
    parameters_.grow(frame.parameters_end);
    std::fill_n(narrow_.begin() + routine.first_row.narrow, routine.exposed_count.narrow,
                Row<uint32_t>{});
    std::fill_n(wide_.begin() + routine.first_row.wide, routine.exposed_count.wide,
                Row<uint64_t>{});
    for (const Routine::FrameAddress& address : routine.frame_addresses) {
        std::fill_n(row<uint64_t>(address.slot), warp_size,
                    extent_in(frame, address.variable).address + address.offset);
    }

    active_ = frame.lanes;
    const std::vector<Copy> copies =
        frame.call ? transfer(frames_.back(), frame, true) : std::vector<Copy>();
    frames_.push_back(frame);
    if (observed_ != 0) {
        Activation activation{frame.function, {}};
        for (uint32_t i = 0; i < layout.variables.size(); ++i)
            activation.variables.push_back(extent_of(i));
        for_lanes(frame.lanes & observed_,
                  [&](uint32_t lane) { observer(lane).enter(activation, copies); });
    }
    return code_ + routine.entry;
}

/// Returns from a function, and gives the next operation, or null if no lane is left to run it.
const Operation* Warp::leave() {
    const Frame frame = frames_.back();
    frames_.pop_back();
    active_ = frame.lanes;
    const std::vector<Copy> copies =
        frame.call ? transfer(frames_.back(), frame, false) : std::vector<Copy>();
    for_lanes(frame.lanes & observed_, [&](uint32_t lane) { observer(lane).leave(copies); });
    depots_.region.size = frame.call ? frames_.back().depot_end - depot_stack : 0;
    parameters_.region.size = frame.call ? frames_.back().parameters_end - parameter_stack : 0;
    if (!frame.call) return nullptr;
    if (frame.is_recursive) swap_registers(block_.executable.routines[frame.function], false);
    return dispatch(*frame.call, frame.uncalled_lanes, frame.caller_lanes & alive_);
}

/// Makes the call for the lanes that have the same callee as the first of `lanes`. The other lanes
/// make theirs when it returns.
const Operation* Warp::dispatch(const Operation& call, uint32_t lanes, uint32_t caller_lanes) {
    const std::vector<Function>& functions = block_.executable.module.functions;
    const std::vector<Operand>& operands = call.instruction->operands;
    while (lanes != 0) {
        const auto first = static_cast<uint32_t>(std::countr_zero(lanes));
        const uint64_t pointer = read(call.sources[0], first);
        uint32_t together = lanes;
        if (operands[1].is_reg()) {
            for_lanes(lanes, [&](uint32_t lane) {
                if (read(call.sources[0], lane) != pointer) together &= ~(1U << lane);
            });
        }
        lanes &= ~together;
        const uint64_t index = pointer - function_window;
        const std::vector<FrameLayout>& layouts = block_.executable.layout.frames;
        const FrameLayout& caller = layouts[call.site.function];
        if (index >= functions.size() || functions[index].is_kernel ||
            !block_.executable.routines[index].is_reached ||
            !sizes_match(caller, operands[0], layouts[index], functions[index].results) ||
            !sizes_match(caller, operands[2], layouts[index], functions[index].parameters)) {
            stop(Stop::Kind::out_of_bounds, call, first,
                 "a call goes through a pointer to no function of its type");
        }
        if (functions[index].is_defined) {
            return enter({static_cast<uint32_t>(index), &call, together, caller_lanes, lanes});
        }
        call_external(*this, call, functions[index], together);
    }
    active_ = caller_lanes;
    return caller_lanes != 0 ? &call + 1 : nullptr;
}

const Operation* Warp::run_call(Warp& warp, const Operation& operation) {
    return warp.dispatch(operation, warp.lanes_where(operation.guard), warp.active_);
}

}  // namespace nancast::ptx
