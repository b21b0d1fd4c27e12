// The results of `evaluate` for the commonest operations, from the processor's vector instructions.
#include <algorithm>
#include <cfloat>
#include <tuple>

#include "ptx/emulator/handlers.h"
#include "ptx/emulator/vectors.h"

namespace nancast::ptx {
namespace {

/// Whether the operation has one result and these sources, in rows of words of these sizes.
bool has_sizes(const Operation& operation, size_t result, std::initializer_list<size_t> sources) {
    const uint32_t narrow_bits = size_of(operation.instruction->type) == 2 ? 16 : 32;
    const auto fits = [&](Slot slot, size_t size) {
        return !slot.negated &&
               (size == 8 ? slot.is_wide() : slot.bits == narrow_bits || slot.bits == 1);
    };
    return operation.result_count == 1 && fits(operation.results[0], result) &&
           std::ranges::equal(std::span(operation.sources).first(operation.source_count), sources,
                              fits);
}

/// Makes a handler of a lambda from source values to the result.
template <class Lambda, class Signature = decltype(&Lambda::operator())>
struct Lanewise;

template <class Lambda, class Result, class... Inputs>
struct Lanewise<Lambda, Result (Lambda::*)(Inputs...) const> {
    template <size_t... i>
    NANCAST_VECTOR_CODE static const Operation* run(Warp& warp, const Operation& operation) {
        BitsOf<Result>* results = warp.row<BitsOf<Result>>(operation.results[0]);
        const std::tuple rows{warp.row<BitsOf<Inputs>>(operation.sources[i])...};
        NANCAST_ALL_LANES(lane) {
            results[lane] = bits_of(Lambda()(std::bit_cast<Inputs>(std::get<i>(rows)[lane])...));
        }
        return warp.proceed(operation);
    }

    template <size_t... i>
    static constexpr Handler handler(std::index_sequence<i...>) {
        return run<i...>;
    }

