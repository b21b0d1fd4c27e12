#include <algorithm>
#include <set>

#include "ptx/watch/patcher.h"
#include "ptx/watch/unwritten_rules.h"

namespace nancast::ptx {
namespace {

constexpr uint64_t poison = 0xa5a5a5a5a5a5a5a5;

Operand poison_of(uint32_t bytes) {
    return number(poison >> (64 - 8 * bytes));
}

Type bits_type(uint32_t bytes) {
    return bytes == 8 ? Type::b64 : bytes == 4 ? Type::b32 : Type::b16;
}

class UnwrittenPass {
public:
    explicit UnwrittenPass(Patcher& patcher)
        : patcher_(patcher),
          function_(patcher.original),
          contexts_(patcher.target.contexts),
          definitions_(patcher.definitions),
          width_(function_.registers.size()),
          cursor_(patcher.new_register(Type::b64)),
          end_(patcher.new_register(Type::b64)) {}

    void run() {
        poison_registers();
        poison_memory();
        std::set<uint32_t> checked;
        for (const Instruction& instruction : function_.body) {
            if (instruction.op == Op::label) checked.clear();

            for (const uint32_t reg :
                 unwritten::registers_used(contexts_, function_, instruction)) {
                if (needs_check(instruction, reg) && checked.insert(reg).second)
                    check(instruction, reg);
            }
            if (contexts_.may_store_output(function_, instruction)) check_stored(instruction);
            if (patcher_.context_of(instruction).kind == FileKind::user) check_bounds(instruction);
            patcher_.keep(instruction);
            for (const uint32_t reg : instruction.registers_written()) checked.erase(reg);
        }
    }

private:
    bool needs_check(const Instruction& use, uint32_t reg) const {
        return width_[reg] != 0 &&
               unwritten::is_checked(contexts_, function_, use, holds_float(reg));
    }

    void check_stored(const Instruction& store) {
        patcher_.only_if_global(store, [&] {
            for (const Operand& value : parts_of(store.operands[1])) {
                if (value.is_reg() && width_[value.index] != 0) check(store, value.index);
            }
        });
    }

    bool holds_float(uint32_t reg) const {
        if (function_.registers[reg].type == Type::f32) return true;
        const uint32_t writer = definitions_.only_writer(reg);
        if (writer == no_index || function_.body[writer].op != Op::mov) return false;
        const Operand& source = function_.body[writer].operands[1];
        return source.is_reg() && definitions_.only_writer(source.index) < writer &&
               holds_float(source.index);
    }

    /// Notes that the low `width` bytes of `reg` may hold the pattern, and so may its copies.
    void spread(uint32_t reg, uint32_t width) {
        width = std::min(width, size_of(function_.registers[reg].type));
        if (width_[reg] != 0 && width_[reg] <= width) return;
        width_[reg] = width;
        for (const uint32_t reader : definitions_.readers(reg)) {
            if (!unwritten::is_copy(function_.body[reader])) continue;
            for (const uint32_t copy : function_.body[reader].registers_written()) {
                spread(copy, width);
            }
        }
    }

    void poison_registers() {
        for (uint32_t reg = 0; reg < function_.registers.size(); ++reg) {
            const Type type = function_.registers[reg].type;
            if (size_of(type) < 2 || size_of(type) > 8 || !definitions_.may_be_unwritten(reg))
                continue;
            patcher_.emit(typed("mov", bits_type(size_of(type))),
                          {Operand::reg(reg), poison_of(size_of(type))});
            spread(reg, size_of(type) == 2 ? 1 : 8);
        }
        for (const Instruction& load : function_.body) {
            if (load.op != Op::ld || load.space == Space::constant) continue;
            for (const uint32_t reg : load.registers_written()) spread(reg, size_of(load.type));
        }
    }

    void poison_memory() {
        for (uint32_t i = 0; i < function_.variables.size(); ++i) {
            const Variable& variable = function_.variables[i];
            if (is_depot(variable)) poison_depot(variable, Operand::of(Operand::Kind::variable, i));
            if (function_.is_kernel && variable.space == Space::shared) {
                poison_shared(variable, Operand::of(Operand::Kind::variable, i));
            }
        }
        const std::vector<Variable>& variables = patcher_.target.module.variables;
        for (uint32_t i = 0; function_.is_kernel && i < variables.size(); ++i) {
            if (variables[i].space != Space::shared) continue;
            poison_shared(variables[i], Operand::of(Operand::Kind::module_variable, i));
        }
    }

    void poison_depot(const Variable& depot, const Operand& symbol) {
        uint64_t start = 0;
        for (const Declaration& variable : patcher_.target.debug.declarations_in(depot.name)) {
            if (unwritten::is_tracked(contexts_, variable)) continue;
            fill(depot, symbol, start, variable.offset);
            start = variable.offset + variable.size;
        }
        fill(depot, symbol, start, depot.size());
    }

