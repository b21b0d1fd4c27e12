#include <algorithm>
#include <set>

#include "ptx/watch/patcher.h"
#include "ptx/watch/unwritten_rules.h"
#include "ptx/watch/unwritten_shared.h"

namespace nancast::ptx {
namespace {

Operand poison_of(uint32_t bytes) {
    return number(unwritten_pattern >> (64 - 8 * bytes));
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
            if (needs_atomic_check(instruction)) {
                keep_and_check_atomic(instruction);
            } else {
                patcher_.keep(instruction);
            }
            for (const uint32_t reg : instruction.registers_written()) checked.erase(reg);
        }
    }

private:
    bool needs_check(const Instruction& use, uint32_t reg) const {
        return width_[reg] != 0 &&
               unwritten::is_checked(contexts_, function_, use, holds_float(reg));
    }

    bool needs_atomic_check(const Instruction& atomic) const {
        return unwritten::uses_memory(atomic) && atomic.elements == 1 &&
               !atomic.has(Flag::unknown) && size_of(atomic.type) <= 8 &&
               unwritten::is_checked(contexts_, function_, atomic, false);
    }

    /// An atomic that would find the pattern is left out, so that every later one finds it too. Its
    /// result is then zero.
    void keep_and_check_atomic(const Instruction& atomic) {
        const uint32_t size = size_of(atomic.type);
        const Operand found = patcher_.new_register(bits_type(size)), after = patcher_.new_label();
        if (atomic.is_guarded()) {
            Operand skips = atomic.guard;
            skips.negated = !skips.negated;
            patcher_.emit("bra", {after}, skips);
        }
        const std::string space =
            atomic.space == Space::generic ? "" : "." + std::string(name_of(atomic.space));
        patcher_.emit(typed("ld.volatile" + space, bits_type(size)),
                      {found, atomic.written_address()});
        patcher_.emit(typed("setp.eq", bits_type(size)), {patcher_.flag, found, poison_of(size)});
        patcher_.detour([&] {
            patcher_.record(RecordList::noted, patcher_.suspect_of(atomic));
            if (atomic.has_destination() && atomic.operands[0].is_reg()) {
                patcher_.emit(typed("mov", bits_type(size)), {atomic.operands[0], number(0)});
            }
            patcher_.emit("bra", {after});
        });
        patcher_.keep(atomic);
        patcher_.place(after);
    }

