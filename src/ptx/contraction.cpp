#include "ptx/contraction.h"

#include <algorithm>
#include <map>
#include <utility>

#include "ptx/definitions.h"

namespace nancast::ptx {
namespace {

bool may_contract(const Instruction& instruction) {
    const Op op = instruction.op;
    return (op == Op::add || op == Op::sub || op == Op::mul) && is_float(instruction.type) &&
           instruction.rounding == Rounding::none && instruction.operands.size() == 3 &&
           instruction.operands[0].is_reg();
}

/// "add.ftz.f32" and "fma" give "fma.rn.ftz.f32".
std::string rounded_name(const Instruction& instruction, const std::string& name) {
    return name + ".rn" + instruction.text.substr(3);
}

/// Where a product is added.
struct Use {
    uint32_t sum;
    uint32_t operand;
    bool negated;
};

class Contraction {
public:
    explicit Contraction(Function& function)
        : function_(function),
          body_(function.body),
          flow_(function),
          definitions_(function, flow_) {}

    void run() {
        choose();
        rewrite();
    }

private:
    /// Follows a product through moves and negations. False if anything but a sum reads it.
    bool find_uses(uint32_t product, uint32_t writer, bool negated, std::vector<Use>& uses,
                   int depth = 0) const {
        const uint32_t reg = body_[writer].operands[0].index;
        for (const uint32_t reader : definitions_.readers(writer, reg)) {
            const Instruction& use = body_[reader];
            if (definitions_.only_writer(reader, reg) != writer) return false;
            if (use.op == Op::mov || use.op == Op::neg) {
                const bool is_plain = use.operands.size() == 2 && use.operands[0].is_reg() &&
                                      !use.is_guarded() && use.operands[1].is_reg() &&
                                      (use.op == Op::mov || use.type == body_[product].type);
                if (!is_plain || depth > 8 ||
                    !find_uses(product, reader, negated != (use.op == Op::neg), uses, depth + 1))
                    return false;
                continue;
            }
            if (!may_contract(use) || use.op == Op::mul || use.type != body_[product].type ||
                use.has(Flag::ftz) != body_[product].has(Flag::ftz) ||
                use.operands[1] == use.operands[2])
                return false;
            uses.push_back({reader, use.operands[1] == Operand::reg(reg) ? 1U : 2U, negated});
        }
        return true;
    }

    void choose() {
        for (const bool is_shared : {false, true}) {
            for (uint32_t i = 0; i < body_.size(); ++i) {
                const Instruction& product = body_[i];
                if (product.op != Op::mul || !may_contract(product) || product.is_guarded() ||
                    product.has(Flag::sat))
                    continue;
                std::vector<Use> uses;
                if (!find_uses(i, i, false, uses) || (uses.size() > 1) != is_shared) continue;
                for (const Use& use : uses) {
                    const auto [entry, is_new] = fused_.try_emplace(use.sum, i, use);
                    if (!is_shared && use.operand == 1) entry->second = {i, use};
                }
            }
        }
    }

    Operand negation(const Operand& operand, const Instruction& sum,
                     std::vector<Instruction>& out) {
        if (operand.kind == Operand::Kind::immediate && is_float(operand.literal)) {
            return Operand::immediate(operand.value ^ 1ULL << (8 * size_of(operand.literal) - 1),
                                      operand.literal);
        }
        const Type type = sum.type;
        const Operand negated = Operand::reg(function_.add_register(type, "%negated"));
        out.emplace_back("neg." + std::string(name_of(type)), std::vector{negated, operand},
                         sum.location);
        return negated;
    }

    /// Copies the factors whose registers may be written again before the sum.
    void keep_factors(Instruction& product, std::vector<Instruction>& out) {
        for (Operand& factor : std::span(product.operands).subspan(1)) {
            if (!factor.is_reg() || definitions_.writer_count(factor.index) <= 1) continue;
            const Type type = function_.registers[factor.index].type;
            const Operand copy = Operand::reg(function_.add_register(type, "%factor"));
            out.emplace_back("mov.b" + std::to_string(8 * size_of(type)), std::vector{copy, factor},
                             product.location);
            factor = copy;
        }
    }

    Instruction fuse(const Instruction& product, const Use& use, std::vector<Instruction>& out) {
        const Instruction& sum = body_[use.sum];
        const bool subtracts = sum.op == Op::sub;
        Operand factor = product.operands[1];
        Operand addend = sum.operands[3 - use.operand];
        if (use.negated != (subtracts && use.operand == 2)) factor = negation(factor, sum, out);
        if (subtracts && use.operand == 1) addend = negation(addend, sum, out);
        Instruction fma(rounded_name(sum, "fma"),
                        {sum.operands[0], factor, product.operands[2], addend}, sum.location);
        fma.guard = sum.guard;
        return fma;
    }

    void rewrite() {
        std::map<uint32_t, std::vector<Instruction>> before;
        std::map<uint32_t, Instruction> products;
        for (const auto& [sum, fusion] : fused_) {
            const auto [entry, is_new] = products.try_emplace(fusion.first, body_[fusion.first]);
            if (is_new) keep_factors(entry->second, before[fusion.first]);
        }
        std::vector<Instruction> out;
        for (uint32_t i = 0; i < body_.size(); ++i) {
            if (const auto copies = before.find(i); copies != before.end()) {
                out.insert(out.end(), copies->second.begin(), copies->second.end());
            }
            if (const auto fusion = fused_.find(i); fusion != fused_.end()) {
                out.push_back(fuse(products[fusion->second.first], fusion->second.second, out));
            } else {
                out.push_back(body_[i]);
            }
        }
        body_ = std::move(out);
    }

    Function& function_;
    std::vector<Instruction>& body_;
    ControlFlow flow_;
    Definitions definitions_;
    std::map<uint32_t, std::pair<uint32_t, Use>> fused_;  ///< By sum: the product, and how.
};

/// Removes the products that nothing reads any more, and their moves and negations.
void remove_unread(Function& function) {
    for (bool changed = true; changed;) {
        const ControlFlow flow(function);
        const Definitions definitions(function, flow);
        std::vector<bool> is_unread(function.body.size());
        for (uint32_t i = 0; i < function.body.size(); ++i) {
            const Instruction& instruction = function.body[i];
            const bool negates = instruction.op == Op::neg && instruction.has_destination() &&
                                 instruction.operands[0].is_reg();
            is_unread[i] = (may_contract(instruction) || negates) &&
                           definitions.readers(i, instruction.operands[0].index).empty();
        }
        size_t next = 0;
        changed =
            std::erase_if(function.body, [&](const Instruction&) { return is_unread[next++]; }) > 0;
    }
}

}  // namespace

void contract(Module& module) {
    for (Function& function : module.functions) {
        if (!module.is_debug()) {
            Contraction(function).run();
            remove_unread(function);
        }
        for (Instruction& instruction : function.body) {
            if (!may_contract(instruction)) continue;
            static_cast<Opcode&>(instruction) =
                Opcode(rounded_name(instruction, instruction.text.substr(0, 3)));
        }
    }
}

}  // namespace nancast::ptx