    static Handler handler(const Operation& operation) {
        return has_sizes(operation, sizeof(Result), {sizeof(Inputs)...})
                   ? handler(std::index_sequence_for<Inputs...>())
                   : nullptr;
    }
};

/// Null unless the operation's registers have the sizes of the lambda's types.
template <class Lambda>
Handler lanewise(const Operation& operation, Lambda) {
    return Lanewise<Lambda>::handler(operation);
}

template <bool ftz, class T>
T input(T x) {
    if constexpr (ftz) return flushed(x);
    return x;
}

template <bool ftz, class T>
T output(T x) {
    if constexpr (sizeof(T) == 4) return canonical(input<ftz>(x));
    return x;
}

/// A mul or an fma with .ftz. Only the least normal float may be a result that `underflows`, and
/// that is rare enough to leave to `evaluate`.
template <bool adds>
NANCAST_VECTOR_CODE const Operation* run_flushed_product(Warp& warp, const Operation& operation) {
    const uint32_t* a = warp.row<uint32_t>(operation.sources[0]);
    const uint32_t* b = warp.row<uint32_t>(operation.sources[1]);
    const uint32_t* c = warp.row<uint32_t>(operation.sources[2]);
    const auto in = [](uint32_t bits) { return flushed(std::bit_cast<float>(bits)); };
    std::array<float, warp_size> products;
    uint32_t may_underflow = 0;
    NANCAST_ALL_LANES(lane) {
        products[lane] =
            adds ? std::fma(in(a[lane]), in(b[lane]), in(c[lane])) : in(a[lane]) * in(b[lane]);
        may_underflow |= 0U - (std::abs(products[lane]) == FLT_MIN);
    }
    if (may_underflow != 0) return evaluate_by_lane(warp, operation);
    uint32_t* results = warp.row<uint32_t>(operation.results[0]);
    NANCAST_ALL_LANES(lane) results[lane] = bits_of(output<true>(products[lane]));
    return warp.proceed(operation);
}

/// All ones for a NaN, else 0. Compilers vectorise arithmetic on this better than they do a choice.
uint32_t nan_mask(float x) {
    return 0U - std::isnan(x);
}

// `smaller` and `larger` for floats, in fewer instructions. The bits of floats are in falling
// unsigned order if any is negative, and else in rising signed order. A NaN is first given bits
// that lose to every number's.

float smaller_by_bits(float a, float b) {
    const auto key = [](float x) { return (bits_of(x) | nan_mask(x)) ^ nan_mask(x) << 31; };
    const auto if_negative = from_bits<int32_t>(std::max(key(a), key(b)));
    const auto if_positive = std::min(from_bits<int32_t>(key(a)), from_bits<int32_t>(key(b)));
    return std::bit_cast<float>(if_negative < 0 ? if_negative : if_positive);
}

float larger_by_bits(float a, float b) {
    const auto key = [](float x) { return bits_of(x) | nan_mask(x); };
    const auto if_negative = from_bits<int32_t>(std::min(key(a), key(b)));
    const auto if_positive = std::max(from_bits<int32_t>(key(a)), from_bits<int32_t>(key(b)));
    return canonical(std::bit_cast<float>(if_positive < 0 ? if_negative : if_positive));
}

template <class T>
T lesser(T a, T b) {
    if constexpr (sizeof(T) == 4) return smaller_by_bits(a, b);
    return smaller(a, b);
}

template <class T>
T greater(T a, T b) {
    if constexpr (sizeof(T) == 4) return larger_by_bits(a, b);
    return larger(a, b);
}

template <class T, bool ftz, int compare = 1>
Handler vector_comparison(const Operation& operation) {
    constexpr Compare last = std::is_integral_v<T> ? Compare::ge : Compare::nan;
    if (operation.instruction->compare == Compare{compare}) {
        return lanewise(operation, [](T a, T b) -> uint32_t {
            return holds(Compare{compare}, input<ftz>(a), input<ftz>(b));
        });
    }
    if constexpr (Compare{compare} < last) return vector_comparison<T, ftz, compare + 1>(operation);
    return nullptr;
}

/// Saturates, and gives 0 for a NaN.
int32_t truncated(float x) {
    const auto within = static_cast<int32_t>(std::abs(x) < 0x1p31F ? x : 0);
    return within | (x >= 0x1p31F ? INT32_MAX : 0) | (x <= -0x1p31F ? INT32_MIN : 0);
}

/// A double holds the quotient of two 32-bit integers closely enough to truncate. Adding 1.5 * 2^52
/// then moves it to the low bits, whatever its sign.
template <class T>
uint32_t whole_quotient(T a, T b) {
    return static_cast<uint32_t>(bits_of(std::trunc(static_cast<double>(a) / b) + 0x1.8p52));
}

// clang-format off
template <class T, bool ftz>
Handler vector_float(const Operation& op) {
    constexpr auto in = input<ftz, T>;
    constexpr auto out = output<ftz, T>;
    if constexpr (ftz) {
        if (op.instruction->op == Op::mul) return has_sizes(op, 4, {4, 4}) ? run_flushed_product<false> : nullptr;
        if (op.instruction->op == Op::fma) return has_sizes(op, 4, {4, 4, 4}) ? run_flushed_product<true> : nullptr;
    } else {
        if (op.instruction->op == Op::mul) return lanewise(op, [](T a, T b) { return out(a * b); });
        if (op.instruction->op == Op::fma) return lanewise(op, [](T a, T b, T c) { return out(std::fma(a, b, c)); });
    }
    switch (op.instruction->op) {
        case Op::add: return lanewise(op, [](T a, T b) { return out(in(a) + in(b)); });
        case Op::sub: return lanewise(op, [](T a, T b) { return out(in(a) - in(b)); });
        case Op::div: return lanewise(op, [](T a, T b) { return out(in(a) / in(b)); });
        case Op::min: return lanewise(op, [](T a, T b) { return lesser(in(a), in(b)); });
        case Op::max: return lanewise(op, [](T a, T b) { return greater(in(a), in(b)); });
        case Op::rcp: return lanewise(op, [](T a) { return out(1 / in(a)); });
        case Op::sqrt: return lanewise(op, [](T a) { return out(std::sqrt(in(a))); });
        case Op::abs: return lanewise(op, [](T a) { return out(signed_like(std::abs(a), a)); });
        case Op::neg: return lanewise(op, [](T a) { return out(signed_like(-a, a)); });
        case Op::setp: return vector_comparison<T, ftz>(op);
        case Op::testp: return op.instruction->has(Flag::finite) ? lanewise(op, [](T a) -> uint32_t { return std::isfinite(a); }) : nullptr;
        default: return nullptr;
    }
}

/// What is the same for signed and unsigned numbers.
template <class T>
Handler vector_bits(const Operation& op) {
    constexpr uint32_t width = 8 * sizeof(T);
    const bool is_low = op.instruction->has(Flag::lo);
    switch (op.instruction->op) {
        case Op::mov: return lanewise(op, [](T a) { return a; });
        case Op::selp: return lanewise(op, [](T a, T b, uint32_t p) -> T { return b ^ ((a ^ b) & (T{0} - p)); });
        case Op::add: return lanewise(op, [](T a, T b) { return a + b; });
        case Op::sub: return lanewise(op, [](T a, T b) { return a - b; });
        case Op::neg: return lanewise(op, [](T a) { return 0 - a; });
        case Op::mul: return is_low ? lanewise(op, [](T a, T b) { return a * b; }) : nullptr;
        case Op::mad: return is_low ? lanewise(op, [](T a, T b, T c) { return a * b + c; }) : nullptr;
        case Op::and_: return lanewise(op, [](T a, T b) { return a & b; });
        case Op::or_: return lanewise(op, [](T a, T b) { return a | b; });
        case Op::xor_: return lanewise(op, [](T a, T b) { return a ^ b; });
        case Op::not_: return lanewise(op, [](T a) { return ~a; });
        case Op::shl: return lanewise(op, [](T a, uint32_t n) { return (a << n % width) & (T{0} - (n < width)); });
        default: return nullptr;
    }
}

template <class T>
Handler vector_integer(const Operation& op) {
    using Wide = std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>;
    constexpr uint32_t last = 8 * sizeof(T) - 1;
    const Op kind = op.instruction->op;
    if constexpr (sizeof(T) == 4) {
        const bool is_wide = op.instruction->has(Flag::wide);
        if (is_wide && kind == Op::mul) return lanewise(op, [](T a, T b) { return Wide{a} * b; });
        if (is_wide) return lanewise(op, [](T a, T b, uint64_t c) { return bits_of(Wide{a} * b) + c; });
        if (kind == Op::div) return lanewise(op, [](T a, T b) { return whole_quotient(a, b) | (0U - (b == 0)); });
        if (kind == Op::rem) return lanewise(op, [](T a, T b) { return (bits_of(a) - whole_quotient(a, b) * bits_of(b)) | (0U - (b == 0)); });
    }
    switch (kind) {
        case Op::min: return lanewise(op, [](T a, T b) { return a < b ? a : b; });
        case Op::max: return lanewise(op, [](T a, T b) { return a > b ? a : b; });
        case Op::shr: return lanewise(op, [](T a, uint32_t n) -> T { return a >> (n > last ? last : n) >> (n > last); });
        case Op::setp: return vector_comparison<T, false>(op);
        default: return vector_bits<BitsOf<T>>(op);
    }
}

Handler vector_conversion(const Operation& op) {
    const Type to = op.instruction->type;
    const Type from = op.instruction->source_type;
    if (to == Type::f64 && from == Type::f32) return lanewise(op, [](float a) -> double { return a; });
    if (to == Type::f32 && from == Type::f64) return lanewise(op, [](double a) { return static_cast<float>(a); });
    if (to == Type::f32 && from == Type::s32) return lanewise(op, [](int32_t a) { return static_cast<float>(a); });
    if (to == Type::f32 && from == Type::u32) return lanewise(op, [](uint32_t a) { return static_cast<float>(a); });
    if (is_float(to) || is_float(from)) return nullptr;
    if (size_of(to) == 4 && size_of(from) == 8) return lanewise(op, [](uint64_t a) { return static_cast<uint32_t>(a); });
    if (size_of(to) == 8 && from == Type::s32) return lanewise(op, [](int32_t a) -> int64_t { return a; });
    if (size_of(to) == 8 && from == Type::u32) return lanewise(op, [](uint32_t a) -> uint64_t { return a; });
    return nullptr;
}

/// The conversions that keep a float between 0 and 1, or round it to a whole number.
Handler vector_float_conversion(const Operation& op) {
    const Instruction& cvt = *op.instruction;
    const auto is_just = [&](Flag flag) { return cvt.flags == 1ULL << static_cast<int>(flag); };
    if (cvt.type == Type::f32 && is_just(Flag::sat)) return lanewise(op, [](float a) { return saturated(a); });
    if (!is_just(Flag::integral)) return nullptr;
    if (cvt.type == Type::s32 && cvt.rounding == Rounding::zero) return lanewise(op, [](float a) { return truncated(a); });
    if (cvt.type != Type::f32) return nullptr;
    switch (cvt.rounding) {
        case Rounding::zero: return lanewise(op, [](float a) { return canonical(std::trunc(a)); });
        case Rounding::down: return lanewise(op, [](float a) { return canonical(std::floor(a)); });
        case Rounding::up: return lanewise(op, [](float a) { return canonical(std::ceil(a)); });
        default: return lanewise(op, [](float a) { return canonical(std::nearbyint(a)); });
    }
}
// clang-format on

/// A 16-bit register is zero-extended in its row, and these operations leave it so.
Handler vector_short(const Operation& operation) {
    const Instruction& instruction = *operation.instruction;
    const Op op = instruction.op;
    if (op == Op::setp) {
        const bool minds_sign = is_signed(instruction.type) && instruction.compare > Compare::ne;
        return minds_sign || is_float(instruction.type)
                   ? nullptr
                   : vector_comparison<uint32_t, false>(operation);
    }
    const bool keeps_width =
        op == Op::mov || op == Op::selp || op == Op::and_ || op == Op::or_ || op == Op::xor_;
    return keeps_width ? vector_bits<uint32_t>(operation) : nullptr;
}

NANCAST_VECTOR_CODE const Operation* vector_cvta(Warp& warp, const Operation& operation) {
    uint64_t* results = warp.row<uint64_t>(operation.results[0]);
    const uint64_t* addresses = warp.row<uint64_t>(operation.sources[0]);
    const uint64_t shift = window_shift(*operation.instruction);
    NANCAST_ALL_LANES(lane) results[lane] = addresses[lane] + shift;
    return warp.proceed(operation);
}

Handler unmasked_handler(const Operation& operation) {
    const Instruction& instruction = *operation.instruction;
    const Op op = instruction.op;
    const Type type = instruction.type;
    if (!has_vector_unit()) return nullptr;
    if (op == Op::cvt && instruction.source_type == Type::f32 && size_of(type) == 4)
        return vector_float_conversion(operation);
    for (const Flag flag :
         {Flag::sat, Flag::approx, Flag::full, Flag::hi, Flag::nan, Flag::integral}) {
        if (instruction.has(flag)) return nullptr;
    }
    const bool ftz = instruction.has(Flag::ftz);
    if (op == Op::cvta)
        return operation.results[0].is_wide() && operation.sources[0].is_wide() ? vector_cvta
                                                                                : nullptr;
    if (op == Op::cvt)
        return ftz || instruction.rounding > Rounding::nearest ? nullptr
                                                               : vector_conversion(operation);
    if (type == Type::pred) {
        if (op == Op::not_) return lanewise(operation, [](uint32_t a) { return a ^ 1; });
        return vector_bits<uint32_t>(operation);
    }
    if (size_of(type) < 4) return size_of(type) == 2 ? vector_short(operation) : nullptr;
    const bool is_wide = size_of(type) == 8;
    if (op == Op::mov || op == Op::selp)
        return is_wide ? vector_bits<uint64_t>(operation) : vector_bits<uint32_t>(operation);
    if (type == Type::f32)
        return ftz ? vector_float<float, true>(operation) : vector_float<float, false>(operation);
    if (is_float(type)) return is_wide ? vector_float<double, false>(operation) : nullptr;
    if (is_signed(type))
        return is_wide ? vector_integer<int64_t>(operation) : vector_integer<int32_t>(operation);
    return is_wide ? vector_integer<uint64_t>(operation) : vector_integer<uint32_t>(operation);
}

/// Changing the rounding mode is slow, so it is done once for the warp.
const Operation* run_rounded(Warp& warp, const Operation& operation) {
    return rounded(operation.instruction->rounding,
                   [&] { return warp.run_only(operation.plain, operation); });
}

}  // namespace

Handler vector_arithmetic_handler(Operation& operation) {
    const Instruction& instruction = *operation.instruction;
    operation.plain = masked(operation, unmasked_handler(operation));
    const bool is_directed = instruction.rounding > Rounding::nearest && instruction.op != Op::cvt;
    return operation.plain && is_directed ? run_rounded : operation.plain;
}

}  // namespace nancast::ptx