    void poison_shared(const Variable& variable, const Operand& symbol) {
        patcher_.only_in_first_thread([&] { fill(variable, symbol, 0, variable.size()); });
        patcher_.emit("bar.sync", {number(0)});
    }

    void fill(const Variable& variable, const Operand& symbol, uint64_t begin, uint64_t end) {
        if (begin >= end) return;
        const uint64_t aligned = begin | end | variable.alignment;
        const uint32_t step = aligned % 8 == 0 ? 8 : aligned % 4 == 0 ? 4 : 1;
        const std::string store = typed("st." + std::string(name_of(variable.space)),
                                        step == 1 ? Type::b8 : bits_type(step));
        constexpr uint64_t most_unrolled = 1024;
        if ((end - begin) / step <= most_unrolled) {
            for (uint64_t at = begin; at < end; at += step) {
                patcher_.emit(store, {symbol.at(static_cast<int64_t>(at)), poison_of(step)});
            }
            return;
        }
        patcher_.emit("mov.u64", {cursor_, symbol});
        patcher_.emit("add.u64", {end_, cursor_, number(end - begin)});
        const Operand again = patcher_.new_label();
        patcher_.place(again);
        patcher_.emit(store, {cursor_.at(static_cast<int64_t>(begin)), poison_of(step)});
        patcher_.emit("add.u64", {cursor_, cursor_, number(step)});
        patcher_.emit("setp.lt.u64", {patcher_.flag, cursor_, end_});
        patcher_.emit("bra", {again}, patcher_.flag);
    }

    void check(const Instruction& use, uint32_t index) {
        const Operand reg = Operand::reg(index);
        const uint32_t size = size_of(patcher_.type_of(reg)), width = width_[index];
        if (size < 2 || size > 8) return;
        const Type type = bits_type(size);
        Operand low = reg;
        if (width < size) {
            low = patcher_.new_register(type);
            patcher_.emit(typed("and", type), {low, reg, number((1ULL << 8 * width) - 1)});
        }
        patcher_.emit(typed("setp.eq", type), {patcher_.flag, low, poison_of(width)});
        patcher_.only_if(patcher_.flag, [&] {
            patcher_.record(RecordList::noted, patcher_.suspect_of(use));
            // A 64-bit integer may be a pointer, and a fault would cost the GPU, so the thread
            // ends. Otherwise it goes on with a zero, as replay does. A value under four bytes
            // is left alone, since it may well be a written one that has the pattern by chance.
            if (width == 8 && !is_float(use.source_type)) patcher_.emit("exit", {});
            if (width >= 4) patcher_.emit(typed("mov", type), {reg, number(0)});
        });
    }

    /// The instruction that took the address of the variable that `reg` points into.
    const Instruction* base_of(uint32_t reg, int depth = 0) const {
        const uint32_t writer = definitions_.only_writer(reg);
        if (writer == no_index || depth > 16) return nullptr;
        const Instruction& step = function_.body[writer];
        if (addressed_variable(function_, step, patcher_.target.debug) != nullptr) return &step;
        if (step.op != Op::add && step.op != Op::mov) return nullptr;
        return step.operands[1].is_reg() ? base_of(step.operands[1].index, depth + 1) : nullptr;
    }

    /// A thread that overruns ends there, before it does harm.
    void check_bounds(const Instruction& access) {
        if (access.op != Op::ld && access.op != Op::st) return;
        const Operand& address = access.operands[access.op == Op::ld ? 1 : 0];
        const Instruction* base = address.is_reg() ? base_of(address.index) : nullptr;
        if (base == nullptr) return;
        const uint64_t size = addressed_variable(function_, *base, patcher_.target.debug)->size;
        patcher_.emit("sub.s64", {cursor_, Operand::reg(address.index), base->operands[0]});
        patcher_.emit("add.s64", {cursor_, cursor_, number(address.value)});
        patcher_.emit("setp.ge.u64", {patcher_.flag, cursor_, number(size)});
        patcher_.only_if(patcher_.flag, [&] {
            patcher_.record(RecordList::noted, patcher_.suspect_of(access));
            patcher_.emit("exit", {});
        });
    }

    Patcher& patcher_;
    const Function& function_;
    const Contexts& contexts_;
    const Definitions& definitions_;
    std::vector<uint32_t> width_;
    Operand cursor_, end_;
};

}  // namespace

Suspects watch_unwritten(const WatchTarget& target) {
    return patch_functions(target, [](Patcher& patcher) { UnwrittenPass(patcher).run(); });
}

}  // namespace nancast::ptx
