#include "ptx/emulator/handlers.h"

namespace nancast::ptx {
namespace {

/// A mov from or to a vector of parts, the lowest first.
const Operation* run_repack(Warp& warp, const Operation& operation) {
    const uint32_t width = 8 * size_of(operation.instruction->type);
    const uint32_t source_width = width / operation.source_count;
    const uint32_t result_width = width / operation.result_count;
    for_lanes(warp.active(), [&](uint32_t lane) {
        uint64_t whole = 0;
        for (uint32_t i = 0; i < operation.source_count; ++i) {
            whole |= low_bits(warp.read(operation.sources[i], lane), source_width)
                     << (i * source_width);
        }
        for (uint32_t i = 0; i < operation.result_count; ++i) {
            warp.write(operation.results[i], lane,
                       low_bits(whole >> (i * result_width), result_width));
        }
    });
    return &operation + 1;
}

const Operation* run_address_space(Warp& warp, const Operation& operation) {
    const Instruction& instruction = *operation.instruction;
    for_lanes(warp.active(), [&](uint32_t lane) {
        const uint64_t address = warp.read(operation.sources[0], lane);
        warp.write(operation.results[0], lane,
                   instruction.op == Op::isspacep ? space_of(address) == instruction.space
                                                  : address + window_shift(instruction));
    });
    return &operation + 1;
}

/// One lane at a time, by `evaluate`; also packing and address conversion.
Handler scalar_handler(const Operation& operation) {
    const Instruction& instruction = *operation.instruction;
    const Op op = instruction.op;
    if (operation.result_count == 0 || operation.source_count == 0) return nullptr;
    if (op == Op::cvta || op == Op::isspacep) return run_address_space;
    if (op == Op::mov && operation.source_count + operation.result_count > 2) {
        return instruction.elements == 1 ? run_repack : nullptr;
    }
    const bool fits =
        operation.source_count == source_count(instruction) + takes_carry(op) &&
        operation.result_count <= (op == Op::setp || instruction.has(Flag::cc) ? 2 : 1);
    return fits && evaluate(instruction, {}) ? evaluate_by_lane : nullptr;
}

}  // namespace

const Operation* evaluate_by_lane(Warp& warp, const Operation& operation) {
    for_lanes(warp.active(), [&](uint32_t lane) {
        Sources sources{};
        for (size_t i = 0; i < operation.source_count; ++i)
            sources[i] = warp.read(operation.sources[i], lane);
        const Results results = evaluate(*operation.instruction, sources).value_or(Results());
        warp.write(operation.results[0], lane, results.first);
        warp.write(operation.results[1], lane, results.second);
    });
    return &operation + 1;
}

Handler arithmetic_handler(Operation& operation) {
    const Handler scalar = scalar_handler(operation);
    const Handler vector = scalar ? vector_arithmetic_handler(operation) : nullptr;
    return vector ? vector : scalar;
}

}  // namespace nancast::ptx
