#include <algorithm>

#include "ptx/watch/patcher.h"

namespace nancast::ptx {
namespace {

/// Whether it moves or selects a NaN or an Inf, as a math function does at a pole.
bool copies_special_literal(const Instruction& instruction) {
    const auto is_special = [](const Operand& operand) {
        return operand.kind == Operand::Kind::immediate &&
               is_nan_or_inf(operand.value, operand.literal);
    };
    return (instruction.op == Op::mov || instruction.op == Op::selp) && is_real(instruction.type) &&
           std::ranges::any_of(instruction.operands, is_special);
}

class OriginPass {
public:
    explicit OriginPass(Patcher& patcher) : patcher_(patcher) {}

    void run() {
        for (const Instruction& instruction : patcher_.original.body) {
            const Context& context = patcher_.context_of(instruction);
            if (instruction.op == Op::label || instruction.op >= Op::bra) record_pending();
            if ((passes_nan(instruction) && context.is_watched()) ||
                (copies_special_literal(instruction) && context.blames_user)) {
                keep_and_note(instruction);
            } else {
                patcher_.keep(instruction);
            }
            for_each_output(patcher_, instruction, [&](const RealOperand& output) {
                rank(output, word());
                patcher_.emit("setp.ne.u32", {patcher_.flag, word(), number(0)});
                patcher_.only_if(patcher_.flag,
                                 [&] { patcher_.record(RecordList::reached, word()); });
            });
        }
        record_pending();
    }

private:
    const Operand& word() const { return patcher_.word; }

    /// Sets `target` to 0 for a finite value, else to `inf_output` or the greater `nan_output`.
    void rank(const RealOperand& value, const Operand& target) {
        test_for_nan_or_inf(patcher_, value);
        patcher_.emit("selp.u32", {target, number(inf_output), number(0), patcher_.flag});
        test_for_nan(patcher_, {&value, 1});
        patcher_.emit("selp.u32", {target, number(nan_output), target, patcher_.flag});
    }

    /// Notes the instruction if its result ranks above every register that it read. The many parts
    /// of a math call are only tested for being finite, since ptxas is slow on long code.
    void keep_and_note(const Instruction& instruction) {
        const Operand suspect = patcher_.suspect_of(instruction);
        if (suspect != pending_) record_pending();
        const RealOperand result{instruction.operands[0], instruction.type};
        if (patcher_.context_of(instruction).math) {
            patcher_.keep(instruction);
            test_for_nan_or_inf(patcher_, result);
        } else {
            patcher_.emit("mov.u32", {given_, number(0)});
            for (const RealOperand& source : possible_nans(instruction)) {
                if (!passes_nan(instruction) || !source.operand.is_reg()) continue;
                rank(source, word());
                patcher_.emit("max.u32", {given_, given_, word()});
            }
            patcher_.keep(instruction);
            rank(result, word());
            patcher_.emit("setp.gt.u32", {patcher_.flag, word(), given_});
        }
        patcher_.emit("or.pred",
                      {made_, suspect == pending_ ? made_ : patcher_.flag, patcher_.flag});
        pending_ = suspect;
    }

    /// A straight run of one suspect's instructions is recorded once.
    void record_pending() {
        if (pending_ == Operand{}) return;
        patcher_.only_if(made_, [&] { patcher_.record(RecordList::noted, pending_); });
        pending_ = {};
    }

    Patcher& patcher_;
    const Operand given_ = patcher_.new_register(Type::b32),
                  made_ = patcher_.new_register(Type::pred);
    Operand pending_;
};

}  // namespace

Suspects watch_origins(const WatchTarget& target) {
    return patch_functions(target, {[](Patcher& patcher) { OriginPass(patcher).run(); }});
}

}  // namespace nancast::ptx