    void check_stored(const Instruction& store) {
        patcher_.only_if_global(store, [&] {
            for (const Operand& value : parts_of(store.written_value())) {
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
            const bool copies =
                load.op == Op::ld || (load.op == Op::atom && !unwritten::uses_memory(load));
            if (!copies || load.space == Space::constant) continue;
            for (const uint32_t reg : load.registers_written()) spread(reg, size_of(load.type));
        }
    }

    void poison_memory() {
        for (uint32_t i = 0; i < function_.variables.size(); ++i) {
            const Variable& variable = function_.variables[i];
            if (is_depot(variable)) poison_depot(variable, Operand::of(Operand::Kind::variable, i));
        }
        if (function_.is_kernel) poison_shared();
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

    /// This comes before all of the kernel's own code, so every thread reaches the barrier.
    void poison_shared() {
        const Module& module = patcher_.target.module;
        const std::set<uint32_t> reached = unwritten::shared_variables_reached(module, function_);
        if (reached.empty()) return;
        patcher_.only_in_first_thread([&] {
            for (const uint32_t index : reached) {
                const Variable& variable = module.variables[index];
                const Operand symbol = Operand::of(Operand::Kind::module_variable, index);
                if (variable.count == 0) fill_dynamic(variable, symbol);
                fill(variable, symbol, 0, variable.size());
            }
        });
        patcher_.emit("bar.sync", {number(0)});
    }

    static uint32_t step_for(uint64_t aligned) {
        return aligned % 8 == 0 ? 8 : aligned % 4 == 0 ? 4 : 1;
    }

    void store_poison(Space space, const Operand& address, uint32_t bytes) {
        patcher_.emit(
            typed("st." + std::string(name_of(space)), bytes == 1 ? Type::b8 : bits_type(bytes)),
            {address, poison_of(bytes)});
    }

    void fill(const Variable& variable, const Operand& symbol, uint64_t begin, uint64_t end) {
        if (begin >= end) return;
        const uint32_t step = step_for(begin | end | variable.alignment);
        constexpr uint64_t most_unrolled = 1024;
        if ((end - begin) / step > most_unrolled) {
            return fill_in_loop(variable.space, symbol, begin, number(end - begin), step);
        }
        for (uint64_t at = begin; at < end; at += step) {
            store_poison(variable.space, symbol.at(static_cast<int64_t>(at)), step);
        }
    }

    /// The launch gives the size, which may be 0. Bytes after the last whole word stay as they are.
    void fill_dynamic(const Variable& variable, const Operand& symbol) {
        const uint32_t step = step_for(variable.alignment | 4);
        patcher_.emit("mov.u32",
                      {patcher_.spare, patcher_.target.module.special("%dynamic_smem_size")});
        patcher_.emit("cvt.u64.u32", {end_, patcher_.spare});
        patcher_.emit("and.b64", {end_, end_, number(~uint64_t{step - 1})});
        patcher_.emit("setp.ne.u64", {patcher_.flag, end_, number(0)});
        patcher_.only_if(patcher_.flag,
                         [&] { fill_in_loop(Space::shared, symbol, 0, end_, step); });
    }

    /// `size` is a multiple of `step`, and not 0.
    void fill_in_loop(Space space, const Operand& symbol, uint64_t begin, const Operand& size,
                      uint32_t step) {
        patcher_.emit("mov.u64", {cursor_, symbol});
        patcher_.emit("add.u64", {end_, cursor_, size});
        const Operand again = patcher_.new_label();
        patcher_.place(again);
        store_poison(space, cursor_.at(static_cast<int64_t>(begin)), step);
        patcher_.emit("add.u64", {cursor_, cursor_, number(step)});
        patcher_.emit("setp.lt.u64", {patcher_.flag, cursor_, end_});
        patcher_.emit("bra", {again}, patcher_.flag);
    }

    void check(const Instruction& use, uint32_t index) {
        const Operand reg = Operand::reg(index);
        const uint32_t size = size_of(patcher_.type_of(reg)), width = width_[index];
        if (size < 2 || size > 8) return;
        const Type type = bits_type(size);
        const bool is_address = std::ranges::any_of(use.operands, [&](const Operand& operand) {
            return operand.address && operand.is_reg() && operand.index == index;
        });
        Operand low = reg;
        if (width < size) {
            low = patcher_.new_register(type);
            patcher_.emit(typed("and", type), {low, reg, number((1ULL << 8 * width) - 1)});
        }
        patcher_.emit(typed("setp.eq", type), {patcher_.flag, low, poison_of(width)});
        patcher_.detour([&] {
            patcher_.record(RecordList::noted, patcher_.suspect_of(use));
            // A 64-bit integer may be a pointer, and a fault would cost the GPU, so the thread
            // ends. Otherwise it goes on with a zero, as replay does. A value under four bytes
            // is left alone, since it may well be a written one that has the pattern by chance.
            // No barrier of the whole block, and no shuffle, waits for a thread that has ended.
            if (width == 8 && (is_address || !is_float(use.source_type))) patcher_.emit("exit", {});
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
        const Operand& address = access.accessed_address();
        const Instruction* base = address.is_reg() ? base_of(address.index) : nullptr;
        if (base == nullptr) return;
        const uint64_t size = addressed_variable(function_, *base, patcher_.target.debug)->size;
        patcher_.emit("sub.s64", {cursor_, Operand::reg(address.index), base->operands[0]});
        patcher_.emit("add.s64", {cursor_, cursor_, number(address.value)});
        patcher_.emit("setp.ge.u64", {patcher_.flag, cursor_, number(size)});
        patcher_.detour([&] {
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
    unwritten::hoist_shared_variables(target.module);
    return patch_functions(target, {[](Patcher& patcher) { UnwrittenPass(patcher).run(); }});
}

}  // namespace nancast::ptx
