// The part of `watch_confined` and `screen_confined` that keeps a kernel's effects where they can
// be undone.
#include <algorithm>
#include <cstddef>
#include <set>

#include "base/demangle.h"
#include "base/error.h"
#include "ptx/debug/inlining.h"
#include "ptx/watch/patcher.h"

namespace nancast::ptx {
namespace {

constexpr std::string_view replaced_prefix = "nancast_own_", stamper_name = "nancast_stamp";

/// The functions of the CUDA runtime that the copy has its own versions of.
constexpr std::string_view replaced_functions[] = {"vprintf", "malloc", "free", "__assertfail"};

/// Whether it writes global memory in a way that has no address and size to check.
bool writes_unseen(const Instruction& instruction) {
    constexpr std::string_view writers[] = {"wmma.store", "cp.async.bulk", "cp.reduce", "multimem",
                                            "tensormap",  "st.",           "atom.",     "red."};
    const std::string& text = instruction.text;
    return instruction.op == Op::unknown && text.find(".shared") == std::string::npos &&
           std::ranges::any_of(writers,
                               [&](std::string_view name) { return text.starts_with(name); });
}

class Confinement {
public:
    explicit Confinement(Patcher& patcher) : patcher_(patcher) {
        for (const Instruction& call : patcher.original.body) {
            if (call.op != Op::call || !call.operands[1].is_reg()) continue;
            for (const size_t list : {0U, 2U}) {
                for (const Operand& parameter : call.operands[list].elements)
                    pointers_parameters_.insert(parameter.index);
            }
        }
    }

    /// Calls `before` for each instruction of the original.
    void run(const std::function<void(const Instruction&)>& before) {
        const std::string& name = patcher_.original.name;
        if (name == stamper_name) return define_stamper();
        if (name.starts_with(replaced_prefix)) return define(name.substr(replaced_prefix.size()));
        for (const Instruction& instruction : patcher_.original.body) {
            before(instruction);
            confine(instruction);
        }
    }

private:
    Operand wide() { return patcher_.new_register(Type::b64); }
    Operand narrow() { return patcher_.new_register(Type::b32); }

    void confine(const Instruction& instruction) {
        if (writes_unseen(instruction))
            fail("it has {}, whose writes can't be undone", instruction.text);
        if (may_write_global(patcher_.original, instruction)) {
            confine_write(instruction);
        } else if (instruction.op == Op::trap || fails_assertion(instruction)) {
            stop_thread(instruction, thread_stopped);
        } else if (instruction.op == Op::call && instruction.operands[1].is_reg()) {
            // It would lead into the original's code, or nowhere.
            stop_thread(instruction, unknown_pointer);
        } else if (!pointers_parameters_.contains(instruction.copied_parameter())) {
            // The caller's predicate would be lost with the thread.
            if (instruction.op == Op::exit && patcher_.is_screen() && !patcher_.original.is_kernel)
                patcher_.record(RecordList::reached, {});
            note_infs(instruction);
            patcher_.keep(instruction);
        }
    }

    bool fails_assertion(const Instruction& call) const {
        if (call.op != Op::call || call.operands[1].is_reg()) return false;
        const Function& callee = patcher_.target.module.functions[call.operands[1].index];
        if (!callee.is_defined)
            fail("it calls {}, whose effects can't be undone", plain_function_name(callee.name));
        return callee.name == std::string(replaced_prefix) + "__assertfail";
    }

    void stop_thread(const Instruction& instruction, std::string_view event) {
        const auto stop = [&] {
            patcher_.record(RecordList::reached, patcher_.suspect_of(instruction, event));
            patcher_.emit("exit", {});
        };
        instruction.is_guarded() ? patcher_.only_if(instruction.guard, stop) : stop();
    }

    void confine_write(const Instruction& write) {
        const Operand after = patcher_.new_label();
        patcher_.only_if_global(write, [&] {
            Operand base = write.written_address();
            const Operand displacement = number(std::exchange(base.value, 0));
            base.address = false;
            patcher_.emit("mov.u64", {offset_, base});
            patcher_.emit("add.u64", {offset_, offset_, displacement});
            patcher_.call(stamper_name,
                          {offset_, number(uint64_t{size_of(write.type)} * write.elements)},
                          count_);
            patcher_.emit("setp.eq.u32", {patcher_.flag, count_, number(0)});
            patcher_.detour([&] {
                patcher_.record(RecordList::reached, patcher_.suspect_of(write, stray_write));
                for (const uint32_t reg : write.registers_written()) {
                    const uint32_t bits = 8 * size_of(patcher_.type_of(Operand::reg(reg)));
                    patcher_.emit(fmt::format("mov.b{}", bits), {Operand::reg(reg), number(0)});
                }
                patcher_.emit("bra", {after});
            });
        });
        note_infs(write);
        patcher_.keep(write);
        patcher_.place(after);
    }

