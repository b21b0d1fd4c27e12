#include <algorithm>

#include "ptx/definitions.h"
#include "ptx/normalise.h"

namespace nancast::ptx {
namespace {

bool is_half(Type type) {
    return type == Type::f16 || type == Type::bf16;
}

class StoredTypes {
public:
    explicit StoredTypes(Function& function) : function_(function) {}

    void run() {
        for (Instruction& store : function_.body) {
            if (store.op == Op::sust && size_of(store.type) == 4) type_texel(store);
            const bool may_be_global =
                store.space == Space::global || store.space == Space::generic;
            if (store.op != Op::st || !may_be_global || is_float(store.type)) continue;
            if (size_of(store.type) == 4 && store.elements == 1) unpack(store);
            if (size_of(store.type) != 2) continue;
            const Type type = half_type_of(store.operands[1]);
            if (is_half(type)) store.type = store.source_type = type;
        }
    }

private:
    /// The instruction that made a register's value, past any plain copies; or null.
    const Instruction* maker_of(const Operand& operand, int depth = 0) const {
        const uint32_t writer =
            operand.is_reg() ? definitions_.only_writer(operand.index) : no_index;
        if (writer == no_index || depth > 8) return nullptr;
        const Instruction& maker = function_.body[writer];
        const bool copies =
            maker.op == Op::mov && maker.operands[0].is_reg() && maker.operands[1].is_reg();
        return copies ? maker_of(maker.operands[1], depth + 1) : &maker;
    }

    Type half_type_of(const Operand& values) const {
        for (const Operand& value : parts_of(values)) {
            const Instruction* maker = maker_of(value);
            if (maker && is_half(maker->type) && maker->op != Op::set) return maker->type;
        }
        return Type::none;
    }

    /// A single word may be a packed colour. Several are a float2 or a float4, most likely.
    void type_texel(Instruction& store) const {
        const Instruction* maker = maker_of(parts_of(store.written_value())[0]);
        if (store.elements > 1 || (maker && maker->type == Type::f32))
            store.type = store.source_type = Type::f32;
    }

    /// Stores a pair of halves as a vector.
    void unpack(Instruction& store) const {
        const Instruction* pack = maker_of(store.operands[1]);
        if (!pack || pack->op != Op::mov || pack->operands[1].elements.size() != 2) return;
        const Operand& pair = pack->operands[1];
        const auto has_one_maker = [&](const Operand& half) { return maker_of(half) != nullptr; };
        const auto block_of = [&](const Instruction& instruction) {
            return flow_.block_of[static_cast<size_t>(&instruction - function_.body.data())];
        };
        if (!is_half(half_type_of(pair)) || !std::ranges::all_of(pair.elements, has_one_maker) ||
            block_of(*pack) != block_of(store) || pack > &store)
            return;
        store.operands[1] = pair;
        static_cast<Opcode&>(store) =
            Opcode(store.text.substr(0, store.text.rfind('.')) + ".v2.b16");
    }

    Function& function_;
    const ControlFlow flow_{function_};
    const Definitions definitions_{function_, flow_};
};

}  // namespace

void recover_stored_types(Function& function) {
    const auto matters = [](const Instruction& instruction) {
        return is_half(instruction.type) || instruction.op == Op::sust;
    };
    if (std::ranges::any_of(function.body, matters)) StoredTypes(function).run();
}

}  // namespace nancast::ptx
