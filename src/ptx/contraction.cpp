#include "ptx/contraction.h"

#include <algorithm>
#include <set>

#include "ptx/fusion.h"
#include "ptx/normalise.h"
#include "ptx/semantics/numbers.h"

namespace nancast::ptx {
namespace {

double exact_value(Op op, double x) {
    // clang-format off
    switch (op) {
        case Op::div:
        case Op::rcp: return 1 / x;
        case Op::sqrt: return std::sqrt(x);
        case Op::rsqrt: return 1 / std::sqrt(x);
        case Op::sin: return std::sin(x);
        case Op::cos: return std::cos(x);
        case Op::lg2: return std::log2(x);
        case Op::ex2: return std::exp2(x);
        default: return NAN;
    }
    // clang-format on
}

/// ptxas works out an .approx function of a literal itself, rounded correctly, which is not what
/// the GPU would give. This does the same, and so a division by a literal becomes a product.
void fold_approximations(Function& function) {
    const ControlFlow flow(function);
    const Definitions definitions(function, flow);
    for (uint32_t i = 0; i < function.body.size(); ++i) {
        Instruction& instruction = function.body[i];
        if (!is_approximate(instruction) || instruction.type != Type::f32 ||
            instruction.operands.size() < 2)
            continue;
        const std::optional<Operand> literal =
            definitions.literal_behind(i, instruction.operands.back());
        if (!literal) continue;
        const auto x = from_bits<float>(literal_bits(*literal, Type::f32));
        const auto result = static_cast<float>(exact_value(instruction.op, x));
        // An instruction that makes a NaN or an Inf is left alone, so that a report can name it.
        if (!std::isnormal(x) || !std::isnormal(result)) continue;
        instruction.operands.back() = Operand::immediate(bits_of(result), Type::f32);
        const char* product = instruction.has(Flag::ftz) ? "mul.ftz.f32" : "mul.f32";
        static_cast<Opcode&>(instruction) = Opcode(instruction.op == Op::div ? product : "mov.f32");
    }
}

/// "add.ftz.f32" and "fma" give "fma.rn.ftz.f32".
std::string rounded_name(const Instruction& instruction, const std::string& name) {
    return name + ".rn" + instruction.text.substr(3);
}

class Contraction {
public:
    explicit Contraction(Function& function)
        : function_(function),
          body_(function.body),
          flow_(function),
          definitions_(function, flow_),
          fusions_(find_fusions(function, flow_, definitions_)) {}

    void run() {
        for (const auto& [sum, fusion] : fusions_) {
            if (!factors_.contains(fusion.product)) keep_factors(fusion.product);
            bypassed_.insert(fusion.product);
            bypassed_.insert(fusion.moves.begin(), fusion.moves.end());
        }
        for (uint32_t i = 0; i < body_.size(); ++i) {
            if (const auto copies = copies_.find(i); copies != copies_.end()) {
                out_.insert(out_.end(), copies->second.begin(), copies->second.end());
            }
            if (const auto fusion = fusions_.find(i); fusion != fusions_.end()) {
                emit_fma(fusion->second);
            } else if (!is_unread(i)) {
                out_.push_back(body_[i]);
            }
        }
        body_ = std::move(out_);
    }

private:
    /// Whether a product, or a move or negation of one, now has no reader.
    bool is_unread(uint32_t writer) const {
        if (!bypassed_.contains(writer)) return false;
        const Operand& result = body_[writer].operands[0];
        return std::ranges::all_of(
            definitions_.readers(writer, result.index), [&](uint32_t reader) {
                const auto fusion = fusions_.find(reader);
                if (fusion != fusions_.end())
                    return body_[reader].operands[fusion->second.operand] == result;
                return !factors_.contains(reader) && reader != writer && is_unread(reader);
            });
    }

    /// Copies the factors whose registers may be written again before the sum.
    void keep_factors(uint32_t index) {
        const Instruction& product = body_[index];
        for (Operand& factor : factors_[index] = {product.operands[1], product.operands[2]}) {
            if (!factor.is_reg() || definitions_.writer_count(factor.index) <= 1) continue;
            const Type type = function_.registers[factor.index].type;
            const Operand copy = Operand::reg(function_.add_register(type, "%factor"));
            copies_[index].emplace_back("mov.b" + std::to_string(8 * size_of(type)),
                                        std::vector{copy, factor}, product.location);
            factor = copy;
        }
        if (product.op == Op::div) invert_divisor(index);
    }

