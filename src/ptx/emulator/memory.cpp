#include <algorithm>
#include <atomic>
#include <cstring>
#include <mutex>

#include "ptx/emulator/handlers.h"

namespace nancast::ptx {
namespace {

/// Calls `visit(lane, place)` for each active lane, in order, checking each address.
template <class Visit>
void for_places(Warp& warp, const Operation& operation, bool writes, Visit visit) {
    const uint32_t size = operation.access_size;
    Region region;
    for_lanes(warp.active(), [&](uint32_t lane) {
        const uint64_t address = warp.address(operation, lane);
        if (!region.holds(address, size) || (address & (size - 1)) != 0) [[unlikely]] {
            region = warp.region(operation, lane, address, size, writes);
        }
        visit(lane, Place(region, address, lane));
    });
}

/// The type of each register's share of an access. A 128-bit one has two slots.
Type piece_type(const Instruction& access) {
    return access.type == Type::b128 ? Type::b64 : access.type;
}

const Operation* load_any(Warp& warp, const Operation& operation) {
    const Type type = piece_type(*operation.instruction);
    for_places(warp, operation, false, [&](uint32_t lane, Place place) {
        for (size_t i = 0; i < operation.result_count; ++i) {
            warp.write(operation.results[i], lane,
                       extend(place.load(i * size_of(type), size_of(type)), type));
        }
    });
    return &operation + 1;
}

const Operation* store_any(Warp& warp, const Operation& operation) {
    const uint32_t size = size_of(piece_type(*operation.instruction));
    for_places(warp, operation, true, [&](uint32_t lane, Place place) {
        for (size_t i = 1; i < operation.source_count; ++i) {
            place.store((i - 1) * size, size, warp.read(operation.sources[i], lane));
        }
    });
    return &operation + 1;
}

/// The region accessed if all active lanes have the same address; else null.
const Region* uniform_region(Warp& warp, const Operation& operation, bool writes) {
    if (!operation.sources[0].is_wide()) return nullptr;
    const uint64_t* bases = warp.row<uint64_t>(operation.sources[0]);
    const int32_t* active = warp.active_words();
    const uint32_t first = warp.first_active();
    uint64_t differences = 0;
    if (!operation.in_frame) {
        NANCAST_ALL_LANES(lane) {
            differences |= (bases[lane] ^ bases[first]) & bits_of(int64_t{active[lane]});
        }
    }
    if (differences != 0) return nullptr;
    return &warp.region(operation, first, warp.address(operation, first), operation.access_size,
                        writes);
}

template <class Word>
Word word_at(const std::byte* low, size_t stride) {
    uint32_t halves[2] = {};
    std::memcpy(&halves[0], low, 4);
    if constexpr (sizeof(Word) == 8) std::memcpy(&halves[1], low + stride, 4);
    return static_cast<Word>(uint64_t{halves[1]} << 32 | halves[0]);
}

template <class Word>
void blend(Word* to, const int32_t* active, auto value_of) {
    NANCAST_ALL_LANES(lane) blend_lane(to[lane], active[lane], value_of(lane));
}

template <class Word, size_t count>
NANCAST_VECTOR_CODE const Operation* load_words(Warp& warp, const Operation& operation) {
    std::array<Word*, count> rows;
    for (size_t i = 0; i < count; ++i) rows[i] = warp.row<Word>(operation.results[i]);
    const Region* region = uniform_region(warp, operation, false);
    if (!region) {
        for_places(warp, operation, false, [&](uint32_t lane, Place place) {
            for (size_t i = 0; i < count; ++i)
                rows[i][lane] = word_at<Word>(place.at(i * sizeof(Word)), place.stride);
        });
        return &operation + 1;
    }
    const Place place(*region, warp.address(operation, warp.first_active()), 0);
    for (size_t i = 0; i < count; ++i) {
        const std::byte* first = place.at(i * sizeof(Word));
        if (region->interleaved) {
            const auto* words = reinterpret_cast<const uint32_t*>(first);
            blend(rows[i], warp.active_words(), [&](uint32_t lane) {
                if constexpr (sizeof(Word) == 4)
                    return words[lane];
                else
                    return uint64_t{words[lane + size_t{warp_size}]} << 32 | words[lane];
            });
        } else {
            const Word word = word_at<Word>(first, 4);
            blend(rows[i], warp.active_words(), [&](uint32_t) { return word; });
        }
    }
    return &operation + 1;
}

template <class Word, size_t count>
NANCAST_VECTOR_CODE const Operation* store_words(Warp& warp, const Operation& operation) {
    constexpr size_t halves = sizeof(Word) / 4;
    std::array<const Word*, count> rows;
    for (size_t i = 0; i < count; ++i) rows[i] = warp.row<Word>(operation.sources[i + 1]);
    const auto part = [&](size_t i, uint32_t lane) {
        return static_cast<uint32_t>(rows[i / halves][lane] >> (i % halves * 32));
    };
    const Region* region = uniform_region(warp, operation, true);
    if (region && region->interleaved) {
        const Place place(*region, warp.address(operation, warp.first_active()), 0);
        for (size_t i = 0; i < count * halves; ++i) {
            blend(reinterpret_cast<uint32_t*>(place.at(4 * i)), warp.active_words(),
                  [&](uint32_t lane) { return part(i, lane); });
        }
        return &operation + 1;
    }
    for_places(warp, operation, true, [&](uint32_t lane, Place place) {
        for (size_t i = 0; i < count * halves; ++i) {
            const uint32_t word = part(i, lane);
            std::memcpy(place.at(4 * i), &word, 4);
        }
    });
    return &operation + 1;
}

template <class Word>
Handler word_handler(bool stores, uint32_t count) {
    if (count == 1) return stores ? store_words<Word, 1> : load_words<Word, 1>;
    if (count == 2) return stores ? store_words<Word, 2> : load_words<Word, 2>;
    if (count == 4) return stores ? store_words<Word, 4> : load_words<Word, 4>;
    return stores ? store_any : load_any;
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
    const Operation* next = operation.unordered(warp, operation);
    std::atomic_thread_fence(std::memory_order_acquire);
    return next;
}

Handler plain_handler(const Operation& operation, uint32_t count) {
    const bool stores = operation.instruction->op == Op::st;
    if (operation.source_count != (stores ? count + 1 : 1) ||
        operation.result_count != (stores ? 0 : count))
        return nullptr;
    const uint32_t bits = 8 * size_of(piece_type(*operation.instruction));
    const std::span<const Slot> values(stores ? &operation.sources[1] : operation.results.data(),
                                       count);
    if (has_vector_unit() &&
        std::ranges::all_of(values, [&](Slot slot) { return slot.bits == bits; })) {
        if (bits == 32) return word_handler<uint32_t>(stores, count);
        if (bits == 64) return word_handler<uint64_t>(stores, count);
    }
    return stores ? store_any : load_any;
}

}  // namespace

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
    operation.unordered = plain_handler(operation, count);
    const bool is_ordered = instruction.has(Flag::volatile_) || instruction.has(Flag::ordered);
    return operation.unordered && is_ordered ? run_ordered : operation.unordered;
}

}  // namespace nancast::ptx
