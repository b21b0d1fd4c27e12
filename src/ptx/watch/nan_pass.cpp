// Arithmetic passes a NaN on, so only the last result of an expression is tested. Where that is
// NaN, a detour looks at the expression's parts and writes the blame into the result.
#include <algorithm>
#include <set>

#include "ptx/watch/patcher.h"

namespace nancast::ptx {
namespace {

class NanPass {
public:
    explicit NanPass(Patcher& patcher)
        : patcher_(patcher),
          body_(patcher.original.body),
          definitions_(patcher.definitions),
          inner_size_(body_.size()),
          leaves_(body_.size()) {}

    void run() {
        Swallowing swallowing(patcher_);
        for (uint32_t i = 0; i < body_.size(); ++i) {
            const Instruction& instruction = body_[i];
            swallowing.before(instruction);
            if (is_arithmetic(instruction) || is_min_or_max(instruction)) {
                patch_arithmetic(i);
            } else {
                patcher_.keep(with_blamed_literals(instruction));
            }
            for_each_output(patcher_, instruction, [&](const RealOperand& output) {
                blame_if_nan(instruction, output,
                             [&] { patcher_.record(RecordList::reached, patcher_.word); });
            });
            if (reads_for_user(instruction)) patch_read(instruction);
        }
    }

private:
    /// A part with several readers is looked at in the detour of each, so it must be small.
    static constexpr uint32_t largest_part = 24, largest_shared_part = 3;

    bool is_watched(const Instruction& instruction) const {
        return !instruction.is_guarded() && patcher_.context_of(instruction).is_watched();
    }

    bool is_arithmetic(const Instruction& instruction) const {
        return passes_nan(instruction) && holds_blame(instruction.type) && is_watched(instruction);
    }

    /// The result of a min or max is NaN only if both operands are, and it then lacks their
    /// payloads, so the blame must be written again.
    bool is_min_or_max(const Instruction& instruction) const {
        return (instruction.op == Op::min || instruction.op == Op::max) &&
               holds_blame(instruction.type) && is_watched(instruction);
    }

    /// The instruction that computes `operand` as an untested part of an expression, or `no_index`.
    uint32_t part_for(const Operand& operand) const {
        const uint32_t writer =
            operand.is_reg() ? definitions_.only_writer(operand.index) : no_index;
        return writer != no_index && inner_size_[writer] > 0 ? writer : no_index;
    }

    bool can_stay_untested(uint32_t index, uint32_t size) const {
        const uint32_t reg = body_[index].operands[0].index;
        const std::vector<uint32_t>& readers = definitions_.readers(reg);
        const auto passes_it_on = [&](uint32_t reader) {
            return reader > index && is_arithmetic(body_[reader]) &&
                   patcher_.flow.block_of[reader] == patcher_.flow.block_of[index];
        };
        return is_arithmetic(body_[index]) && definitions_.only_writer(reg) == index &&
               size <= (readers.size() > 1 ? largest_shared_part : largest_part) &&
               std::ranges::all_of(readers, passes_it_on);
    }

    void patch_arithmetic(uint32_t index) {
        const Instruction& instruction = body_[index];
        uint32_t size = 1;
        for (RealOperand source : possible_nans(instruction)) {
            if (const uint32_t part = part_for(source.operand); part != no_index) {
                size += inner_size_[part];
            } else if (source.operand.is_reg() && holds_blame(source.type)) {
                if (definitions_.only_writer(source.operand.index) >= index)
                    source = snapshot(source);
                leaves_[index].push_back(source);
            }
        }
        patcher_.keep(instruction);
        if (can_stay_untested(index, size)) {
            inner_size_[index] = size;
            return;
        }
        const RealOperand result{instruction.operands[0], instruction.type};
        test_for_nan(patcher_, {&result, 1});
        patcher_.detour([&] {
            find_blame(index);
            write_blame(patcher_, result);
        });
    }