    /// Makes the factors of an approximate division: the dividend and a reciprocal, both scaled
    /// where the divisor is too large or too small for the special function unit.
    void invert_divisor(uint32_t index) {
        const Instruction& division = body_[index];
        const auto emit = [&](const char* mnemonic, std::vector<Operand> operands,
                              Type type = Type::f32) {
            operands.insert(operands.begin(),
                            Operand::reg(function_.add_register(type, "%quotient")));
            return copies_[index]
                .emplace_back(mnemonic, std::move(operands), division.location)
                .operands[0];
        };
        const auto literal = [](float x) { return Operand::immediate(bits_of(x), Type::f32); };
        std::array<Operand, 2>& factors = factors_[index];
        const bool ftz = division.has(Flag::ftz);
        if (division.has(Flag::full) || !ftz) {
            const Operand size = emit("abs.f32", {factors[1]});
            Operand scale = literal(1);
            if (division.has(Flag::full)) {
                scale =
                    emit("selp.f32", {literal(0.25F), scale,
                                      emit("setp.gt.f32", {size, literal(0x1p126F)}, Type::pred)});
            }
            if (!ftz) {
                scale =
                    emit("selp.f32", {literal(0x1p24F), scale,
                                      emit("setp.lt.f32", {size, literal(0x1p-126F)}, Type::pred)});
            }
            for (Operand& factor : factors)
                factor = emit(ftz ? "mul.rn.ftz.f32" : "mul.rn.f32", {factor, scale});
        }
        factors[1] = emit("rcp.approx.ftz.f32", {factors[1]});
    }

    Operand negation(const Operand& operand, const Instruction& sum) {
        if (operand.kind == Operand::Kind::immediate && is_float(operand.literal)) {
            return Operand::immediate(operand.value ^ 1ULL << (8 * size_of(operand.literal) - 1),
                                      operand.literal);
        }
        // PTX has no registers of the bfloat16 types.
        const Type bits = is_packed(sum.type) ? Type::b32 : Type::b16;
        Operand negated = Operand::reg(
            function_.add_register(is_narrow_float(sum.type) ? bits : sum.type, "%negated"));
        out_.emplace_back("neg." + std::string(name_of(sum.type)), std::vector{negated, operand},
                          sum.location);
        return negated;
    }

    void emit_fma(const Fusion& fusion) {
        const Instruction& sum = body_[fusion.sum];
        const bool subtracts = sum.op == Op::sub;
        auto [left, right] = factors_[fusion.product];
        Operand addend = sum.operands[3 - fusion.operand];
        if (fusion.negated != (subtracts && fusion.operand == 2)) left = negation(left, sum);
        if (subtracts && fusion.operand == 1) addend = negation(addend, sum);
        const Instruction& product = body_[fusion.product];
        out_.emplace_back(rounded_name(sum, "fma"),
                          std::vector{sum.operands[0], left, right, addend},
                          product.op == Op::div ? product.location : sum.location);
        out_.back().guard = sum.guard;
    }

    Function& function_;
    std::vector<Instruction>& body_;
    ControlFlow flow_;
    Definitions definitions_;
    std::map<uint32_t, Fusion> fusions_;
    std::map<uint32_t, std::array<Operand, 2>> factors_;   ///< By product.
    std::map<uint32_t, std::vector<Instruction>> copies_;  ///< By product, to go before it.
    std::set<uint32_t> bypassed_;
    std::vector<Instruction> out_;
};

}  // namespace

void contract(Module& module) {
    for (Function& function : module.functions) {
        lower_async_copies(function);
        lower_compound_floats(function);
        if (module.is_debug()) restore_narrow_vectors(function);
    }
    recover_float_types(module);
    for (Function& function : module.functions) {
        if (!module.is_debug()) {
            fold_approximations(function);
            Contraction(function).run();
        }
        for (Instruction& instruction : function.body) {
            if (!may_contract(instruction)) continue;
            static_cast<Opcode&>(instruction) =
                Opcode(rounded_name(instruction, instruction.text.substr(0, 3)));
        }
        lower_packed_halves(function);
        recover_stored_types(function);
    }
}

}  // namespace nancast::ptx
