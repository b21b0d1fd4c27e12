#include "ptx/emulator/trace.h"

#include "ptx/emulator/handlers.h"

namespace nancast::ptx {

void Tracer::collect(std::span<const Operand> operands, std::span<const Slot> slots,
                     std::vector<Value>& values) const {
    for (const Operand& operand : operands) {
        for (const Operand& part : parts_of(operand)) {
            if (values.size() == slots.size()) return;
            const Slot slot = slots[values.size()];
            values.push_back({&part, slot.is_used() ? warp_.read(slot, warp_.first_active()) : 0});
        }
    }
}

void Tracer::describe(const Operation& operation) {
    if (callers_.size() != warp_.call_depth()) callers_ = warp_.callers();
    step_.site = operation.site;
    step_.instruction = operation.instruction;
    step_.callers = callers_;
    step_.executes =
        operation.run == Warp::run_unsupported || warp_.lanes_where(operation.guard) != 0;
    step_.sources.clear();
    step_.results.clear();
    step_.memory.reset();
    if (!step_.executes) return;
    const std::span operands(operation.instruction->operands);
    collect(operands.subspan(operation.instruction->has_destination() ? 1 : 0),
            std::span(operation.sources).first(operation.source_count), step_.sources);
    if (operation.access_size > 0) {
        step_.memory =
            resolve_generic(warp_.address(operation, warp_.first_active()), operation.access_size);
    }
}

bool Tracer::advance() {
    const Operation& operation = *warp_.next();
    if (!operation.instruction) return warp_.advance(1);
    const Instruction& instruction = *operation.instruction;
    describe(operation);
    observer_.before(step_);
    if (instruction.op == Op::call || instruction.op == Op::ret || instruction.op == Op::exit) {
        observer_.after(step_);
        return warp_.advance(1);
    }
    warp_.advance(1);
    release_barrier({&warp_, 1});
    if (step_.executes && instruction.has_destination()) {
        collect(std::span(instruction.operands).first(1),
                std::span(operation.results).first(operation.result_count), step_.results);
    }
    observer_.after(step_);
    return warp_.next() != nullptr;
}

}  // namespace nancast::ptx