    /// Copies a register that may be written again before the detour reads it.
    RealOperand snapshot(const RealOperand& value) {
        RealOperand copy{patcher_.new_register(value.type), value.type};
        patcher_.emit(typed("mov", value.type), {copy.operand, value.operand});
        return copy;
    }

    /// Puts a suspect in `word`: the one that an input of the expression carries, or else the
    /// expression's first part that is NaN.
    void find_blame(uint32_t root) {
        std::set<uint32_t, std::greater<>> parts{root};
        std::vector<RealOperand> leaves;
        Operand everywhere = patcher_.suspect_of(body_[root]);
        patcher_.emit("mov.b32", {patcher_.word, everywhere});
        // A part's own parts come before it in the body, so they join the set behind it.
        for (const uint32_t part : parts) {
            const Instruction& instruction = body_[part];
            for (const Operand& source : std::span(instruction.operands).subspan(1)) {
                if (part_for(source) != no_index) parts.insert(part_for(source));
            }
            for (const RealOperand& leaf : leaves_[part]) {
                if (std::ranges::count(leaves, leaf.operand, &RealOperand::operand) == 0) {
                    leaves.push_back(leaf);
                }
            }
            const Operand suspect = patcher_.suspect_of(instruction);
            if (suspect == everywhere) continue;
            everywhere = {};
            const RealOperand value{instruction.operands[0], instruction.type};
            test_for_nan(patcher_, {&value, 1});
            patcher_.emit("selp.b32", {patcher_.word, suspect, patcher_.word, patcher_.flag});
        }
        read_blame(patcher_, leaves);
    }

    /// Gives blame to `NAN`, and to what a math function returns outside its domain. Any other
    /// literal keeps its bits: it may be a packed colour, or an integer that is kept in a float.
    Instruction with_blamed_literals(Instruction instruction) {
        const Op op = instruction.op;
        const bool copies = op == Op::mov || op == Op::selp || op == Op::st;
        const Context& context = patcher_.context_of(instruction);
        if (!copies || !context.is_watched()) return instruction;
        for (Operand& operand : instruction.operands) {
            if (operand.kind == Operand::Kind::immediate &&
                is_nan(operand.value, operand.literal) &&
                (context.math || is_default_nan(operand.value, operand.literal))) {
                operand = blamed_literal(patcher_.suspect_of(instruction).value, operand.literal);
            }
        }
        return instruction;
    }

    /// Whether built-in code loads a float that the user asked for. The user's own loads get no
    /// blame, since they may be copying an integer as a float.
    bool reads_for_user(const Instruction& load) const {
        const Context& context = patcher_.context_of(load);
        return load.op == Op::ld && load.type == Type::f32 && load.space != Space::local &&
               !load.is_guarded() && context.kind == FileKind::built_in && context.blames_user;
    }

    void patch_read(const Instruction& load) {
        for (const uint32_t reg : load.registers_written()) {
            const RealOperand value{Operand::reg(reg), Type::f32};
            blame_if_nan(load, value, [&] { write_blame(patcher_, value); });
        }
    }

    /// Where `value` is NaN, runs what `then` emits with the blame in `word`.
    void blame_if_nan(const Instruction& instruction, const RealOperand& value,
                      const std::function<void()>& then) {
        test_for_nan(patcher_, {&value, 1});
        patcher_.detour([&] {
            patcher_.emit("mov.b32", {patcher_.word, patcher_.suspect_of(instruction)});
            read_blame(patcher_, {&value, 1});
            then();
        });
    }

    Patcher& patcher_;
    const std::vector<Instruction>& body_;
    const Definitions& definitions_;
    std::vector<uint32_t> inner_size_;  ///< For an untested part, its operations; else 0.
    std::vector<std::vector<RealOperand>> leaves_;
};

}  // namespace

void patch_for_nans(Patcher& patcher) {
    NanPass(patcher).run();
}

Suspects watch_nans(const WatchTarget& target) {
    return patch_functions(target, {patch_for_nans});
}

}  // namespace nancast::ptx
