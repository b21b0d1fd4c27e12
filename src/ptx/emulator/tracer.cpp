#include "ptx/emulator/tracer.h"

#include "ptx/emulator/handlers.h"

namespace nancast::ptx {

bool Tracer::advance() {
    // A barrier has its result only once it is passed.
    end_step();
    if (!warp_.next()) return false;
    const Operation& operation = *warp_.next();
    if (!operation.instruction) return warp_.advance(1);

    begin_step(operation);
    show_to_block(operation);
    const Op op = operation.instruction->op;
    if (op >= Op::bra && op <= Op::exit) end_step();
    warp_.advance(1);
    if (!warp_.barrier()) end_step();
    return warp_.next() != nullptr;
}

void Tracer::begin_step(const Operation& operation) {
    stepping_ = warp_.active() & warp_.observed();
    if (stepping_ == 0) return;
    begun_ = &operation;

    for_lanes(stepping_, [&](uint32_t lane) {
        describe(operation, lane, steps_[lane]);
        warp_.observer(lane).before(steps_[lane]);
    });
}

void Tracer::describe(const Operation& operation, uint32_t lane, Step& step) const {
    const Instruction& instruction = *operation.instruction;
    step.site = operation.site;
    step.instruction = &instruction;

    step.executes = operation.run == Warp::run_unsupported || !operation.guard.is_used() ||
                    warp_.read(operation.guard, lane) != 0;
    step.sources.clear();
    step.results.clear();
    step.memory.reset();
    step.texels.clear();
    step.sender = no_index;
    if (!step.executes) return;
    collect(std::span(instruction.operands).subspan(instruction.has_destination() ? 1 : 0),
            std::span(operation.sources).first(operation.source_count), lane, step.sources);
    if (operation.access_size > 0) step.memory = extent_of(operation, lane);
    if (uses_texture(instruction.op)) step.texels = texels_touched(warp_, operation, lane);
    if (instruction.op == Op::shfl && operation.run != Warp::run_unsupported) {
        step.sender = warp_.number() * warp_size + shuffle_source(warp_, operation, lane);
    }
}

void Tracer::show_to_block(const Operation& operation) const {
    BlockObserver& observer = *warp_.block().observer;
    const Instruction& instruction = *operation.instruction;
    if (operation.run == Warp::run_unsupported) return;
    if (instruction.op == Op::bar && instruction.has(Flag::warp)) {
        const uint64_t lanes = warp_.read(operation.sources[0], warp_.first_active());
        observer.synchronise_warp(warp_.number(), static_cast<uint32_t>(lanes));
    }
    if (instruction.op == Op::sust) {
        const Slot value = operation.sources[operation.source_count - instruction.elements];
        for_lanes(warp_.lanes_where(operation.guard), [&](uint32_t lane) {
            for (const Extent& texel : texels_touched(warp_, operation, lane)) {
                observer.access({warp_.number() * warp_size + lane, operation.site, &instruction,
                                 texel, warp_.read(value, lane)});
            }
        });
    }
    if (operation.access_size == 0 || operation.space == Space::local) return;
    for_lanes(warp_.lanes_where(operation.guard), [&](uint32_t lane) {
        Access access{warp_.number() * warp_size + lane, operation.site, &instruction,
                      extent_of(operation, lane), 0};
        const Space space = access.memory.space;
        if (space != Space::shared && (space != Space::global || !access.writes())) return;
        if (access.writes()) access.operand = warp_.read(operation.sources[1], lane);
        observer.access(access);
    });
}

void Tracer::end_step() {
    const Operation* operation = std::exchange(begun_, nullptr);
    if (!operation) return;
    for_lanes(stepping_, [&](uint32_t lane) {
        Step& step = steps_[lane];
        if (step.executes && step.instruction->has_destination()) {
            collect(std::span(step.instruction->operands).first(1),
                    std::span(operation->results).first(operation->result_count), lane,
                    step.results);
        }
        warp_.observer(lane).after(step);
    });
}

void Tracer::collect(std::span<const Operand> operands, std::span<const Slot> slots, uint32_t lane,
                     std::vector<Value>& values) const {
    const std::vector<Register>& registers =
        warp_.block().executable.module.functions[steps_[lane].site.function].registers;
    size_t next = 0;
    for (const Operand& operand : operands) {
        for (const Operand& part : parts_of(operand)) {
            if (next >= slots.size()) return;
            values.push_back({&part, slots[next].is_used() ? warp_.read(slots[next], lane) : 0});
            next += part.is_reg() && registers[part.index].type == Type::b128 ? 2 : 1;
        }
    }
}

Extent Tracer::extent_of(const Operation& operation, uint32_t lane) const {
    const uint64_t address = warp_.address(operation, lane);
    const Space space = space_of(address);
    return {space, address - window_of(space), operation.access_size};
}

}  // namespace nancast::ptx
