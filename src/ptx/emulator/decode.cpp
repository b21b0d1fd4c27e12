#include <algorithm>

#include "ptx/emulator/handlers.h"
#include "ptx/emulator/rows.h"

namespace nancast::ptx {
namespace {

bool accesses_memory(Op op) {
    return op == Op::ld || op == Op::ldu || op == Op::st || op == Op::atom || op == Op::red;
}

bool runs(const Instruction& instruction) {
    return instruction.op != Op::label && instruction.op != Op::pragma;
}

/// The type of the `index`th source, which a literal there takes on.
Type type_of_source(const Instruction& instruction, size_t index) {
    const Op op = instruction.op;
    if (op == Op::unknown || (index == 0 && uses_texture(op))) return Type::u64;
    if (op == Op::suld || op == Op::sust)
        return size_of(instruction.type) == 8 ? Type::b64 : Type::b32;
    if (index == 2 && (op == Op::selp || op == Op::set || op == Op::setp)) return Type::pred;
    if (index >= 1 && (op == Op::shl || op == Op::shr || op == Op::bfe)) return Type::u32;
    if (index == 2 && instruction.has(Flag::wide))
        return size_of(instruction.type) == 4 ? Type::u64 : Type::u32;
    if (op == Op::slct && index < 2) return instruction.type;
    const bool is_collective = op >= Op::bar || instruction.source_type == Type::none;
    return is_collective ? Type::u32 : instruction.source_type;
}

/// Knows which code needs the lanes of a warp to be together.
class Convergence {
public:
    explicit Convergence(const Module& module) : module_(module) {}

    bool is_needed_by(std::span<const Instruction> code, int depth = 0) {
        constexpr int deepest = 64;
        return std::ranges::any_of(code, [&](const Instruction& instruction) {
            if (instruction.op != Op::call) return instruction.op >= Op::bar;
            const Operand& callee = instruction.operands[1];
            if (callee.is_reg() || depth == deepest) return true;
            // A function that calls itself finds the answer "yes" here.
            const auto [known, is_new] = by_function_.try_emplace(callee.index, true);
            if (is_new)
                known->second = is_needed_by(module_.functions[callee.index].body, depth + 1);
            return known->second;
        });
    }

private:
    const Module& module_;
    std::map<uint32_t, bool> by_function_;
};

class Decoder {
public:
    Decoder(Executable& executable, uint32_t function, RowAllocator& rows, Convergence& convergence)
        : executable_(executable),
          index_(function),
          function_(executable.module.functions[function]),
          routine_(executable.routines[function]),
          frame_(executable.layout.frames[function]),
          rows_(rows),
          flow_(function_),
          ranks_(flow_) {
        for (const Block& block : flow_.blocks) {
            converges_.push_back(convergence.is_needed_by(
                std::span(function_.body).subspan(block.begin, block.end - block.begin)));
        }
    }

    void decode() {
        assign_rows();
        routine_.entry = static_cast<uint32_t>(executable_.code.size());
        // A block has an operation for each instruction that runs, and one that ends it.
        uint32_t start = routine_.entry;
        for (const Block& block : flow_.blocks) {
            starts_.push_back(start++);
            for (uint32_t i = block.begin; i < block.end; ++i) start += runs(function_.body[i]);
        }
        for (uint32_t block = 0; block < flow_.blocks.size(); ++block) decode_block(block);
    }

private:
    /// Whether the operand is the address of a call's parameter. That is a fixed offset in the
    /// frame, so it needs no slot.
    bool is_in_frame(const Operand& operand) const {
        return operand.address && is_frame_variable(operand) &&
               function_.variables[operand.index].space == Space::param;
    }

    bool is_frame_variable(const Operand& operand) const {
        return operand.kind == Operand::Kind::variable && frame_.variables[operand.index].in_frame;
    }

    void assign_rows() {
        for (const Instruction& instruction : function_.body) {
            for (const Operand& operand : instruction.operands) {
                if (is_frame_variable(operand) && !is_in_frame(operand)) {
                    frame_slots_[{operand.index, operand.address ? 0 : operand.value}] = {};
                }
            }
        }
        for (uint32_t reg = 0; reg < function_.registers.size(); ++reg) {
            if (function_.registers[reg].type == Type::b128) upper_halves_[reg] = {};
        }
        std::vector<uint32_t> extra_bits(upper_halves_.size() + frame_slots_.size(), 64);
        extra_bits.push_back(1);  // The carry.
        const BlockScopes scopes = executable_.polls ? BlockScopes() : BlockScopes(flow_, ranks_);
        slots_ = rows_.assign(function_, flow_, scopes, routine_, extra_bits);
        size_t next = function_.registers.size();
        for (auto& [reg, slot] : upper_halves_) slot = slots_[next++];
        for (auto& [key, slot] : frame_slots_) {
            slot = slots_[next++];
            routine_.frame_addresses.push_back({slot, key.first, key.second});
        }
    }

    Edge edge(uint32_t from, uint32_t to) const {
        return {ranks_.of_edge(from, to), starts_[to], ranks_.repeats(from, to),
                converges_[to] ? 0 : ranks_.of_block(to)};
    }

