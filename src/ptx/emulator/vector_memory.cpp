// Loads and stores of whole registers, checked for all lanes at once.
#include <algorithm>
#include <cstring>

#include "ptx/emulator/handlers.h"
#include "ptx/emulator/vectors.h"

namespace nancast::ptx {
namespace {

/// The addresses of a warp's load or store, as distances from that of its first active lane.
class LaneAddresses {
public:
    /// Stops the launch if the first active lane may not make the access.
    LaneAddresses(Warp& warp, const Operation& operation, bool writes)
        : address_(warp.address(operation, warp.first_active())),
          region_(warp.accessed_region(operation, warp.first_active(), address_, writes)),
          is_interleaved_(region_.interleaved),
          origin_(region_.data + (address_ - region_.begin) * (is_interleaved_ ? warp_size : 1)) {
        if (operation.has_fixed_address) return;
        if (operation.sources[0].is_wide()) {
            measure(warp, warp.row<uint64_t>(operation.sources[0]), 0);
        } else {
            measure(warp, warp.row<uint32_t>(operation.sources[0]), operation.offset);
        }
    }

    bool is_uniform() const { return spread_ == 0; }
    bool is_interleaved() const { return is_interleaved_; }

    /// Whether every lane's access is aligned, and within the first lane's region.
    bool is_sound(uint64_t size) const {
        if (is_uniform()) return true;
        const uint64_t room_below = address_ - region_.begin;
        const uint64_t room_above = region_.size - size - room_below;
        uint64_t signs = 0;
        NANCAST_ALL_LANES(lane) {
            signs |= (room_below + distances_[lane]) | (room_above - distances_[lane]);
        }
        return (signs >> 63 | (spread_ & (size - 1))) == 0;
    }

    /// A word of the first lane's access. In interleaved memory, it is the start of a row.
    std::byte* word(size_t index) const {
        return origin_ + 4 * index * (is_interleaved_ ? warp_size : 1);
    }

    /// A word of any lane's access, if all are sound and not uniform. An inactive lane has
    /// the first active one's address, so it is safe to read.
    std::byte* word(size_t index, uint32_t lane) const {
        const auto distance = from_bits<int64_t>(distances_[lane]);
        return word(index) + (is_interleaved() ? distance * warp_size + 4L * lane : distance);
    }

private:
    /// A 32-bit address wraps around once its offset is added.
    template <class Base>
    void measure(const Warp& warp, const Base* bases, uint64_t offset) {
        const auto address = [&](uint32_t lane) -> uint64_t {
            return bases[lane] + static_cast<Base>(offset);
        };
        const uint64_t first = address(warp.first_active());
        const uint32_t active = warp.active();
        uint64_t spread = 0;
        NANCAST_ALL_LANES(lane) {
            distances_[lane] = (address(lane) - first) & ~unless_among<uint64_t>(active, lane);
            spread |= distances_[lane];
        }
        spread_ = spread;
    }

