#include "ptx/watch/context.h"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "base/demangle.h"
#include "ptx/debug/listing.h"
#include "ptx/link.h"

namespace nancast::ptx {
namespace {

/// `call_before` gives the location of the math call that an instruction ends, or `no_index`.
void fill_missing_lines(const Module& module, Function& function,
                        const std::function<uint32_t(const Function&, size_t)>& call_before) {
    std::vector<uint32_t> read_at(function.registers.size(), no_index);
    uint32_t following = no_index;
    for (size_t i = function.body.size(); i-- > 0;) {
        Instruction& instruction = function.body[i];
        if (instruction.location == no_index) continue;
        const Location& at = module.locations[instruction.location];
        if (at.line == 0 && at.file != 0) {
            uint32_t known = following;
            for (const uint32_t reg : instruction.registers_written()) {
                if (read_at[reg] != no_index) known = read_at[reg];
            }
            if (const uint32_t call = call_before(function, i); call != no_index) known = call;
            if (known != no_index) instruction.location = known;
        }
        following = instruction.location;
        for (const uint32_t reg : instruction.registers_read()) read_at[reg] = following;
    }
}

/// For each frame of a library's function, from the inside out.
void enter_library(Context& context, const Location& frame) {
    std::string name = plain_function_name(std::string(name_before_linking(frame.function)));
    // A stand-in header gives `pow` a prefix, which the user never wrote.
    if (name.starts_with("nancast_")) name.erase(0, 8);
    if (name.starts_with("is")) context.test = name;
    if (const MathFunction* math = math_function(name)) {
        context.call = std::move(name);
        context.math = math;
        context.call_site = frame.inlined_at;
    }
}

std::string conversion_name(const Instruction& cvt) {
    if (cvt.type != cvt.source_type) return "cast";
    constexpr const char* by_rounding[] = {"use", "rint", "trunc", "floor", "ceil"};
    return by_rounding[static_cast<int>(cvt.rounding)];
}

uint64_t magnitude_bits(uint64_t bits, Type type) {
    return bits & ((1ULL << (8 * size_of(type) - 1)) - 1);
}

}  // namespace

Contexts::Contexts(Module& module, Conventions given) : conventions(std::move(given)) {
    // A listing doesn't show which NaNs a math function swallows by design.
    for (const auto& [number, name] : module.files)
        files_[number] = is_listing(name) ? FileKind::math : conventions.kind_of_file(name);
    for (uint32_t i = 0; i < module.locations.size(); ++i)
        by_location_.push_back(classify(module, i));

    // A math function branches to its NaN or its Inf, and that move has no line.
    const auto call_before = [&](const Function& function, size_t index) {
        const Instruction& move = function.body[index];
        if (index == 0 || move.op != Op::mov) return no_index;
        const Operand& value = move.operands.back();
        const bool ends_call = function.body[index - 1].op == Op::bra &&
                               of(function.body[index - 1]).math &&
                               is_nan_or_inf(value.value, value.literal) &&
                               !is_default_nan(value.value, value.literal);
        return ends_call ? function.body[index - 1].location : no_index;
    };
    for (Function& function : module.functions) fill_missing_lines(module, function, call_before);
}

FileKind Contexts::kind_of_file(uint32_t file) const {
    const auto found = files_.find(file);
    return found == files_.end() ? FileKind::math : found->second;
}

bool Contexts::is_users(uint32_t file) const {
    return kind_of_file(file) == FileKind::user;
}

bool Contexts::marks_element(const Function& function, const Instruction& instruction) const {
    return moves_to(function, instruction, conventions.element_mark);
}

bool Contexts::marks_output(const Function& function, const Instruction& instruction) const {
    return moves_to(function, instruction, conventions.output_mark);
}

bool Contexts::marks_handover(const Function& function, const Instruction& instruction) const {
    return moves_to(function, instruction, conventions.handover_mark);
}

bool Contexts::marks_alarm(const Function& function, const Instruction& instruction) const {
    return moves_to(function, instruction, conventions.alarm_mark);
}

bool Contexts::is_mark(const Function& function, const Instruction& instruction) const {
    return marks_element(function, instruction) || marks_output(function, instruction) ||
           marks_handover(function, instruction) || marks_alarm(function, instruction) ||
           moves_to(function, instruction, call_mark_stem);
}

bool Contexts::may_store_output(const Function& function, const Instruction& instruction) const {
    return conventions.output_mark.empty() && is_real(instruction.type) &&
           of(instruction).is_watched() &&
           (instruction.op == Op::sust || may_write_global(function, instruction));
}

bool moves_to(const Function& function, const Instruction& instruction, std::string_view stem) {
    return instruction.op == Op::mov && !stem.empty() && instruction.operands[0].is_reg() &&
           function.registers[instruction.operands[0].index].name.starts_with(stem);
}

bool may_write_global(const Function& function, const Instruction& instruction) {
    if (!instruction.writes_memory()) return false;
    const Operand& address = instruction.written_address();
    const bool in_frame = address.is_reg() && function.registers[address.index].name == "%SP";
    return instruction.space == Space::global ||
           (instruction.space == Space::generic && address.is_reg() && !in_frame);
}

Context Contexts::classify(const Module& module, uint32_t location) const {
    Context context;
    context.kind = FileKind::user;

    for (uint32_t i = location; i != no_index; i = module.locations[i].inlined_at) {
        const FileKind kind = kind_of_file(module.locations[i].file);
        context.in_framework = context.in_framework || kind == FileKind::framework;
        if (context.blames_user || kind == FileKind::helper) continue;
        if (kind == FileKind::math) {
            if (context.blamed == no_index) enter_library(context, module.locations[i]);
        } else if (kind == FileKind::user) {
            context.blamed = i;
            context.blames_user = true;
        } else {
            context.kind = std::max(context.kind, kind);
            if (context.blamed == no_index) context.blamed = i;
        }
    }
    if (context.blamed == no_index) {
        context.kind = FileKind::built_in;
        context.blamed = location;
    }
    if (!context.is_watched()) {
        context.call.clear();
        context.math = nullptr;
    }
    return context;
}

std::string operation_name(const Instruction& instruction, const Context& context) {
    if (!context.call.empty()) return context.call;
    if (!context.test.empty()) return context.test;
    if (instruction.has(Flag::sat)) return "saturate";
    // clang-format off
    switch (instruction.op) {
        case Op::set: case Op::setp: case Op::testp: return "compare";
        case Op::cvt: return conversion_name(instruction);
        case Op::mov: case Op::selp: return "copy";
        case Op::ld: return "read";
        case Op::mul: return instruction.has(Flag::hi) ? "mulhi" : "mul";
        case Op::st: return "write";
        default: return instruction.text.substr(0, instruction.text.find('.'));
    }
    // clang-format on
}

uint64_t infinity_bits(Type type) {
    if (size_of(type) == 2) return type == Type::f16 ? 0x7c00 : 0x7f80;
    return type == Type::f64 ? 0x7ffULL << 52 : 0x7f800000;
}

bool is_nan(uint64_t bits, Type type) {
    return is_real(type) && magnitude_bits(bits, type) > infinity_bits(type);
}

bool is_inf(uint64_t bits, Type type) {
    return is_real(type) && magnitude_bits(bits, type) == infinity_bits(type);
}

bool passes_nan(const Instruction& instruction) {
    if (!is_real(instruction.type) || instruction.has(Flag::sat)) return false;
    // clang-format off
    switch (instruction.op) {
        case Op::add: case Op::sub: case Op::mul: case Op::mad: case Op::fma: case Op::div:
        case Op::abs: case Op::neg: case Op::rcp: case Op::sqrt: case Op::rsqrt: case Op::sin:
        case Op::cos: case Op::lg2: case Op::ex2: case Op::tanh:
            return true;
        case Op::cvt: return is_real(instruction.source_type);
        case Op::min: case Op::max: return instruction.has(Flag::nan);
        default: return false;
    }
    // clang-format on
}

bool swallows_nan(const Instruction& instruction) {
    if (!is_real(instruction.source_type) || passes_nan(instruction)) return false;
    const Op op = instruction.op;
    return op == Op::set || op == Op::setp || op == Op::testp || op == Op::min || op == Op::max ||
           op == Op::copysign || (op == Op::cvt && !is_float(instruction.type)) ||
           instruction.has(Flag::sat);
}

}  // namespace nancast::ptx
