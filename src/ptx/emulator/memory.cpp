#include <atomic>
#include <mutex>

#include "ptx/emulator/handlers.h"

namespace nancast::ptx {
namespace {

/// Calls `visit(lane, place)` for each active lane, in order, checking each address.
template <class Visit>
void for_places(Warp& warp, const Operation& operation, bool writes, Visit visit) {
    for_lanes(warp.active(), [&](uint32_t lane) {
        const uint64_t address = warp.address(operation, lane);
        visit(lane, Place(warp.accessed_region(operation, lane, address, writes), address, lane));
    });
}

/// The type of each register's share of an access. A 128-bit one has two slots.
Type piece_type(const Instruction& access) {
    return access.type == Type::b128 ? Type::b64 : access.type;
}

/// For a .cas, what it stores if it stores at all.
std::optional<uint64_t> atomic_update(const Instruction& atomic, uint64_t old, uint64_t b) {
    if (atomic.has(Flag::exch) || atomic.has(Flag::cas)) return b;
    if (atomic.type == Type::b128) return std::nullopt;
    if (atomic.has(Flag::inc)) return old >= b ? 0 : old + 1;
    if (atomic.has(Flag::dec)) return old == 0 || old > b ? b : old - 1;
    return reduce(atomic, old, b);
}

/// Other blocks run on other cores, and must see an atomic or a wide ordered access whole.
std::unique_lock<std::mutex> lock_global_memory(const Operation& operation) {
    static std::mutex mutex;
    if (operation.space != Space::global && operation.space != Space::generic) return {};
    return std::unique_lock(mutex);
}

const Operation* run_atomic(Warp& warp, const Operation& operation) {
    const Instruction& atomic = *operation.instruction;
    const auto lock = lock_global_memory(operation);
    const uint32_t size = size_of(piece_type(atomic)), count = operation.access_size / size;
    if (atomic.op == Op::atom) warp.count_poll();
    for_places(warp, operation, true, [&](uint32_t lane, Place place) {
        const auto operand = [&](size_t i) {
            return i + 1 < operation.source_count ? warp.read(operation.sources[i + 1], lane) : 0;
        };
        std::array<uint64_t, 8> old{};
        bool swaps = true;
        for (size_t i = 0; i < count; ++i) {
            old[i] = place.load(i * size, size);
            swaps = swaps && old[i] == low_bits(operand(i), 8 * size);
        }
        for (size_t i = 0; i < count && (swaps || !atomic.has(Flag::cas)); ++i) {
            const uint64_t given = operand(atomic.has(Flag::cas) ? count + i : i);
            place.store(i * size, size, atomic_update(atomic, old[i], given).value_or(0));
        }
        for (size_t i = 0; i < count; ++i) warp.write(operation.results[i], lane, old[i]);
    });
    return &operation + 1;
}

const Operation* run_ordered(Warp& warp, const Operation& operation) {
    std::unique_lock<std::mutex> lock;
    if (operation.access_size > 4) lock = lock_global_memory(operation);
    if (operation.instruction->op != Op::st) warp.count_poll();
    std::atomic_thread_fence(std::memory_order_release);
    const Operation* next = warp.run_only(operation.plain, operation);
    std::atomic_thread_fence(std::memory_order_acquire);
    return next;
}

Handler plain_handler(Operation& operation, uint32_t count) {
    const bool stores = operation.instruction->op == Op::st;
    if (operation.source_count != (stores ? count + 1 : 1) ||
        operation.result_count != (stores ? 0 : count))
        return nullptr;
    if (const Handler vector = vector_memory_handler(operation)) return vector;
    return stores ? store_by_lane : load_by_lane;
}

}  // namespace

const Operation* load_by_lane(Warp& warp, const Operation& operation) {
    const Type type = piece_type(*operation.instruction);
    for_places(warp, operation, false, [&](uint32_t lane, Place place) {
        for (size_t i = 0; i < operation.result_count; ++i) {
            warp.write(operation.results[i], lane,
                       extend(place.load(i * size_of(type), size_of(type)), type));
        }
    });
    return &operation + 1;
}

const Operation* store_by_lane(Warp& warp, const Operation& operation) {
    const uint32_t size = size_of(piece_type(*operation.instruction));
    for_places(warp, operation, true, [&](uint32_t lane, Place place) {
        for (size_t i = 1; i < operation.source_count; ++i) {
            place.store((i - 1) * size, size, warp.read(operation.sources[i], lane));
        }
    });
    return &operation + 1;
}

const Operation* run_fence(Warp&, const Operation& operation) {
    std::atomic_thread_fence(std::memory_order_seq_cst);
    return &operation + 1;
}

Handler memory_handler(Operation& operation) {
    const Instruction& instruction = *operation.instruction;
    const uint32_t count = operation.access_size / size_of(piece_type(instruction));
    if (instruction.op == Op::atom || instruction.op == Op::red) {
        const bool is_known =
            atomic_update(instruction, 0, 0) &&
            operation.source_count == 1 + count * (instruction.has(Flag::cas) ? 2 : 1);
        return is_known ? run_atomic : nullptr;
    }
    operation.plain = plain_handler(operation, count);
    const bool is_ordered = instruction.has(Flag::volatile_) || instruction.has(Flag::ordered);
    return operation.plain && is_ordered ? run_ordered : operation.plain;
}

}  // namespace nancast::ptx
