#include "ptx/emulator/warp.h"

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

#include <algorithm>

#include "base/error.h"

namespace nancast::ptx {
namespace {

constexpr uint32_t polls_in_a_turn = 64;
/// Bounds the stack in a build that makes no tail calls.
constexpr uint32_t longest_chain = 256;

/// The lanes in which a row of predicates has 1.
uint32_t true_lanes(const Row<uint32_t>& predicates) {
#if defined(__x86_64__)
    const auto sixteen = [&](size_t first) {
        const auto* words = reinterpret_cast<const __m128i*>(predicates.lanes + first);
        const __m128i bytes = _mm_packs_epi16(_mm_packs_epi32(words[0], words[1]),
                                              _mm_packs_epi32(words[2], words[3]));
        return bits_of(_mm_movemask_epi8(_mm_slli_epi16(bytes, 7)));
    };
    return sixteen(0) | sixteen(16) << 16;
#else
    uint32_t lanes = 0;
    for (uint32_t lane = 0; lane < warp_size; ++lane) lanes |= (predicates.lanes[lane] & 1) << lane;
    return lanes;
#endif
}

}  // namespace

Warp::Warp(BlockState& block)
    : block_(block),
      code_(block.executable.code.data()),
      narrow_(block.executable.row_count.narrow),
      wide_(block.executable.row_count.wide),
      last_regions_(block.executable.access_count) {
    for (const auto& [slot, bits] : block.executable.literals) {
        for (uint32_t lane = 0; lane < warp_size; ++lane) write(slot, lane, bits);
    }
}

void Warp::start(uint32_t number, uint32_t lanes) {
    number_ = number;
    alive_ = lanes;
    steps_ = 0;
    polls_ = 0;
    observed_ = 0;
    for_lanes(lanes, [&](uint32_t lane) {
        if (block_.observer && block_.observer->observer_of(number * warp_size + lane)) {
            observed_ |= 1U << lane;
        }
        const ThreadId id = thread_of(lane);
        for (const auto& [slot, reader] : block_.executable.specials) {
            write(slot, lane, reader(block_.launch, id));
        }
    });
    Frame frame;
    frame.function = block_.executable.kernel;
    frame.lanes = lanes;
    next_ = enter(frame);
}

bool Warp::advance(uint32_t steps) {
    const Operation* operation = next_;
    uint32_t taken = 0;
    while (operation && taken < steps) {
        const uint32_t allowed = std::min(steps - taken, longest_chain);
        chain_left_ = allowed - 1;
        operation = operation->run(*this, *operation);
        taken += allowed - chain_left_;
    }
    steps_ += taken;
    next_ = operation;
    return operation != nullptr;
}

void Warp::pass_barrier() {
    paused_ = std::exchange(barrier_, nullptr) + 1;
    polls_ = 0;
}

ThreadId Warp::thread_of(uint32_t lane) const {
    return {block_.index, spatial_index(number_ * warp_size + lane, block_.launch.block)};
}

std::vector<Site> Warp::callers() const {
    std::vector<Site> sites;
    for (const Frame& frame : frames_) {
        if (frame.call) sites.push_back(frame.call->site);
    }
    return sites;
}

Stop Warp::stop_at(Stop::Kind kind, const Operation& operation, uint32_t lane,
                   std::string message) const {
    std::vector<Site> stack = callers();
    stack.push_back(operation.site);
    std::ranges::reverse(stack);
    return {kind, std::move(message), thread_of(lane), std::move(stack)};
}

uint32_t Warp::lanes_where(Slot predicate) const {
    if (!predicate.is_used()) return active_;
    const uint32_t lanes = true_lanes(narrow_[predicate.row]);
    return (predicate.negated ? ~lanes : lanes) & active_;
}

void Warp::postpone(Edge edge, uint32_t lanes) {
    size_t place = waiting_.size();
    const size_t first = frames_.back().first_waiting;
    while (place > first && waiting_[place - 1].edge.rank < edge.rank) --place;
    if (place > first && waiting_[place - 1].edge.rank == edge.rank) {
        waiting_[place - 1].lanes |= lanes;
    } else {
        waiting_.insert(waiting_.begin() + static_cast<ptrdiff_t>(place), {edge, lanes});
    }
}

const Operation* Warp::resume() {
    while (waiting_.size() == frames_.back().first_waiting) {
        const Operation* next = leave();
        if (next || frames_.empty()) return next;
    }
    const Waiting first = waiting_.back();
    waiting_.pop_back();
    active_ = first.lanes;
    return code_ + first.edge.target;
}

/// Ends the turn of lanes that seem to spin. They may wait for other lanes of this warp, as on a
/// lock, so the first of those that can does one block's work before they try again.
const Operation* Warp::yield(Edge repeated) {
    polls_ = 0;
    postpone(repeated, active_);
    for (size_t i = waiting_.size(); i-- > frames_.back().first_waiting;) {
        const Waiting other = waiting_[i];
        if (other.edge.overtakes_below <= repeated.rank) continue;
        waiting_.erase(waiting_.begin() + static_cast<ptrdiff_t>(i));
        active_ = other.lanes;
        paused_ = code_ + other.edge.target;
        return nullptr;
    }
    paused_ = resume();
    return nullptr;
}

const Operation* Warp::follow(Edge edge) {
    if (polls_ >= polls_in_a_turn && edge.repeats) [[unlikely]]
        return yield(edge);
    if (waiting_.size() == frames_.back().first_waiting || edge.rank < waiting_.back().edge.rank) {
        return code_ + edge.target;
    }
    postpone(edge, active_);
    return resume();
}

const Operation* Warp::run_branch(Warp& warp, const Operation& operation) {
    const uint32_t taking = warp.lanes_where(operation.guard);
    if (taking == warp.active_) return warp.follow(operation.taken);
    if (taking == 0) return warp.follow(operation.onward);
    warp.postpone(operation.taken, taking);
    warp.postpone(operation.onward, warp.active_ & ~taking);
    return warp.resume();
}

const Operation* Warp::run_table_branch(Warp& warp, const Operation& operation) {
    const std::vector<Edge>& table = warp.block_.executable.tables[operation.taken.target];
    for_lanes(warp.active_, [&](uint32_t lane) {
        const uint64_t index = warp.read(operation.sources[0], lane);
        if (index >= table.size()) {
            warp.stop(Stop::Kind::out_of_bounds, operation, lane,
                      "a jump goes past the end of its table");
        }
        warp.postpone(table[index], 1U << lane);
    });
    return warp.resume();
}

const Operation* Warp::run_return(Warp& warp, const Operation& operation) {
    const uint32_t staying = warp.active_ & ~warp.lanes_where(operation.guard);
    if (staying == 0) return warp.resume();
    warp.active_ = staying;
    return &operation + 1;
}

const Operation* Warp::run_exit(Warp& warp, const Operation& operation) {
    warp.alive_ &= ~warp.lanes_where(operation.guard);
    return run_return(warp, operation);
}

const Operation* Warp::run_guarded(Warp& warp, const Operation& operation) {
    const uint32_t before = warp.active_;
    const uint32_t lanes = warp.lanes_where(operation.guard);
    if (lanes == 0) return &operation + 1;
    warp.active_ = lanes;
    const Operation* next = warp.run_only(operation.unguarded, operation);
    warp.active_ = before;
    return next;
}

const Operation* Warp::run_trap(Warp& warp, const Operation& operation) {
    warp.stop(Stop::Kind::trap, operation, warp.first_active(),
              "the kernel ran a trap instruction");
}

const Operation* Warp::run_unsupported(Warp& warp, const Operation& operation) {
    const Module& module = warp.block_.executable.module;
    warp.stop(Stop::Kind::unsupported, operation, warp.first_active(),
              fmt::format("the emulator doesn't know the instruction `{}`",
                          print(module, module.functions[operation.site.function],
                                *operation.instruction)));
}

}  // namespace nancast::ptx
