#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace nancast::ptx {

// clang-format off
enum class Type : uint8_t {
    none, pred, b8, b16, b32, b64, b128, u8, u16, u32, u64, s8, s16, s32, s64,
    f16, bf16, f16x2, bf16x2, f32, f64
};

enum class Space : uint8_t { generic, global, local, shared, constant, param };

/// PTX's names; a trailing underscore avoids a keyword. `label` and `pragma` do nothing, and
/// `pragma` stands for every directive that is only kept. Code compares these by their order.
enum class Op : uint8_t {
    unknown, label, pragma,
    add, sub, mul, mad, fma, div, rem, abs, neg, min, max, copysign,
    rcp, sqrt, rsqrt, sin, cos, lg2, ex2, tanh,
    addc, subc, madc, mul24, mad24, sad, dp2a, dp4a,
    popc, clz, bfind, fns, brev, bfe, bfi, bmsk, szext, prmt,
    and_, or_, xor_, not_, cnot, lop3, shl, shr, shf,
    set, setp, selp, slct, testp, mov, cvt, cvta, isspacep,
    ld, ldu, st, atom, red, tex, tld4, txq, suld, sust, suq, prefetch, membar, fence, nanosleep,
    bra, brx, call, ret, exit, trap, bar, barrier, shfl, vote, match, redux, activemask
};

/// A mode that rounds to a whole number, such as `rni`, is the same mode with `Flag::integral`.
enum class Rounding : uint8_t { none, nearest, zero, down, up };

/// PTX's unsigned comparisons `lo`, `ls`, `hi` and `hs` are read as `lt`, `le`, `gt` and `ge`.
enum class Compare : uint8_t { none, eq, ne, lt, le, gt, ge, equ, neu, ltu, leu, gtu, geu, num, nan };

enum class Flag : uint8_t {
    ftz, sat, approx, full, lo, hi, wide, cc, uni, to, nan, shiftamt, l, r, wrap, clamp,
    sync, warp, red, up, down, bfly, idx, all, any, ballot,
    finite, infinite, number, notanumber, normal, subnormal,
    add, min, max, inc, dec, cas, exch, and_, or_, xor_, popc, volatile_, relu, satfinite,
    arrive, cache_hint,
    ordered,   ///< Is .relaxed, .acquire or .release.
    integral,  ///< Rounds to a whole number.
    unknown    ///< Has a modifier that nothing here understands.
};
// clang-format on

/// An instruction's name and modifiers. `text` is what gets printed and the rest is read from it,
/// so change an opcode by making a new one. Arithmetic with a modifier or a type that isn't listed
/// above is `Op::unknown` and has no type, so that no pass takes `cvt.rna.tf32.f32` for a float's.
struct Opcode {
    Opcode() = default;
    explicit Opcode(std::string_view mnemonic);

    bool has(Flag flag) const { return ((flags >> static_cast<int>(flag)) & 1) != 0; }

    /// Keeps the text, and forgets what was read from it.
    void make_unknown();

    std::string text;  ///< "fma.rn.ftz.f32"
    uint64_t flags = 0;
    Op op = Op::unknown;
    Type type = Type::none;         ///< The first type named. For setp, that of the sources.
    Type source_type = Type::none;  ///< The last type named: differs for cvt, set and slct.
    Space space = Space::generic;
    Rounding rounding = Rounding::none;
    Compare compare = Compare::none;
    uint8_t elements = 1;  ///< Of a vector: 2, 4 or 8.
};

/// Whether it names a texture or a surface. Its modifiers, types and vectors aside, stay in `text`.
constexpr bool uses_texture(Op op) {
    return op >= Op::tex && op <= Op::suq;
}

/// In bytes; 1 for a predicate.
constexpr uint32_t size_of(Type type) {
    constexpr uint8_t sizes[] = {0, 1, 1, 2, 4, 8, 16, 1, 2, 4, 8, 1, 2, 4, 8, 2, 2, 4, 4, 4, 8};
    return sizes[static_cast<int>(type)];
}

constexpr bool is_float(Type type) {
    return type >= Type::f16;
}

/// Two 16-bit floats in one word.
constexpr bool is_packed(Type type) {
    return type == Type::f16x2 || type == Type::bf16x2;
}
/// A half or a bfloat16, or a pair of either.
constexpr bool is_narrow_float(Type type) {
    return type >= Type::f16 && type <= Type::bf16x2;
}
/// The type of each of a packed pair. Any other type is its own.
constexpr Type element_of(Type type) {
    return type == Type::f16x2 ? Type::f16 : type == Type::bf16x2 ? Type::bf16 : type;
}
constexpr bool is_signed(Type type) {
    return type >= Type::s8 && type <= Type::s64;
}

/// Names have no leading dot. An unknown one gives `Type::none` or `Space::generic`.
Type type_named(std::string_view name);
Space space_named(std::string_view name);
std::string_view name_of(Type type);
std::string_view name_of(Space space);

}  // namespace nancast::ptx
