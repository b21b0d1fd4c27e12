#include "instruction_cases.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <random>

#include "base/text.h"
#include "ptx/semantics/numbers.h"

namespace nancast::test {
namespace {

using ptx::Op;
using ptx::Type;

constexpr const char* instruction_patterns[] = {
    "{add,sub,mul,fma,div,rcp,sqrt}.{rn,rz,rm,rp}.{f32,ftz.f32,f64}",
    "{add,mul,fma}.rn.{sat,ftz.sat}.f32",
    "{abs,neg,min,max}.{f32,ftz.f32,f64,f16,f16x2}",
    "{min,max}.NaN.f32",
    "{add,sub,mul,fma}.rn.{f16,f16x2,sat.f16}",
    "copysign.{f32,f64}",
    "testp.{finite,infinite,number,notanumber,normal,subnormal}.{f32,f64}",
    "{rcp,sqrt,rsqrt,sin,cos,lg2,ex2,div}.approx.{f32,ftz.f32}",
    "div.full.{f32,ftz.f32}",
    "{rcp,rsqrt}.approx.ftz.f64",
    "rsqrt.approx.f64",
    "setp.{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}.{f32,ftz.f32,f64,f16}",
    "setp.{eq,ne,lt,le,gt,ge}.{s16,u16,s32,u32,s64,u64}",
    "setp.lt.{and,or,xor}.f32",
    "set.gt.{u32,f32}.{f32,s32}",
    "selp.{b16,f32,f64}",
    "slct.b32.{s32,f32}",
    "{add,sub,div,rem,min,max,shr,mul.lo,mul.hi,mad.lo,mad.hi,sad}.{s16,u16,s32,u32,s64,u64}",
    "{mul,mad}.wide.{s16,u16,s32,u32}",
    "{mul24,mad24}.{lo,hi}.{s32,u32}",
    "{add,sub}.sat.s32",
    "{abs,neg}.{s16,s32,s64}",
    "{and,or,xor,not,cnot,shl}.{b16,b32,b64}",
    "{and,or,xor,not}.pred",
    "{popc,clz,brev,bfi}.{b32,b64}",
    "{bfind,bfind.shiftamt,bfe}.{s32,u32,s64,u64}",
    "shf.{l,r}.{wrap,clamp}.b32",
    "prmt.b32",
    "{dp4a,dp2a.lo,dp2a.hi}.{s32,u32}.{s32,u32}",
    "bmsk.{wrap,clamp}.b32",
    "szext.{wrap,clamp}.{s32,u32}",
    "cvt.{s16,u16,s32,u32,s64,u64}.{s8,u8,s16,u16,s32,u32,s64,u64}",
    "cvt.sat.{s8,u8,s16,u16}.{s32,u32,s64}",
    "cvt.{rni,rzi,rmi,rpi}.{s8,u8,s16,u16,s32,u32,s64,u64}.{f16,f32,f64}",
    "cvt.{rni,rzi,rmi,rpi}.{f32.f32,ftz.f32.f32,f64.f64,f16.f16,ftz.s32.f32}",
    "cvt.{rn,rz,rm,rp}.{f16,f32,f64}.{s16,s32,u32,s64,u64}",
    "cvt.{rn,rz,rm,rp}.{f32.f64,ftz.f32.f64,f16.f32,f16.f64}",
    "cvt.{f64.f32,ftz.f64.f32,f32.f16,f64.f16,sat.f32.f32,ftz.f32.f32,sat.f64.f64,rn.f16x2.f32}",
    "{add,sub,mul,fma}.rn.{ftz.f16,ftz.f16x2,sat.f16x2,ftz.sat.f16}",
    "fma.rn.{relu.f16,relu.f16x2,ftz.relu.f16,bf16,bf16x2,relu.bf16,relu.bf16x2}",
    "{abs,neg,min,max}.{ftz.f16,bf16,bf16x2}",
    "{min,max}.NaN.{f16,f16x2,bf16,bf16x2}",
    "ex2.approx.{f16,f16x2}",
    "tanh.approx.{f16,f16x2}",
    "setp.{eq,ltu}.{ftz.f16,f16x2,and.f16x2}",
    "set.{eq,ltu,nan}.{f16.f16,u16.f16,s32.f16,f16.f32,f16x2.f16x2,u32.f16x2,xor.ftz.s32.f16x2}",
    "cvt.{rn,rz}.{relu,satfinite,relu.satfinite}.{f16,f16x2,bf16,bf16x2}.f32",
    "cvt.{rn.bf16.f32,rz.bf16.f32,rn.bf16x2.f32,rz.bf16x2.f32,rz.f16x2.f32,f32.bf16}",
    "cvt.{rn.ftz.f16.f32,rp.ftz.f16.f32,rn.sat.f16.f32,ftz.f32.f16,sat.f32.f16}",
};

constexpr const char* hopper_patterns[] = {
    "{add,sub,mul}.rn.{bf16,bf16x2}",
    "{ex2.approx.ftz,tanh.approx}.{bf16,bf16x2}",
    "setp.{eq,ne,lt,le,gt,ge,equ,neu,ltu,leu,gtu,geu,num,nan}.bf16",
    "setp.{eq,ltu}.bf16x2",
    "set.{eq,ltu,nan}.{bf16.bf16,u16.bf16,bf16.f32,bf16x2.bf16x2,u32.bf16x2}",
    "cvt.{rni,rzi,rmi,rpi}.{s16,u16,s32,u32,s64,u64,bf16}.bf16",
    "cvt.{rn,rz,rm,rp}.bf16.{s16,u16,s32,u32,s64,u64,f64,f16}",
    "cvt.{rm.bf16.f32,rp.bf16.f32,rp.ftz.bf16.f32,ftz.f32.bf16,f64.bf16,rn.f16.bf16}",
};

std::vector<uint64_t> awkward_values(Pool pool) {
    // clang-format off
    if (pool == floats) return {0, 1, 0x7FFFFF, 0x800000, 0x800001, 0x3F000000, 0x3F7FFFFF, 0x3F800000, 0x3FC00000,
        0x40200000, 0x477FF000, 0x4F000000, 0x7F7FFFFF, 0x7F800000, 0x7FC12345, 0x7F854321};
    if (pool == doubles) return {0, 1, 0xFFFFFFFFFFFFF, 0x10000000000000, 0x380FFFFFFFFFFFFF, 0x3FE0000000000000,
        0x3FEFFFFFFFFFFFFF, 0x3FF0000000000000, 0x4004000000000000, 0x41DFFFFFFFE00000, 0x43E0000000000000,
        0x47EFFFFFF0000000, 0x7FEFFFFFFFFFFFFF, 0x7FF0000000000000, 0x7FF8123456789ABC, 0x7FF4CBA987654321};
    if (pool == halves) return {0, 1, 0x3FF, 0x400, 0x401, 0x3800, 0x3BFF, 0x3C00, 0x3C01, 0x3E00, 0x4100, 0x5BFF,
        0x7BFF, 0x7C00, 0x7E12, 0x7D21};
    if (pool == bfloats) return {0, 1, 0x7F, 0x80, 0x81, 0x3F00, 0x3F7F, 0x3F80, 0x3F81, 0x3FC0, 0x4020, 0x5F00,
        0x7F7F, 0x7F80, 0x7FD2, 0x7FA1};
    return {0, 1, 2, 7, 0x7F, 0x80, 0x7FFF, 0x8000, 0xFFFFFF, 0x1000001, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF,
        0x20000000000001, 0x7FFFFFFFFFFFFFFF, 0x8000000000000000};
    // clang-format on
}

uint64_t negative(Pool pool, uint64_t bits) {
    if (pool == integers) return 0 - bits;
    return bits | 1ULL << (pool == doubles ? 63 : pool == floats ? 31 : 15);
}

/// Half the floating-point ones are of a moderate size.
uint64_t random_value(Pool pool, std::mt19937_64& random) {
    const uint64_t bits = random();
    if (pool == counts) return bits % 70;
    if (pool == integers) return bits >> (random() % 64);
    if (pool == halves || random() % 2 == 0) return bits;
    const double moderate = std::ldexp(static_cast<double>(ptx::from_bits<int64_t>(bits)),
                                       -58 - static_cast<int>(random() % 12));
    // The second of a pair of bfloats stays random.
    if (pool == bfloats) return bits << 16 | ptx::bits_of(static_cast<float>(moderate)) >> 16;
    return pool == floats ? ptx::bits_of(static_cast<float>(moderate)) : ptx::bits_of(moderate);
}

Type doubled(Type type) {
    return static_cast<Type>(static_cast<int>(type) + 1);
}

Type result_type(const ptx::Opcode& opcode) {
    const Op op = opcode.op;
    if (op == Op::setp || op == Op::testp) return Type::pred;
    if (op == Op::popc || op == Op::clz || op == Op::bfind) return Type::u32;
    return opcode.has(ptx::Flag::wide) ? doubled(opcode.type) : opcode.type;
}

std::pair<Type, Pool> source_kind(const ptx::Opcode& opcode, uint32_t i) {
    const Op op = opcode.op;
    if ((i >= 1 && (op == Op::shl || op == Op::shr || op == Op::bfe || op == Op::szext)) ||
        op == Op::bmsk || (i >= 2 && (op == Op::bfi || op == Op::shf))) {
        return {Type::u32, counts};
    }
    Type type = op == Op::slct && i < 2 ? opcode.type : opcode.source_type;
    if (i == 2 && opcode.has(ptx::Flag::wide)) type = doubled(type);
    if (i == 2 && (op == Op::selp || op == Op::set || op == Op::setp)) type = Type::pred;
    if (!is_float(type)) return {type, integers};
    if (element_of(type) == Type::bf16) return {type, bfloats};
    return {type, type == Type::f32 ? floats : type == Type::f64 ? doubles : halves};
}

uint32_t register_bits(Type type) {
    return std::max(16U, 8 * size_of(type));
}

std::string probe_of(const ptx::Opcode& opcode, size_t row) {
    std::string text = "{\n";
    std::string operands;
    for (uint32_t i = 0; i < source_count(opcode); ++i) {
        const auto [type, pool] = source_kind(opcode, i);
        // Volatile, so that ptxas keeps each probe apart from the others.
        text += fmt::format(".reg .b{0} x{1}; ld.volatile.global.b{0} x{1}, [in+{2}];\n",
                            register_bits(type), i, 8 * operand_row(pool, i));
        if (type == Type::pred)
            text += fmt::format(".reg .pred p{0}; setp.lt.s16 p{0}, x{0}, 0;\n", i);
        operands += fmt::format(", {}{}", type == Type::pred ? 'p' : 'x', i);
    }
    const Type type = result_type(opcode);
    text += fmt::format(".reg .b{} y;\n", register_bits(type));
    if (type != Type::pred) {
        text += fmt::format("{} y{};\n", opcode.text, operands);
    } else if (is_packed(opcode.type)) {
        text += fmt::format(".reg .pred q, r; {} q|r{}; selp.b16 y, 1, 0, q; @r add.u16 y, y, 2;\n",
                            opcode.text, operands);
    } else {
        text += fmt::format(".reg .pred q; {} q{}; selp.b16 y, 1, 0, q;\n", opcode.text, operands);
    }
    return text + fmt::format("st.volatile.global.b{} [out+{}], y;\n}}\n", register_bits(type),
                              8 * row * operand_sets);
}

}  // namespace

std::vector<std::string> expand(std::span<const char* const> patterns) {
    std::vector<std::string> all;
    for (const std::string_view pattern : patterns) {
        const size_t open = pattern.find('{'), close = pattern.find('}');
        if (open == pattern.npos) {
            all.emplace_back(pattern);
            continue;
        }
        for (const auto choice : split(pattern.substr(open + 1, close - open - 1), ',')) {
            const std::string chosen =
                fmt::format("{}{}{}", pattern.substr(0, open), choice, pattern.substr(close + 1));
            std::ranges::move(expand(std::array{chosen.c_str()}), std::back_inserter(all));
        }
    }
    return all;
}

std::vector<std::string> probed_instructions(const std::string& arch) {
    return arch == "sm_90" ? expand(hopper_patterns) : expand(instruction_patterns);
}

std::string probe_ptx(const std::string& arch) {
    std::string text = ".version 8.1\n.target " + arch + R"(
.address_size 64
.visible .entry probe(.param .u64 operands, .param .u64 results) {
.reg .u32 block, size, thread;
.reg .u64 in, out;
mov.u32 block, %ctaid.x; mov.u32 size, %ntid.x; mov.u32 thread, %tid.x;
mad.lo.u32 thread, block, size, thread;
ld.param.u64 in, [operands]; mad.wide.u32 in, thread, 8, in;
ld.param.u64 out, [results]; mad.wide.u32 out, thread, 8, out;
)";
    size_t row = 0;
    for (const std::string& instruction : probed_instructions(arch))
        text += probe_of(ptx::Opcode(instruction), row++);
    return text + "ret;\n}\n";
}

std::vector<uint64_t> probe_operands() {
    std::mt19937_64 random(1);
    std::vector<uint64_t> operands;
    for (uint32_t row = 0; row < pool_count * most_operands; ++row) {
        const auto pool = static_cast<Pool>(row / most_operands);
        const std::vector<uint64_t> awkward = awkward_values(pool);
        for (uint32_t thread = 0; thread < operand_sets; ++thread) {
            // The first half pairs every awkward value, of either sign, with every other.
            const uint32_t operand = row % most_operands;
            const uint64_t choice = operand < 2 ? thread >> (5 * operand) : random();
            const uint64_t value = awkward[choice % 16];
            const bool is_random = pool == counts || thread >= operand_sets / 2;
            operands.push_back(is_random            ? random_value(pool, random)
                               : (choice & 16) != 0 ? negative(pool, value)
                                                    : value);
        }
    }
    return operands;
}

std::string describe_operands(const std::string& instruction, uint32_t thread) {
    static const std::vector<uint64_t> operands = probe_operands();
    const ptx::Opcode opcode(instruction);
    std::string text;
    for (uint32_t i = 0; i < source_count(opcode); ++i) {
        const auto [type, pool] = source_kind(opcode, i);
        text += fmt::format(
            " {:x}", ptx::low_bits(operands[operand_row(pool, i) + thread], register_bits(type)));
    }
    return text;
}

}  // namespace nancast::test
