#pragma once

#include <bit>
#include <utility>

#include "ptx/emulator/launch_state.h"
#include "ptx/observer.h"
#include "ptx/semantics/numbers.h"

namespace nancast::ptx {

template <class Word>
struct alignas(64) Row {
    Word lanes[warp_size];
};

/// Calls `visit(lane)` for each set bit.
template <class Visit>
void for_lanes(uint32_t lanes, Visit visit) {
    for (; lanes != 0; lanes &= lanes - 1) visit(static_cast<uint32_t>(std::countr_zero(lanes)));
}

struct Barrier {
    void reset() {
        arrived = 0;
        voters = votes = 0;
        waiting.clear();
    }

    uint64_t expected = 0, arrived = 0;  ///< Warps.
    int voters = 0, votes = 0;           ///< Threads, for .red.
    std::vector<Warp*> waiting;
};

/// What the warps of one block share.
struct BlockState {
    explicit BlockState(const LaunchState& grid);

    uint64_t warp_count() const { return (volume(launch.block) + warp_size - 1) / warp_size; }

    const LaunchState& grid;
    const Executable& executable = grid.executable;
    const Launch& launch = grid.launch;
    std::vector<Region> shared;
    std::vector<std::byte> shared_bytes;
    std::array<Barrier, 16> barriers;
    Dim3 index;
    std::string printed;  ///< What Launch::print has yet to be given.
    BlockObserver* observer = nullptr;
};

/// Up to 32 threads that run together. A fault throws a Stop.
class Warp {
public:
    explicit Warp(BlockState& block);

    /// Begins the kernel as the block's `number`th warp.
    void start(uint32_t number, uint32_t lanes);

    /// Runs at most `steps` operations. False once the warp's turn is over.
    bool advance(uint32_t steps);

    /// A handler may end with this in place of returning the next operation. Jumping straight to
    /// that one's handler saves a return and a call.
    const Operation* proceed(const Operation& operation) {
        const Operation* next = &operation + 1;
        if (chain_left_ == 0) return next;
        --chain_left_;
        return next->run(*this, *next);
    }

    /// For a handler that wraps another, and has more to do before the next operation runs.
    const Operation* run_only(Handler handler, const Operation& operation) {
        const uint32_t left = std::exchange(chain_left_, 0);
        const Operation* next = handler(*this, operation);
        chain_left_ = left;
        return next;
    }

    /// Begins another turn. False if the warp has ended or still waits at a barrier.
    bool wake() { return (next_ = std::exchange(paused_, nullptr)) != nullptr; }
    bool has_ended() const { return frames_.empty(); }

    /// Notes a read of memory that another thread may change. A loop with many may be waiting for
    /// it.
    void count_poll() { ++polls_; }

    /// Adds local memory to the running function, and gives its address.
    uint64_t grow_frame(const Operation& operation, uint64_t size, uint64_t alignment);

    const Operation* next() const { return next_; }
    uint64_t steps_taken() const { return steps_; }
    uint32_t active() const { return active_; }
    /// Whether some of the lanes that entered the running function are inactive.
    bool has_diverged() const { return active_ != frames_.back().lanes; }
    uint32_t first_active() const { return static_cast<uint32_t>(std::countr_zero(active_)); }
    BlockState& block() const { return block_; }
    uint32_t number() const { return number_; }
    /// The lanes that have an observer.
    uint32_t observed() const { return observed_; }
    Observer& observer(uint32_t lane) const {
        return *block_.observer->observer_of(number_ * warp_size + lane);
    }

    template <class Word>
    Word* row(Slot slot) {
        if constexpr (sizeof(Word) == 8) {
            return wide_[slot.row].lanes;
        } else {
            return narrow_[slot.row].lanes;
        }
    }

    uint64_t read(Slot slot, uint32_t lane) const {
        return (slot.is_wide() ? wide_[slot.row].lanes[lane] : narrow_[slot.row].lanes[lane]) ^
               slot.negated;
    }

    void write(Slot slot, uint32_t lane, uint64_t bits) {
        if (slot.is_wide()) {
            wide_[slot.row].lanes[lane] = bits;
        } else if (slot.is_used()) {
            narrow_[slot.row].lanes[lane] = static_cast<uint32_t>(low_bits(bits, slot.bits));
        }
    }

    /// The active lanes for which a predicate holds; all of them for an unused slot.
    uint32_t lanes_where(Slot predicate) const;

    /// The generic address that a load, store or atomic names.
    uint64_t address(const Operation& operation, uint32_t lane) const {
        const Slot base = operation.sources[0];
        if (base.is_wide()) return wide_[base.row].lanes[lane] + displacement(operation);
        return window_of(operation.space) +
               static_cast<uint32_t>(read(base, lane) + operation.offset);
    }

    uint64_t displacement(const Operation& operation) const {
        return operation.offset + (operation.in_frame ? frames_.back().parameters : 0);
    }

    /// The region that holds these bytes. Stops the launch if there is none that allows the access.
    [[gnu::noinline]] const Region& region(const Operation& operation, uint32_t lane,
                                           uint64_t address, uint32_t size, bool writes);