    /// The pass for NaNs doesn't see an Inf, which has no payload. A screen tests for both at once.
    void note_infs(const Instruction& write) {
        for_each_output(patcher_, write, [&](const RealOperand& output) {
            if (is_inf(output.operand.value, output.operand.literal)) return;
            test_for_nan_or_inf(patcher_, output);
            if (!patcher_.is_screen()) {
                const Operand is_special = patcher_.new_register(Type::pred);
                patcher_.emit("mov.pred", {is_special, patcher_.flag});
                test_for_nan(patcher_, {&output, 1});
                patcher_.emit("xor.pred", {patcher_.flag, patcher_.flag, is_special});
            }
            patcher_.record_if_flag(RecordList::reached,
                                    [&] { return patcher_.suspect_of(write, stored_inf); });
        });
    }

    /// Takes an address and a count of bytes. Stamps those words and gives 1; or 0, if no range has
    /// them.
    void define_stamper() {
        const Operand stray = patcher_.new_label(), again = patcher_.new_label();
        const Operand bytes = wide(), is_allowed = narrow();
        patcher_.emit("ld.param.u64", {offset_, patcher_.parameter(0)});
        patcher_.emit("ld.param.u64", {bytes, patcher_.parameter(1)});
        patcher_.emit("mov.u32", {is_allowed, number(0)});
        find_range();
        patcher_.emit("ld.global.nc.v2.u64",
                      {Operand::group(Operand::Kind::vector, {begin_, size_}), range_.at()});
        patcher_.emit("sub.u64", {offset_, offset_, begin_});
        patcher_.emit("setp.ge.u64", {patcher_.flag, offset_, size_});
        patcher_.emit("bra", {stray}, patcher_.flag);
        patcher_.emit("sub.u64", {size_, size_, offset_});
        patcher_.emit("setp.lt.u64", {patcher_.flag, size_, bytes});
        patcher_.emit("bra", {stray}, patcher_.flag);

        patcher_.emit("ld.global.nc.u64", {begin_, range_.at(offsetof(WritableRange, stamps))});
        patcher_.emit("and.b64", {offset_, offset_, number(~uint64_t{3})});
        patcher_.emit("add.u64", {begin_, begin_, offset_});
        const Operand thread = patcher_.read_thread_number();
        patcher_.emit("ld.global.nc.u32",
                      {count_, patcher_.watch_memory(offsetof(WatchMemory, first_stamp))});
        patcher_.emit("add.u32", {count_, count_, thread});
        patcher_.emit("add.u64", {size_, begin_, bytes});
        patcher_.place(again);
        patcher_.emit("st.global.u32", {begin_.at(), count_});
        patcher_.emit("add.u64", {begin_, begin_, number(4)});
        patcher_.emit("setp.lt.u64", {patcher_.flag, begin_, size_});
        patcher_.emit("bra", {again}, patcher_.flag);
        patcher_.emit("mov.u32", {is_allowed, number(1)});
        patcher_.place(stray);
        patcher_.emit("st.param.b32", {patcher_.result(), is_allowed});
        patcher_.emit("ret", {});
    }

    /// Points `range_` at the last range that begins at or before `offset_`, or at the first.
    void find_range() {
        const Operand again = patcher_.new_label();
        patcher_.emit("ld.global.nc.u64",
                      {range_, patcher_.watch_memory(offsetof(WatchMemory, ranges))});
        patcher_.emit("ld.global.nc.u32",
                      {count_, patcher_.watch_memory(offsetof(WatchMemory, range_count))});
        patcher_.place(again);
        patcher_.emit("shr.u32", {half_, count_, number(1)});
        patcher_.emit("mad.wide.u32", {size_, half_, number(sizeof(WritableRange)), range_});
        patcher_.emit("ld.global.nc.u64", {begin_, size_.at()});
        patcher_.emit("setp.le.u64", {patcher_.flag, begin_, offset_});
        patcher_.emit("selp.b64", {range_, size_, range_, patcher_.flag});
        patcher_.emit("sub.u32", {count_, count_, half_});
        patcher_.emit("setp.gt.u32", {patcher_.flag, count_, number(1)});
        patcher_.emit("bra", {again}, patcher_.flag);
    }

