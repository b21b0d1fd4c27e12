#include <algorithm>

#include "ptx/semantics/numbers.h"

namespace nancast::ptx {
namespace {

__extension__ using Int128 = __int128;
__extension__ using UInt128 = unsigned __int128;

Int128 integer_value(uint64_t bits, Type type) {
    bits = extend(bits, type);
    return is_signed(type) ? Int128{from_bits<int64_t>(bits)} : Int128{bits};
}

/// The part of a * b that .lo, .hi or .wide selects.
uint64_t product_part(const Opcode& opcode, Int128 a, Int128 b) {
    const bool is_24_bit = opcode.op == Op::mul24 || opcode.op == Op::mad24;
    const auto factor = [&](Int128 x) {
        const bool negative = is_signed(opcode.type) && (x & 0x800000) != 0;
        return static_cast<UInt128>(is_24_bit ? (x & 0xFFFFFF) - (negative ? 0x1000000 : 0) : x);
    };
    const uint32_t high = is_24_bit ? 16 : 8 * size_of(opcode.type);
    return static_cast<uint64_t>(factor(a) * factor(b) >> (opcode.has(Flag::hi) ? high : 0));
}

/// The GPU subtracts by adding the complement, so after a subtraction a carry means no borrow.
Results sum_with_carry(const Opcode& opcode, uint64_t a, uint64_t b, uint64_t carry) {
    const uint32_t width = 8 * size_of(opcode.type) * (opcode.has(Flag::wide) ? 2 : 1);
    const UInt128 sum = UInt128{low_bits(a, width)} + low_bits(b, width) + carry;
    return {static_cast<uint64_t>(sum), static_cast<uint64_t>(sum >> std::min(width, 64U))};
}

uint64_t extract_field(Type type, uint64_t bits, uint32_t start, uint32_t length) {
    const uint32_t width = 8 * size_of(type);
    if (length == 0) return 0;
    start = std::min(start, width);
    const auto field = static_cast<uint64_t>(integer_value(bits, type) >> start);
    if (length >= width) return field;
    const bool negative = is_signed(type) && ((field >> (length - 1)) & 1) != 0;
    return negative ? field | ~low_bits(~0ULL, length) : low_bits(field, length);
}

uint64_t insert_field(uint64_t field, uint64_t bits, uint32_t start, uint32_t length) {
    if (start >= 64) return bits;
    const uint64_t mask = low_bits(~0ULL, length) << start;
    return (bits & ~mask) | (field << start & mask);
}

uint64_t permute_bytes(uint64_t bytes, uint64_t selectors) {
    uint64_t result = 0;
    for (uint32_t i = 0; i < 4; ++i, selectors >>= 4) {
        const uint64_t byte = (bytes >> (8 * (selectors & 7))) & 255;
        result |= ((selectors & 8) != 0 ? (byte >> 7) * 255 : byte) << (8 * i);
    }
    return result;
}

uint64_t look_up_logic(const Sources& s) {
    uint64_t result = 0;
    for (uint32_t row = 0; row < 8; ++row) {
        const auto term = [&](uint32_t i) { return (row & (4 >> i)) != 0 ? s[i] : ~s[i]; };
        if (((s[3] >> row) & 1) != 0) result |= term(0) & term(1) & term(2);
    }
    return result;
}

uint64_t dot_of_bytes(const Opcode& opcode, const Sources& s) {
    const auto byte = [](uint64_t bits, Type type) {
        return extend(bits, is_signed(type) ? Type::s8 : Type::u8);
    };
    uint64_t sum = s[2];
    for (uint32_t shift = 0; shift < 32; shift += 8) {
        sum += byte(s[0] >> shift, opcode.type) * byte(s[1] >> shift, opcode.source_type);
    }
    return sum;
}

/// Two 16-bit numbers times the low or the high two bytes.
uint64_t dot_of_halves(const Opcode& opcode, const Sources& s) {
    const uint64_t bytes = s[1] >> (opcode.has(Flag::hi) ? 16 : 0);
    uint64_t sum = s[2];
    for (uint32_t i = 0; i < 2; ++i) {
        sum += extend(s[0] >> 16 * i, is_signed(opcode.type) ? Type::s16 : Type::u16) *
               extend(bytes >> 8 * i, is_signed(opcode.source_type) ? Type::s8 : Type::u8);
    }
    return sum;
}

/// The position of the `count`th set bit from `start` on, downwards if `count` is negative.
uint64_t nth_set_bit(uint64_t bits, uint64_t start, int64_t count) {
    if (count == 0) return start < 32 && (bits >> start & 1) != 0 ? start : ~0U;
    const int64_t step = count < 0 ? -1 : 1;
    for (uint64_t position = start; position < 32; position += static_cast<uint64_t>(step)) {
        if ((bits >> position & 1) != 0 && (count -= step) == 0) return position;
    }
    return ~0U;
}

std::optional<uint64_t> bit_operation(const Opcode& opcode, const Sources& s) {
    const uint32_t width = 8 * size_of(opcode.type);
    const uint64_t a = low_bits(s[0], width);
    const Int128 value = integer_value(a, opcode.type);
    const auto shift = std::min(static_cast<uint32_t>(s[1]), width);
    const auto byte = [&](int i) { return static_cast<uint32_t>(s[i] & 255); };
    const uint64_t both = s[1] << 32 | a;
    const auto limited = [&](int i) {
        return static_cast<uint32_t>(opcode.has(Flag::clamp) ? std::min<uint64_t>(s[i], 32)
                                                             : s[i] & 31);
    };
    // clang-format off
    switch (opcode.op) {
        case Op::and_: return a & s[1];
        case Op::or_: return a | s[1];
        case Op::xor_: return a ^ s[1];
        case Op::not_: return opcode.type == Type::pred ? a ^ 1 : ~a;
        case Op::cnot: return a == 0;
        case Op::lop3: return look_up_logic(s);
        case Op::shl: return static_cast<uint64_t>(UInt128{a} << shift);
        case Op::shr: return static_cast<uint64_t>(value >> shift);
        case Op::popc: return std::popcount(a);
        case Op::clz: return width - std::bit_width(a);
        case Op::bfe: return extract_field(opcode.type, a, byte(1), byte(2));
        case Op::bfi: return insert_field(a, s[1], byte(2), byte(3));
        case Op::prmt: return permute_bytes(both, s[2]);
        case Op::dp2a: return dot_of_halves(opcode, s);
        case Op::dp4a: return dot_of_bytes(opcode, s);
        case Op::fns: return nth_set_bit(a, s[1], from_bits<int32_t>(s[2]));
        case Op::bmsk: return low_bits(~0ULL, limited(1)) << limited(0);
        case Op::szext: return extract_field(opcode.type, a, 0, limited(1));
        case Op::shf: return opcode.has(Flag::l) ? both << limited(2) >> 32 : both >> limited(2);
        // clang-format on
        case Op::bfind: {
            const uint64_t length =
                std::bit_width(static_cast<uint64_t>(value < 0 ? ~value : value));
            return length > 0 && opcode.has(Flag::shiftamt) ? width - length : length - 1;
        }
        case Op::brev: {
            uint64_t reversed = 0;
            for (uint32_t i = 0; i < width; ++i) reversed = reversed << 1 | ((a >> i) & 1);
            return reversed;
        }
        default:
            return std::nullopt;
    }
}

}  // namespace

std::optional<Results> evaluate_integer(const Opcode& opcode, const Sources& sources) {
    const Int128 a = integer_value(sources[0], opcode.type);
    const Int128 b = integer_value(sources[1], opcode.type);
    const auto just = [](Int128 value) { return Results{static_cast<uint64_t>(value)}; };
    if (opcode.has(Flag::sat)) {
        if (opcode.op != Op::add && opcode.op != Op::sub) return std::nullopt;
        return just(std::clamp<Int128>(opcode.op == Op::add ? a + b : a - b, INT32_MIN, INT32_MAX));
    }
    // clang-format off
    switch (opcode.op) {
        case Op::add: return sum_with_carry(opcode, sources[0], sources[1], 0);
        case Op::addc: return sum_with_carry(opcode, sources[0], sources[1], sources[2]);
        case Op::sub: return sum_with_carry(opcode, sources[0], ~sources[1], 1);
        case Op::subc: return sum_with_carry(opcode, sources[0], ~sources[1], sources[2]);
        case Op::mul:
        case Op::mul24: return just(product_part(opcode, a, b));
        case Op::mad:
        case Op::mad24: return sum_with_carry(opcode, product_part(opcode, a, b), sources[2], 0);
        case Op::madc: return sum_with_carry(opcode, product_part(opcode, a, b), sources[2], sources[3]);
        case Op::div: return just(b == 0 ? -1 : a / b);
        case Op::rem: return just(b == 0 ? -1 : a % b);
        case Op::abs: return just(a < 0 ? -a : a);
        case Op::neg: return just(-a);
        case Op::min: return just(std::min(a, b));
        case Op::max: return just(std::max(a, b));
        case Op::sad: return just((a < b ? b - a : a - b) + sources[2]);
        default: break;
    }
    // clang-format on
    const std::optional<uint64_t> bits = bit_operation(opcode, sources);
    return bits ? std::optional(Results{*bits}) : std::nullopt;
}

}  // namespace nancast::ptx