    uint64_t address_;
    const Region& region_;
    bool is_interleaved_;
    std::byte* origin_;
    uint64_t spread_ = 0;  ///< The bits that are set in any distance.
    alignas(32) uint64_t distances_[warp_size];
};

/// Puts a register's value together from its one or two 32-bit words.
template <class Word>
Word value_in_words(size_t result, auto place_of_word) {
    uint32_t low = 0, high = 0;
    std::memcpy(&low, place_of_word(result * sizeof(Word) / 4), 4);
    if constexpr (sizeof(Word) == 8) std::memcpy(&high, place_of_word(2 * result + 1), 4);
    return static_cast<Word>(uint64_t{high} << 32 | low);
}

/// Reads four words for each lane, and transposes them into four rows.
void load_quads(const LaneAddresses& addresses, const std::array<uint32_t*, 4>& rows) {
    using Quad [[gnu::vector_size(16)]] = uint32_t;
    using Octet [[gnu::vector_size(32), gnu::may_alias]] = uint32_t;
    for (uint32_t lane = 0; lane < warp_size; lane += 8) {
        Octet quads[4];
        NANCAST_UNROLLED for (uint32_t i = 0; i < 4; ++i) {
            Quad low, high;
            std::memcpy(&low, addresses.word(0, lane + i), sizeof low);
            std::memcpy(&high, addresses.word(0, lane + i + 4), sizeof high);
            quads[i] = __builtin_shufflevector(low, high, 0, 1, 2, 3, 4, 5, 6, 7);
        }
        const auto& [a, b, c, d] = quads;
        const Octet ab_xy = __builtin_shufflevector(a, b, 0, 8, 1, 9, 4, 12, 5, 13);
        const Octet cd_xy = __builtin_shufflevector(c, d, 0, 8, 1, 9, 4, 12, 5, 13);
        const Octet ab_zw = __builtin_shufflevector(a, b, 2, 10, 3, 11, 6, 14, 7, 15);
        const Octet cd_zw = __builtin_shufflevector(c, d, 2, 10, 3, 11, 6, 14, 7, 15);
        const auto out = [&](size_t i) { return reinterpret_cast<Octet*>(rows[i] + lane); };
        *out(0) = __builtin_shufflevector(ab_xy, cd_xy, 0, 1, 8, 9, 4, 5, 12, 13);
        *out(1) = __builtin_shufflevector(ab_xy, cd_xy, 2, 3, 10, 11, 6, 7, 14, 15);
        *out(2) = __builtin_shufflevector(ab_zw, cd_zw, 0, 1, 8, 9, 4, 5, 12, 13);
        *out(3) = __builtin_shufflevector(ab_zw, cd_zw, 2, 3, 10, 11, 6, 7, 14, 15);
    }
}

template <class Word>
void load_uniform(const LaneAddresses& addresses, size_t result, Word* row) {
    if (addresses.is_interleaved()) {
        NANCAST_ALL_LANES(lane) {
            row[lane] = value_in_words<Word>(result, [&](size_t word) {
                return reinterpret_cast<const uint32_t*>(addresses.word(word)) + lane;
            });
        }
    } else {
        const Word value =
            value_in_words<Word>(result, [&](size_t word) { return addresses.word(word); });
        NANCAST_ALL_LANES(lane) row[lane] = value;
    }
}

template <class Word, size_t count>
void load_scattered(const LaneAddresses& addresses, uint32_t lanes,
                    const std::array<Word*, count>& rows) {
    if constexpr (sizeof(Word) == 4 && count == 4) {
        if (!addresses.is_interleaved()) return load_quads(addresses, rows);
    }
    for_lanes(lanes, [&](uint32_t lane) {
        NANCAST_UNROLLED for (size_t i = 0; i < count; ++i) {
            rows[i][lane] =
                value_in_words<Word>(i, [&](size_t word) { return addresses.word(word, lane); });
        }
    });
}

template <class Word, uint32_t count>
NANCAST_VECTOR_CODE const Operation* load_words(Warp& warp, const Operation& operation) {
    const LaneAddresses addresses(warp, operation, false);
    if (!addresses.is_sound(count * sizeof(Word))) return load_by_lane(warp, operation);
    std::array<Word*, count> rows;
    NANCAST_UNROLLED for (size_t i = 0; i < count; ++i) rows[i] =
        warp.row<Word>(operation.results[i]);
    if (addresses.is_uniform()) {
        NANCAST_UNROLLED for (size_t i = 0; i < count; ++i) load_uniform(addresses, i, rows[i]);
    } else {
        load_scattered(addresses, warp.active(), rows);
    }
    return warp.proceed(operation);
}

template <class Word, uint32_t count>
NANCAST_VECTOR_CODE const Operation* store_words(Warp& warp, const Operation& operation) {
    constexpr size_t halves = sizeof(Word) / 4;
    const LaneAddresses addresses(warp, operation, true);
    if (!addresses.is_sound(count * sizeof(Word))) return store_by_lane(warp, operation);
    std::array<const Word*, count> rows;
    for (size_t i = 0; i < count; ++i) rows[i] = warp.row<Word>(operation.sources[i + 1]);
    const auto part = [&](size_t i, uint32_t lane) {
        return static_cast<uint32_t>(rows[i / halves][lane] >> (i % halves * 32));
    };
    if (addresses.is_uniform() && addresses.is_interleaved()) {
        for (size_t i = 0; i < count * halves; ++i) {
            blend(reinterpret_cast<uint32_t*>(addresses.word(i)), warp.active(),
                  [&](uint32_t lane) { return part(i, lane); });
        }
        return warp.proceed(operation);
    }
    for_lanes(warp.active(), [&](uint32_t lane) {
        for (size_t i = 0; i < count * halves; ++i) {
            const uint32_t word = part(i, lane);
            std::memcpy(addresses.is_uniform() ? addresses.word(i) : addresses.word(i, lane), &word,
                        4);
        }
    });
    return warp.proceed(operation);
}

template <class Word>
Handler word_handler(bool stores, size_t count) {
    if (count == 1) return stores ? store_words<Word, 1> : load_words<Word, 1>;
    if (count == 2) return stores ? store_words<Word, 2> : load_words<Word, 2>;
    if (count == 4) return stores ? store_words<Word, 4> : load_words<Word, 4>;
    return nullptr;
}

}  // namespace

Handler vector_memory_handler(Operation& operation) {
    const bool stores = operation.instruction->op == Op::st;
    const std::span<const Slot> values =
        stores ? std::span(operation.sources).subspan(1, operation.source_count - 1U)
               : std::span(operation.results).first(operation.result_count);
    const auto all_have = [&](uint32_t bits) {
        return values.size() * bits / 8 == operation.access_size &&
               std::ranges::all_of(values, [&](Slot slot) { return slot.bits == bits; });
    };
    if (!has_vector_unit() || operation.sources[0].negated) return nullptr;
    if (all_have(32)) return masked(operation, word_handler<uint32_t>(stores, values.size()));
    return all_have(64) ? masked(operation, word_handler<uint64_t>(stores, values.size()))
                        : nullptr;
}

}  // namespace nancast::ptx