    /// `malloc` takes from the copy's own heap. The others do nothing, and give 0.
    void define(const std::string& name) {
        if (name == "malloc") {
            patcher_.emit("ld.param.u64", {size_, patcher_.parameter(0)});
            patcher_.emit("min.u64", {size_, size_, number(uint64_t{1} << 40)});
            patcher_.emit("add.u64", {size_, size_, number(16)});
            patcher_.emit("and.b64", {size_, size_, number(~uint64_t{15})});
            patcher_.emit("atom.global.add.u64",
                          {begin_, patcher_.watch_memory(offsetof(WatchMemory, heap_next)), size_});
            patcher_.emit("add.u64", {size_, size_, begin_});
            patcher_.emit("ld.global.u64",
                          {offset_, patcher_.watch_memory(offsetof(WatchMemory, heap_end))});
            patcher_.emit("setp.le.u64", {patcher_.flag, size_, offset_});
            patcher_.emit("selp.b64", {begin_, begin_, number(0), patcher_.flag});
            patcher_.emit("st.param.b64", {patcher_.result(), begin_});
        } else if (name == "vprintf") {
            patcher_.emit("st.param.b32", {patcher_.result(), number(0)});
        }
        patcher_.emit(name == "__assertfail" ? "exit" : "ret", {});
    }

    Patcher& patcher_;
    std::set<uint32_t> pointers_parameters_;
    const Operand offset_ = wide(), range_ = wide(), begin_ = wide(), size_ = wide();
    const Operand count_ = narrow(), half_ = narrow();
};

/// A launch can't rely on reading its own writes to a surface, so they need not be made.
void drop_surface_writes(Patcher& patcher) {
    for (const Instruction& instruction : patcher.original.body) {
        if (instruction.op != Op::sust && !instruction.text.starts_with("sured"))
            patcher.keep(instruction);
    }
}

void confine_for_watch(Patcher& patcher) {
    Confinement(patcher).run([](const Instruction&) {});
}

template <Screen screen>
void confine_as_screen(Patcher& patcher) {
    if (patcher.original.name != stamper_name) patcher.become_screen();
    Swallowing swallowing(patcher, screen == Screen::exact);
    Confinement(patcher).run([&](const Instruction& next) { swallowing.before(next); });
}

/// Leaves them for `Confinement` to give bodies to.
void replace_runtime_functions(Module& module) {
    for (Function& function : module.functions) {
        if (function.is_defined || std::ranges::count(replaced_functions, function.name) == 0)
            continue;
        function.name.insert(0, replaced_prefix);
        function.linkage.clear();
        function.is_defined = true;
        function.body = {Instruction("ret", {})};
    }
}

/// With no call through a pointer and no function's address taken, ptxas is free of the calling
/// convention, under which a virtual call saves and loads most registers.
void empty_function_tables(Module& module, std::string_view kernel) {
    const std::set<std::string> named = names_used_by(module, kernel);
    for (Variable& table : module.variables) {
        if (!named.contains(table.name)) table.references.clear();
    }
}

/// With no call left, ptxas sees which writes are local, and keeps uniform values in its uniform
/// registers. A large kernel would take too long to compile that way.
void flatten_if_small(Module& module, std::string_view kernel) {
    constexpr uint64_t most_instructions = 20'000;
    if (kernel.empty() || may_recurse(module) || inlined_size(module, kernel) > most_instructions)
        return;
    inline_calls(module, [](const Function&) { return true; });
    keep_only(module, kernel);
    for (Function& function : module.functions) {
        for (Instruction& instruction : function.body) instruction.location = no_index;
    }
}

void prepare_module(const WatchTarget& target) {
    replace_runtime_functions(target.module);
    empty_function_tables(target.module, target.contexts.conventions.only_kernel);
    add_function(target.module, std::string(stamper_name), {Type::b64, Type::b64}, Type::b32);
}

}  // namespace

Suspects watch_confined(const WatchTarget& target) {
    prepare_module(target);
    return patch_functions(
        target, {patch_for_chosen_blocks, confine_for_watch, patch_for_nans, drop_surface_writes});
}

void screen_confined(const WatchTarget& target, Screen screen) {
    prepare_module(target);
    const Patch confine = screen == Screen::exact ? confine_as_screen<Screen::exact>
                                                  : confine_as_screen<Screen::quick>;
    patch_functions(target, {confine, drop_surface_writes});
    flatten_if_small(target.module, target.contexts.conventions.only_kernel);
}

}  // namespace nancast::ptx