    Edge edge(uint32_t from, const Operand& label) const {
        return edge(from, flow_.block_of_label[label.index]);
    }

    void decode_block(uint32_t block) {
        const bool is_last = block + 1 == flow_.blocks.size();
        Operation end;
        end.run = is_last ? Warp::run_return : Warp::run_branch;
        if (!is_last) end.taken = edge(block, block + 1);
        end.site.function = index_;
        for (uint32_t i = flow_.blocks[block].begin; i < flow_.blocks[block].end; ++i) {
            const Instruction& instruction = function_.body[i];
            end.site.instruction = i;
            if (!runs(instruction)) continue;
            Operation operation;
            operation.instruction = &instruction;
            operation.site = end.site;
            operation.onward = end.taken;
            if (instruction.is_guarded()) operation.guard = source(instruction.guard, Type::pred);
            operation.run = instruction.guard.is_reg() && operation.guard.bits != 1
                                ? nullptr
                                : choose(operation, block);
            if (!operation.run) operation.run = Warp::run_unsupported;
            executable_.code.push_back(operation);
        }
        executable_.code.push_back(end);
    }

    Handler choose(Operation& operation, uint32_t block) {
        const Instruction& instruction = *operation.instruction;
        if (changes_nothing(instruction)) return Warp::run_nothing;
        if (instruction.has(Flag::unknown) && instruction.op != Op::unknown) return nullptr;
        switch (instruction.op) {
            case Op::bra:
                // Lanes that pass a guarded branch at the very end would have no block to enter.
                if (instruction.is_guarded() && block + 1 == flow_.blocks.size()) return nullptr;
                operation.taken = edge(block, instruction.operands[0]);
                return Warp::run_branch;
            case Op::brx:
                operation.taken.target = static_cast<uint32_t>(executable_.tables.size());
                executable_.tables.emplace_back();
                for (const Operand& label : instruction.operands[1].elements) {
                    executable_.tables.back().push_back(edge(block, label));
                }
                if (instruction.is_guarded() || !add_source(operation, instruction.operands[0]))
                    return nullptr;
                return Warp::run_table_branch;
            case Op::call:
                operation.sources[0] = source(instruction.operands[1], Type::u64);
                return passes_parameters(instruction) ? Warp::run_call : nullptr;
            case Op::ret:
                return Warp::run_return;
            case Op::exit:
                return Warp::run_exit;
            default:
                operation.unguarded = choose_plain(operation);
                return instruction.is_guarded() && operation.unguarded ? Warp::run_guarded
                                                                       : operation.unguarded;
        }
    }

    bool passes_parameters(const Instruction& call) const {
        const auto is_parameter = [&](const Operand& operand) { return is_in_frame(operand.at()); };
        return std::ranges::all_of(call.operands[0].elements, is_parameter) &&
               std::ranges::all_of(call.operands[2].elements, is_parameter);
    }

    Handler choose_plain(Operation& operation) {
        const Instruction& instruction = *operation.instruction;
        const Op op = instruction.op;
        if (op == Op::trap) return Warp::run_trap;
        if (op == Op::membar || op == Op::fence) return run_fence;
        if (op == Op::nanosleep) return Warp::run_nothing;
        if (uses_texture(op)) return choose_for_texture(operation);
        // The last operand is then a policy for the cache.
        const size_t ignored = instruction.has(Flag::cache_hint) && !instruction.operands.empty();
        if (!decode_operands(operation, instruction.operands.size() - ignored)) return nullptr;
        operation.is_masked = instruction.is_guarded() || has_exposed_result(operation);
        if (op == Op::unknown) return untyped_handler(operation);
        if (accesses_memory(op)) return locate(operation) ? memory_handler(operation) : nullptr;
        if (op >= Op::bar) return collective_handler(operation);
        if (reads_clock(instruction)) return clock_handler(operation);
        return arithmetic_handler(operation);
    }

    bool has_exposed_result(const Operation& operation) const {
        return std::ranges::any_of(std::span(operation.results).first(operation.result_count),
                                   [&](Slot slot) { return routine_.is_exposed(slot); });
    }

    bool reads_clock(const Instruction& instruction) const {
        const std::vector<Operand>& operands = instruction.operands;
        return instruction.op == Op::mov && operands.size() == 2 &&
               operands[1].kind == Operand::Kind::special &&
               is_clock(executable_.module.specials[operands[1].index]);
    }

    /// A texture has one level, so a level of detail or a pair of gradients changes nothing.
    Handler choose_for_texture(Operation& operation) {
        const Instruction& instruction = *operation.instruction;
        const size_t ignored = instruction.text.starts_with("tex.level")  ? 1
                               : instruction.text.starts_with("tex.grad") ? 2
                                                                          : 0;
        const std::optional<TextureForm> form = texture_form(instruction);
        if (!form || instruction.operands.size() != 2 + ignored || !decode_operands(operation, 2))
            return nullptr;
        operation.texture = *form;
        operation.space = Space::global;
        return texture_handler(operation);
    }

