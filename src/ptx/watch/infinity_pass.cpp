#include "ptx/watch/patcher.h"

namespace nancast::ptx {
namespace {

void keep_and_note_infinity(Patcher& patcher, const Instruction& instruction,
                            const Operand& fresh) {
    patcher.emit("setp.eq.u32", {fresh, number(0), number(0)});
    for (const RealOperand& source : possible_nans(instruction)) {
        patcher.emit(typed("testp.finite", source.type), {patcher.flag, source.operand});
        patcher.emit("and.pred", {fresh, fresh, patcher.flag});
    }
    patcher.keep(instruction);
    patcher.emit(typed("testp.infinite", instruction.type),
                 {patcher.flag, instruction.operands[0]});
    patcher.emit("and.pred", {fresh, fresh, patcher.flag});
    patcher.only_if(fresh,
                    [&] { patcher.record(RecordList::noted, patcher.suspect_of(instruction)); });
}

void note_output(Patcher& patcher, const RealOperand& output, const char* test, uint32_t kind) {
    patcher.emit(typed(test, output.type), {patcher.flag, output.operand});
    patcher.only_if(patcher.flag, [&] { patcher.record(RecordList::reached, number(kind)); });
}

}  // namespace

Suspects watch_infinities(const WatchTarget& target) {
    return patch_functions(target, [](Patcher& patcher) {
        const Operand fresh = patcher.new_register(Type::pred);
        for (const Instruction& instruction : patcher.original.body) {
            if (passes_nan(instruction) && patcher.context_of(instruction).is_watched()) {
                keep_and_note_infinity(patcher, instruction, fresh);
            } else {
                patcher.keep(instruction);
            }
            for_each_output(patcher, instruction, [&](const RealOperand& output) {
                note_output(patcher, output, "testp.infinite", inf_output);
                note_output(patcher, output, "testp.notanumber", nan_output);
            });
        }
    });
}

}  // namespace nancast::ptx
