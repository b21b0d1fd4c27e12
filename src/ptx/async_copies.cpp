#include <algorithm>

#include "base/error.h"
#include "ptx/normalise.h"

namespace nancast::ptx {
namespace {

/// The operands are the two addresses, the size, and perhaps how much of that to read, the rest
/// being zeros, or a predicate that says to read nothing. A policy for the cache may follow.
bool is_async_copy(const Instruction& copy) {
    const std::vector<Operand>& operands = copy.operands;
    if (!copy.text.starts_with("cp.async.ca.") && !copy.text.starts_with("cp.async.cg."))
        return false;
    const auto is_address = [](const Operand& operand) {
        return operand.address && operand.elements.empty();
    };
    return operands.size() >= 3 && is_address(operands[0]) && is_address(operands[1]) &&
           operands[2].kind == Operand::Kind::immediate &&
           (operands[2].value == 4 || operands[2].value == 8 || operands[2].value == 16);
}

class CopyLowering {
public:
    CopyLowering(Function& function, const Instruction& copy) : function_(function), copy_(copy) {}

    void run() {
        const std::vector<Operand>& operands = copy_.operands;
        const bool has_policy = copy_.text.find("cache_hint") != std::string::npos;
        const Operand& size = operands[2];
        const Operand& wanted = operands.size() - has_policy > 3 ? operands[3] : size;
        const uint32_t after = copy_.is_guarded() ? function_.add_label("$copied") : no_index;
        if (after != no_index) emit("bra", {Operand::label(after)}, opposite(copy_.guard));
        if (wanted == size) {
            copy_words({});
        } else if (wanted.is_reg() && function_.registers[wanted.index].type == Type::pred) {
            copy_words(opposite(wanted));
        } else {
            copy_bytes(wanted);
        }
        if (after != no_index) function_.body.push_back(Instruction::label(after));
    }

private:
    static Operand opposite(Operand predicate) {
        predicate.negated = !predicate.negated;
        return predicate;
    }

    void copy_words(const Operand& reads) {
        for (uint64_t offset = 0; offset < copy_.operands[2].value; offset += 4)
            copy_piece(Type::b32, offset, reads);
    }

    void copy_bytes(const Operand& count) {
        const Operand reads = Operand::reg(function_.add_register(Type::pred, "%lowered"));
        for (uint64_t offset = 0; offset < copy_.operands[2].value; ++offset) {
            emit("setp.gt.u32", {reads, count, Operand::immediate(offset)});
            copy_piece(Type::b8, offset, reads);
        }
    }

    void copy_piece(Type type, uint64_t offset, const Operand& reads) {
        const Operand value = Operand::reg(function_.add_register(Type::b32, "%lowered"));
        const auto at = [&](size_t i) {
            return copy_.operands[i].at(static_cast<int64_t>(offset));
        };
        if (reads.is_reg()) emit("mov.b32", {value, Operand::immediate(0)});
        emit(fmt::format("ld.global.{}", name_of(type)), {value, at(1)}, reads);
        emit(fmt::format("st.shared.{}", name_of(type)), {at(0), value});
    }

    void emit(std::string_view mnemonic, std::vector<Operand> operands, const Operand& guard = {}) {
        function_.body.emplace_back(mnemonic, std::move(operands), copy_.location).guard = guard;
    }

    Function& function_;
    const Instruction& copy_;
};

}  // namespace

void lower_async_copies(Function& function) {
    if (std::ranges::none_of(function.body, is_async_copy)) return;
    for (Instruction& instruction : std::exchange(function.body, {})) {
        if (is_async_copy(instruction)) {
            CopyLowering(function, instruction).run();
        } else {
            function.body.push_back(std::move(instruction));
        }
    }
}

}  // namespace nancast::ptx