    /// Gives slots to the first `count` operands.
    bool decode_operands(Operation& operation, size_t count) {
        const Instruction& instruction = *operation.instruction;
        for (size_t i = 0; i < count; ++i) {
            const bool is_result = i == 0 && instruction.has_destination();
            for (const Operand& part : parts_of(instruction.operands[i])) {
                if (!(is_result ? add_result(operation, part) : add_source(operation, part)))
                    return false;
                if (part.is_reg() && upper_halves_.contains(part.index) &&
                    !(is_result ? append(operation.results, operation.result_count,
                                         upper_halves_[part.index])
                                : append(operation.sources, operation.source_count,
                                         upper_halves_[part.index]))) {
                    return false;
                }
            }
        }
        if (takes_carry(instruction.op) &&
            !append(operation.sources, operation.source_count, slots_.back()))
            return false;
        return !instruction.has(Flag::cc) ||
               append(operation.results, operation.result_count, slots_.back());
    }

    static bool append(std::span<Slot> slots, uint8_t& count, Slot slot) {
        if (count == slots.size()) return false;
        slots[count++] = slot;
        return true;
    }

    bool add_result(Operation& operation, const Operand& operand) const {
        return (operand.is_reg() || operand.kind == Operand::Kind::sink) &&
               append(operation.results, operation.result_count,
                      operand.is_reg() ? slots_[operand.index] : Slot());
    }

    bool add_source(Operation& operation, const Operand& operand) {
        const Instruction& instruction = *operation.instruction;
        const Op op = instruction.op;
        const bool wants_address =
            (accesses_memory(op) || op == Op::txq || op == Op::suq) && operation.source_count == 0;
        const Slot slot =
            source(operand,
                   wants_address ? Type::u64 : type_of_source(instruction, operation.source_count));
        return slot.is_used() && operand.address == wants_address &&
               append(operation.sources, operation.source_count, slot);
    }

    Slot source(const Operand& operand, Type type) {
        const uint64_t offset = operand.address ? 0 : operand.value;
        const auto literal = [&](uint64_t value) { return rows_.literal(value, bits_in(type)); };
        switch (operand.kind) {
            case Operand::Kind::reg: {
                Slot slot = offset == 0 ? slots_[operand.index] : Slot();
                slot.negated = operand.negated;
                return slot;
            }
            case Operand::Kind::immediate:
                return literal(operand.address ? 0 : literal_bits(operand, type));
            case Operand::Kind::special:
                return rows_.special(operand.index);
            case Operand::Kind::module_variable:
                return literal(executable_.layout.addresses[operand.index] + offset);
            case Operand::Kind::function:
                return literal(function_window + operand.index);
            case Operand::Kind::variable:
                // A global or constant variable that is declared inside a function has no storage.
                if (const Space space = frame_.variables[operand.index].space;
                    space == Space::global || space == Space::constant) {
                    return {};
                }
                if (is_frame_variable(operand) && !is_in_frame(operand))
                    return frame_slots_[{operand.index, offset}];
                return literal(frame_.variables[operand.index].address + offset);
            default:
                return {};
        }
    }

    bool locate(Operation& operation) const {
        const Instruction& instruction = *operation.instruction;
        const auto address = std::ranges::find_if(instruction.operands, &Operand::address);
        if (address == instruction.operands.end()) return false;
        operation.access = executable_.access_count++;
        operation.in_frame = is_in_frame(*address);
        operation.has_fixed_address = !address->is_reg() && address->kind != Operand::Kind::special;
        operation.space = instruction.space;
        if (operation.space == Space::generic && address->kind == Operand::Kind::variable) {
            operation.space = function_.variables[address->index].space;
        } else if (operation.space == Space::generic &&
                   address->kind == Operand::Kind::module_variable) {
            operation.space = executable_.module.variables[address->index].space;
        }
        if (operation.space == Space::param && (operation.in_frame || !function_.is_kernel)) {
            operation.space = Space::local;
        }
        operation.offset = window_of(operation.space) + address->value;
        operation.access_size =
            static_cast<uint8_t>(size_of(instruction.type) * instruction.elements);
        return operation.access_size > 0;
    }

    Executable& executable_;
    uint32_t index_;
    const Function& function_;
    Routine& routine_;
    const FrameLayout& frame_;
    RowAllocator& rows_;
    ControlFlow flow_;
    Ranks ranks_;
    std::vector<uint32_t> starts_;  ///< By block, into Executable::code.
    std::vector<bool> converges_;   ///< By block: whether it needs lanes to be together.
    std::vector<Slot> slots_;
    std::map<uint32_t, Slot> upper_halves_;  ///< By 128-bit register.
    std::map<std::pair<uint32_t, uint64_t>, Slot> frame_slots_;
};

}  // namespace

void decode(Executable& executable) {
    RowAllocator rows(executable);
    Convergence convergence(executable.module);
    for (uint32_t i = 0; i < executable.routines.size(); ++i) {
        if (executable.routines[i].is_reached && executable.module.functions[i].is_defined)
            Decoder(executable, i, rows, convergence).decode();
    }
}

}  // namespace nancast::ptx
