#include "instruction_cases.h"

#include <fmt/core.h>

#include <random>

#include "base/text.h"
#include "ptx/semantics/numbers.h"

namespace nancast::test {
namespace {

using ptx::Op;
using ptx::Type;

/// Braces hold alternatives, as in a shell.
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
    "dp4a.{s32,u32}.{s32,u32}",
    "cvt.{s16,u16,s32,u32,s64,u64}.{s8,u8,s16,u16,s32,u32,s64,u64}",
    "cvt.sat.{s8,u8,s16,u16}.{s32,u32,s64}",
    "cvt.{rni,rzi,rmi,rpi}.{s8,u8,s16,u16,s32,u32,s64,u64}.{f16,f32,f64}",
    "cvt.{rni,rzi,rmi,rpi}.{f32.f32,ftz.f32.f32,f64.f64,f16.f16,ftz.s32.f32}",
    "cvt.{rn,rz,rm,rp}.{f16,f32,f64}.{s16,s32,u32,s64,u64}",
    "cvt.{rn,rz,rm,rp}.{f32.f64,ftz.f32.f64,f16.f32,f16.f64}",
    "cvt.{f64.f32,ftz.f64.f32,f32.f16,f64.f16,sat.f32.f32,ftz.f32.f32,sat.f64.f64,rn.f16x2.f32}",
};

void expand(const std::string& pattern, std::vector<std::string>& out) {
    const size_t open = pattern.find('{');
    if (open == std::string::npos) return out.push_back(pattern);
    const size_t close = pattern.find('}');
    for (const auto choice :
         split(std::string_view(pattern).substr(open + 1, close - open - 1), ',')) {
        expand(pattern.substr(0, open) + std::string(choice) + pattern.substr(close + 1), out);
    }
}

enum Pool : uint32_t { integers, counts, halves, floats, doubles, pool_count };
constexpr uint32_t most_operands = 4;

std::vector<uint64_t> awkward_values(Pool pool) {
    // clang-format off
    if (pool == floats) return {0, 1, 0x7FFFFF, 0x800000, 0x800001, 0x3F000000, 0x3F7FFFFF, 0x3F800000, 0x3FC00000,
        0x40200000, 0x477FF000, 0x4F000000, 0x7F7FFFFF, 0x7F800000, 0x7FC12345, 0x7F854321};
    if (pool == doubles) return {0, 1, 0xFFFFFFFFFFFFF, 0x10000000000000, 0x380FFFFFFFFFFFFF, 0x3FE0000000000000,
        0x3FEFFFFFFFFFFFFF, 0x3FF0000000000000, 0x4004000000000000, 0x41DFFFFFFFE00000, 0x43E0000000000000,
        0x47EFFFFFF0000000, 0x7FEFFFFFFFFFFFFF, 0x7FF0000000000000, 0x7FF8123456789ABC, 0x7FF4CBA987654321};
    if (pool == halves) return {0, 1, 0x3FF, 0x400, 0x401, 0x3800, 0x3BFF, 0x3C00, 0x3C01, 0x3E00, 0x4100, 0x5BFF,
        0x7BFF, 0x7C00, 0x7E12, 0x7D21};
    return {0, 1, 2, 7, 0x7F, 0x80, 0x7FFF, 0x8000, 0xFFFFFF, 0x1000001, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF,
        0x20000000000001, 0x7FFFFFFFFFFFFFFF, 0x8000000000000000};
    // clang-format on
}

uint64_t negative(Pool pool, uint64_t bits) {
    if (pool == integers) return 0 - bits;
    return bits | 1ULL << (pool == halves ? 15 : pool == floats ? 31 : 63);
}

/// Half the floating-point ones are of a moderate size.
uint64_t random_value(Pool pool, std::mt19937_64& random) {
    const uint64_t bits = random();
    if (pool == counts) return bits % 70;
    if (pool == integers) return bits >> (random() % 64);
    if (pool == halves || random() % 2 == 0) return bits;
    const double moderate = std::ldexp(static_cast<double>(ptx::from_bits<int64_t>(bits)),
                                       -58 - static_cast<int>(random() % 12));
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
    if ((i >= 1 && (op == Op::shl || op == Op::shr || op == Op::bfe)) ||
        (i >= 2 && (op == Op::bfi || op == Op::shf))) {
        return {Type::u32, counts};
    }
    Type type = op == Op::slct && i < 2 ? opcode.type : opcode.source_type;
    if (i == 2 && opcode.has(ptx::Flag::wide)) type = doubled(type);
    if (i == 2 && (op == Op::selp || op == Op::setp)) type = Type::pred;
    if (!is_float(type)) return {type, integers};
    return {type, type == Type::f32 ? floats : type == Type::f64 ? doubles : halves};
}

uint32_t register_bits(Type type) {
    return std::max(16U, 8 * size_of(type));
}

size_t operand_row(Pool pool, uint32_t operand) {
    return (size_t{pool} * most_operands + operand) * operand_sets;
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
    text += type == Type::pred
                ? fmt::format(".reg .pred q; {} q{}; selp.b16 y, 1, 0, q;\n", opcode.text, operands)
                : fmt::format("{} y{};\n", opcode.text, operands);
    return text + fmt::format("st.volatile.global.b{} [out+{}], y;\n}}\n", register_bits(type),
                              8 * row * operand_sets);
}

}  // namespace

const std::vector<std::string>& probed_instructions() {
    static const std::vector<std::string> instructions = [] {
        std::vector<std::string> all;
        for (const char* pattern : instruction_patterns) expand(pattern, all);
        return all;
    }();
    return instructions;
}

std::string probe_ptx() {
    std::string text = R"(.version 8.0
.target sm_80
.address_size 64
.visible .entry probe(.param .u64 operands, .param .u64 results) {
.reg .u32 block, size, thread;
.reg .u64 in, out;
mov.u32 block, %ctaid.x; mov.u32 size, %ntid.x; mov.u32 thread, %tid.x;
mad.lo.u32 thread, block, size, thread;
ld.param.u64 in, [operands]; mad.wide.u32 in, thread, 8, in;
ld.param.u64 out, [results]; mad.wide.u32 out, thread, 8, out;
)";
    for (size_t row = 0; row < probed_instructions().size(); ++row) {
        text += probe_of(ptx::Opcode(probed_instructions()[row]), row);
    }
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
