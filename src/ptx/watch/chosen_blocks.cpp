// Lets a few threads of a launch run on their own, each believing that it is where it was.
#include <cstddef>
#include <utility>

#include "ptx/watch/patcher.h"

namespace nancast::ptx {
namespace {

/// Where a special register's real value is kept.
struct RealValue {
    bool is_in_block;  ///< In the ChosenBlock, and not in WatchMemory.
    bool is_added;
    size_t offset;
};

std::optional<RealValue> real_value_of(const Instruction& reader, std::string_view special) {
    if (size_of(reader.source_type) != 4) return std::nullopt;
    const std::pair<std::string_view, RealValue> vectors[] = {
        {"%tid.", {true, true, offsetof(ChosenBlock, thread_offset)}},
        {"%ctaid.", {true, false, offsetof(ChosenBlock, position)}},
        {"%ntid.", {false, false, offsetof(WatchMemory, block)}},
        {"%nctaid.", {false, false, offsetof(WatchMemory, grid)}}};
    for (auto [stem, real] : vectors) {
        if (!special.starts_with(stem) || special.back() < 'x') continue;
        real.offset += sizeof(uint32_t) * size_t(special.back() - 'x');
        return real;
    }
    return std::nullopt;
}

void correct(Patcher& patcher, const Operand& value, const RealValue& real) {
    const Operand chosen = patcher.new_register(Type::b64),
                  is_chosen = patcher.new_register(Type::pred);
    const Operand word = patcher.new_register(Type::b32);
    patcher.emit("ld.global.nc.u64", {chosen, patcher.watch_memory(offsetof(WatchMemory, chosen))});
    patcher.emit("setp.ne.u64", {is_chosen, chosen, number(0)});
    Operand address = patcher.watch_memory(real.offset);
    if (real.is_in_block) {
        patcher.emit("mov.u32", {word, patcher.target.module.special("%ctaid.x")});
        patcher.emit("mad.wide.u32", {chosen, word, number(sizeof(ChosenBlock)), chosen});
        address = chosen.at(static_cast<int64_t>(real.offset));
    }
    patcher.emit("ld.global.nc.u32", {real.is_added ? word : value, address}, is_chosen);
    if (real.is_added) patcher.emit("add.u32", {value, value, word}, is_chosen);
}

}  // namespace

bool reads_chosen_position(const Instruction& instruction, std::string_view special) {
    return real_value_of(instruction, special).has_value();
}

void correct_thread_number(Patcher& patcher, const Operand& number) {
    correct(patcher, number, {true, true, offsetof(ChosenBlock, number_offset)});
}

void patch_for_chosen_blocks(Patcher& patcher) {
    for (Instruction instruction : patcher.original.body) {
        for (Operand& operand : instruction.operands) {
            if (operand.kind != Operand::Kind::special) continue;
            const auto real =
                real_value_of(instruction, patcher.target.module.specials[operand.index]);
            if (!real) continue;
            const Operand value = patcher.new_register(Type::b32);
            patcher.emit("mov.u32", {value, std::exchange(operand, value)});
            correct(patcher, value, *real);
        }
        patcher.keep(instruction);
    }
}

}  // namespace nancast::ptx