    /// The same for a load or store, which most often goes where it went last time.
    const Region& accessed_region(const Operation& operation, uint32_t lane, uint64_t address,
                                  bool writes) {
        const Region*& last = last_regions_[operation.access];
        if (!last || !last->admits(address, operation.access_size)) [[unlikely]]
            last = &region(operation, lane, address, operation.access_size, writes);
        return *last;
    }

    /// A variable of the running function.
    Extent extent_of(uint32_t variable) const { return extent_in(frames_.back(), variable); }

    /// The calls in progress, outermost first.
    std::vector<Site> callers() const;
    size_t call_depth() const { return frames_.size() - 1; }

    Stop stop_at(Stop::Kind kind, const Operation& operation, uint32_t lane,
                 std::string message) const;

    [[noreturn]] void stop(Stop::Kind kind, const Operation& operation, uint32_t lane,
                           std::string message) const {
        throw stop_at(kind, operation, lane, std::move(message));
    }

    /// The barrier at which the warp waits, if it does.
    const Operation* barrier() const { return barrier_; }
    void wait_at(const Operation& barrier) { barrier_ = &barrier; }
    void pass_barrier();

    static const Operation* run_branch(Warp& warp, const Operation& operation);
    static const Operation* run_table_branch(Warp& warp, const Operation& operation);
    static const Operation* run_call(Warp& warp, const Operation& operation);
    static const Operation* run_return(Warp& warp, const Operation& operation);
    static const Operation* run_exit(Warp& warp, const Operation& operation);
    static const Operation* run_guarded(Warp& warp, const Operation& operation);
    static const Operation* run_trap(Warp& warp, const Operation& operation);
    static const Operation* run_unsupported(Warp& warp, const Operation& operation);
    static const Operation* run_nothing(Warp&, const Operation& operation) {
        return &operation + 1;
    }

private:
    struct Waiting {
        Edge edge;
        uint32_t lanes;
    };

    struct Frame {
        uint32_t function = 0;
        const Operation* call = nullptr;  ///< Null for the kernel.
        uint32_t lanes = 0;               ///< Those that entered.
        uint32_t caller_lanes = 0;        ///< Those that go on after the call.
        uint32_t uncalled_lanes = 0;      ///< Those that call another function next.
        size_t first_waiting = 0;
        uint64_t depot = 0;  ///< These four are addresses in local memory.
        uint64_t parameters = 0;
        uint64_t depot_end = 0;
        uint64_t parameters_end = 0;
        bool is_recursive = false;
    };

    /// One of the two stacks of local memory.
    struct Stack {
        /// The new bytes are zero.
        void grow(uint64_t end);
        Row<uint32_t>* at(uint64_t address) { return words.data() + (address - start) / 4; }

        uint64_t start;
        std::vector<Row<uint32_t>> words;
        Region region;
    };

    void postpone(Edge edge, uint32_t lanes);
    const Operation* follow(Edge edge);
    const Operation* resume();
    const Operation* yield(Edge repeated);

    const Operation* dispatch(const Operation& call, uint32_t lanes, uint32_t caller_lanes);
    const Operation* enter(Frame frame);
    const Operation* leave();
    void require_stack(uint64_t bytes, const Operation& operation, uint32_t lanes) const;
    void swap_registers(const Routine& routine, bool saves);
    std::vector<Copy> transfer(const Frame& caller, const Frame& callee, bool inward);
    Extent extent_in(const Frame& frame, uint32_t variable) const;
    std::span<const Region> regions_near(uint64_t address) const;
    ThreadId thread_of(uint32_t lane) const;

    BlockState& block_;
    const Operation* code_;
    const Operation* next_ = nullptr;
    const Operation* barrier_ = nullptr;
    const Operation* paused_ = nullptr;  ///< Where the next turn begins.
    uint64_t steps_ = 0;
    uint32_t chain_left_ = 0;  ///< How many more operations `proceed` may run.
    uint32_t polls_ = 0;
    uint32_t number_ = 0;
    uint32_t active_ = 0;
    uint32_t alive_ = 0;
    uint32_t observed_ = 0;
    std::vector<Row<uint32_t>> narrow_;
    std::vector<Row<uint64_t>> wide_;
    std::vector<const Region*> last_regions_;  ///< By Operation::access.
    std::vector<Waiting> waiting_;             ///< Within each frame, by falling rank.
    std::vector<Frame> frames_;
    std::vector<Row<uint32_t>> saved_narrow_;  ///< Registers of functions that called themselves.
    std::vector<Row<uint64_t>> saved_wide_;
    Stack depots_{depot_stack, {}, {}};
    Stack parameters_{parameter_stack, {}, {}};
};

/// The 32-bit words that hold an address for one lane.
struct Place {
    Place(const Region& region, uint64_t address, uint32_t lane) {
        const uint64_t offset = address - region.begin;
        stride = region.interleaved ? 4 * warp_size : 4;
        first =
            region.data + offset / 4 * stride + offset % 4 + (region.interleaved ? 4 * lane : 0);
    }

    /// For an aligned access: bytes at an offset, which don't cross a word.
    std::byte* at(size_t offset) const { return first + offset / 4 * stride + offset % 4; }

    uint64_t load(size_t offset, uint32_t size) const;
    void store(size_t offset, uint32_t size, uint64_t bits) const;

    std::byte* first;
    size_t stride;
};

}  // namespace nancast::ptx
