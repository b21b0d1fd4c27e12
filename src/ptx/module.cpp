#include "ptx/module.h"

#include <algorithm>
#include <bit>

namespace nancast::ptx {
namespace {

void collect_registers(const Operand& operand, std::vector<uint32_t>& registers) {
    if (operand.is_reg()) registers.push_back(operand.index);
    for (const Operand& element : operand.elements) collect_registers(element, registers);
}

template <class Item>
uint32_t index_named(const std::vector<Item>& items, std::string_view name) {
    const auto found = std::ranges::find(items, name, &Item::name);
    return found == items.end() ? no_index : static_cast<uint32_t>(found - items.begin());
}

}  // namespace

Operand Operand::at(int64_t offset) const {
    Operand operand = *this;
    operand.address = true;
    operand.value += static_cast<uint64_t>(offset);
    return operand;
}

uint64_t literal_bits(const Operand& immediate, Type type) {
    if (immediate.literal == Type::f64 && type == Type::f32) {
        return std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(immediate.value)));
    }
    if (immediate.literal == Type::f32 && type == Type::f64) {
        const auto narrow = std::bit_cast<float>(static_cast<uint32_t>(immediate.value));
        return std::bit_cast<uint64_t>(static_cast<double>(narrow));
    }
    return immediate.value;
}

Instruction::Instruction(std::string_view mnemonic, std::vector<Operand> operands,
                         uint32_t location)
    : Opcode(mnemonic), operands(std::move(operands)), location(location) {}

Instruction Instruction::label(uint32_t index) {
    Instruction instruction;
    instruction.op = Op::label;
    instruction.operands = {Operand::label(index)};
    return instruction;
}

bool Instruction::has_destination() const {
    if (operands.empty() || operands[0].address || op == Op::sust) return false;
    if (op == Op::bar || op == Op::barrier) return has(Flag::red);
    // Of the ISA's other instructions, only these two start with a register that they don't write.
    if (op == Op::unknown) {
        return !text.starts_with("stackrestore") && !text.starts_with("tcgen05.dealloc");
    }
    return op != Op::label && op != Op::bra && op != Op::brx && op != Op::call &&
           op != Op::nanosleep;
}

uint32_t Instruction::copied_parameter() const {
    const auto place = std::ranges::find(operands, Operand::Kind::variable, &Operand::kind);
    return space == Space::param && place != operands.end() ? place->index : no_index;
}

std::vector<uint32_t> Instruction::registers_read() const {
    std::vector<uint32_t> registers;
    const bool accumulates = op == Op::unknown && text.starts_with("wgmma.mma_async");
    for (size_t i = has_destination() && !accumulates ? 1 : 0; i < operands.size(); ++i) {
        collect_registers(operands[i], registers);
    }
    collect_registers(guard, registers);
    return registers;
}

std::vector<uint32_t> Instruction::registers_written() const {
    std::vector<uint32_t> registers;
    if (has_destination()) collect_registers(operands[0], registers);
    return registers;
}

uint32_t Function::add_register(Type type, std::string_view stem) {
    registers.push_back({std::string(stem) + "_" + std::to_string(registers.size()), type});
    return static_cast<uint32_t>(registers.size() - 1);
}

uint32_t Function::add_label(std::string_view stem) {
    labels.push_back(std::string(stem) + "_" + std::to_string(labels.size()));
    return static_cast<uint32_t>(labels.size() - 1);
}

uint32_t Module::find_function(std::string_view name) const {
    return index_named(functions, name);
}

uint32_t Module::find_variable(std::string_view name) const {
    return index_named(variables, name);
}

std::pair<const Section*, uint64_t> Module::find_in_sections(const std::string& symbol) const {
    for (const Section& section : sections) {
        if (section.name == symbol) return {&section, 0};
        const auto label = section.labels.find(symbol);
        if (label != section.labels.end()) return {&section, label->second};
    }
    return {};
}

Operand Module::special(std::string_view name) {
    const auto index = static_cast<uint32_t>(std::ranges::find(specials, name) - specials.begin());
    if (index == specials.size()) specials.emplace_back(name);
    return Operand::of(Operand::Kind::special, index);
}

}  // namespace nancast::ptx
