// After Courbet, "NSan: A Floating-Point Numerical Sanitizer" (2021).
#include <algorithm>
#include <bit>

#include "ptx/watch/precision.h"
#include "ptx/watch/shadow_values.h"

namespace nancast::ptx {
namespace {

/// A value whose error is more than this share of it carries a suspect.
constexpr double notable_error = 1e-3;

class PrecisionPass {
public:
    PrecisionPass(Patcher& patcher, bool traces) : patcher_(patcher), traces_(traces) {}

    void run() {
        for (const Instruction& instruction : patcher_.original.body) {
            if (!instruction.is_guarded() || !instruction.has_destination()) {
                patch(instruction);
            } else {
                Instruction unguarded = instruction;
                unguarded.guard = {};
                patcher_.only_if(instruction.guard, [&] { patch(unguarded); });
            }
        }
    }

private:
    using Sources = std::vector<ShadowOperand>;
    using StepKind = PrecisionStep::Kind;

    Operand wide(std::string_view mnemonic, std::vector<Operand> sources) {
        return values_.compute(std::string(mnemonic) + ".f64", Type::f64, std::move(sources));
    }
    Operand test(std::string_view mnemonic, std::vector<Operand> sources) {
        return values_.compute(mnemonic, Type::pred, std::move(sources));
    }
    Operand word(std::string_view mnemonic, std::vector<Operand> sources) {
        return values_.compute(mnemonic, Type::b32, std::move(sources));
    }

    void patch(const Instruction& instruction) {
        const Function& function = patcher_.original;
        const Context& context = patcher_.context_of(instruction);
        const bool decides = context.may_hide() && is_real(instruction.source_type) &&
                             (instruction.op == Op::setp || instruction.op == Op::set ||
                              instruction.has(Flag::integral)) &&
                             std::ranges::any_of(instruction.operands, [&](const Operand& operand) {
                                 return values_.may_have_shadow(operand);
                             });
        if (moves_to(function, instruction, call_mark_stem)) {
            patch_call_mark(instruction);
        } else if (decides && instruction.op != Op::cvt) {
            patch_comparison(instruction);
        } else if (decides) {
            patch_rounding(instruction);
        } else if (has_shadowed_result(function, instruction, context) &&
                   !instruction.has(Flag::integral)) {
            const Sources sources = sources_of(instruction, instruction.operands.size() - 1);
            patcher_.keep(instruction);
            finish(instruction, sources, shadow_of(instruction, sources));
        } else if (instruction.is_guarded() && instruction.op == Op::st) {
            Instruction unguarded = instruction;
            unguarded.guard = {};
            patcher_.only_if(instruction.guard, [&] { values_.keep(unguarded); });
        } else {
            values_.keep(instruction);
        }
        if (patcher_.target.contexts.marks_alarm(function, instruction))
            patcher_.record(RecordList::noted, patcher_.suspect_of(instruction, alarm_operation));
        for_each_output(patcher_, instruction,
                        [&](const RealOperand& output) { check_output(instruction, output); });
    }

    Sources sources_of(const Instruction& instruction, size_t count) {
        Sources sources;
        for (const Operand& operand : std::span(instruction.operands).subspan(1, count))
            sources.push_back(values_.read(operand, instruction.source_type));
        return sources;
    }

    Operand shadow_of(const Instruction& instruction, const Sources& sources) {
        std::vector<Operand> shadows;
        for (const ShadowOperand& source : sources) shadows.push_back(source.shadow);
        const Op op = instruction.op;
        const std::string name = instruction.text.substr(0, instruction.text.find('.'));
        Operand result = shadows[0];
        if (op == Op::rsqrt) {
            result = wide("rcp.rn", {wide("sqrt.rn", shadows)});
        } else if (op >= Op::sin && op <= Op::tanh) {
            // These exist only for floats, so the shadow has its argument's error and none of
            // theirs.
            const Operand argument = values_.compute("cvt.rn.f32.f64", Type::f32, shadows);
            result = values_.as_double(values_.compute(name + ".approx.f32", Type::f32, {argument}),
                                       Type::f32);
        } else if (op != Op::cvt) {
            result = wide(op >= Op::abs && op <= Op::copysign ? name : name + ".rn", shadows);
        }
        if (instruction.has(Flag::sat) || instruction.has(Flag::relu))
            result = wide("max", {result, double_literal(0)});
        return instruction.has(Flag::sat) ? wide("min", {result, double_literal(1)}) : result;
    }

    /// Gives the destination of an instruction that was just kept its shadow.
    void finish(const Instruction& instruction, const Sources& sources, const Operand& shadow) {
        const Operand &destination = instruction.operands[0],
                      real = values_.as_double(destination, instruction.type);
        const Operand suspect = patcher_.suspect_of(instruction);
        if (traces_)
            return values_.write(
                destination, shadow,
                log(StepKind::operation, instruction, {real, shadow, number(0)}, sources));
        Operand inherited = word("mov.b32", {number(0)});
        for (const ShadowOperand& source : sources)
            inherited = word("max.u32", {inherited, source.tag});
        const Operand blame = word("selp.b32", {inherited, number(suspect.value + 1),
                                                test("setp.gt.u32", {inherited, number(1)})});
        const Operand is_notable =
            test("setp.gt.f64",
                 {wide("abs", {wide("sub.rn", {real, shadow})}),
                  wide("mul.rn", {wide("abs", {shadow}), double_literal(notable_error)})});
        values_.write(destination, shadow, word("selp.b32", {blame, number(1), is_notable}));
    }

    /// The marks of one call come in a row, with that of its result last.
    void patch_call_mark(const Instruction& mark) {
        const auto is = [&](const char* name) {
            return moves_to(patcher_.original, mark, std::string(call_mark_stem) + name);
        };
        if (is("given"))
            return patcher_.emit(
                "mov.f64", {mark.operands[0], values_.read(mark.operands[1], Type::f64).shadow});
        patcher_.keep(mark);
        if (is("x")) arguments_.clear();
        if (is("x") || is("y")) arguments_.push_back(values_.read(mark.operands[1], Type::f64));
        if (is("shadow")) call_shadow_ = mark.operands[0];
        if (has_shadowed_result(patcher_.original, mark, patcher_.context_of(mark)))
            finish(mark, arguments_, call_shadow_);
    }

    /// Notes a decision where it `turns`. The result holds where the shadows are to make it.
    Operand note_decision(const Instruction& instruction, const Sources& sources,
                          const Operand& turns) {
        const Operand suspect = patcher_.suspect_of(instruction);
        patcher_.only_if(turns, [&] {
            if (!traces_) return patcher_.record(RecordList::noted, suspect);
            log(StepKind::decision, instruction, {double_literal(0), double_literal(0), number(0)},
                sources);
        });
        if (!traces_) return {};
        // Past a decision of the shadows, a real value may have become NaN.
        const Operand deciding = values_.setting(offsetof(PrecisionMemory, deciding), Type::u32);
        const Operand is_lost = test(
            "setp.nan.and.f64",
            {sources[0].real, sources.back().real, test("setp.ne.u32", {deciding, number(0)})});
        return test("setp.eq.or.u32", {deciding, suspect, is_lost});
    }

    void patch_comparison(const Instruction& instruction) {
        constexpr const char* names[] = {"",    "eq",  "ne",  "lt",  "le",  "gt",  "ge", "equ",
                                         "neu", "ltu", "leu", "gtu", "geu", "num", "nan"};
        const std::string setp = std::string("setp.") + names[size_t(instruction.compare)] + ".f64";
        const Sources sources = sources_of(instruction, 2);
        values_.keep(instruction);
        const Operand turns =
            test("xor.pred", {test(setp, {sources[0].real, sources[1].real}),
                              test(setp, {sources[0].shadow, sources[1].shadow})});
        const Operand follows = note_decision(instruction, sources, turns);
        const Operand& result = instruction.operands[0];
        if (traces_ && instruction.op == Op::setp && instruction.operands.size() == 3 &&
            result.is_reg())
            patcher_.emit("xor.pred", {result, result, test("and.pred", {turns, follows})});
    }

    /// A floor, a cast to an integer and the like. Its result is the real one's, so that what is
    /// left after it, as of `x - floor(x)`, has only the error of x.
    void patch_rounding(const Instruction& instruction) {
        constexpr const char* modes[] = {"", "cvt.rni", "cvt.rzi", "cvt.rmi", "cvt.rpi"};
        const std::string cvt = modes[size_t(instruction.rounding)];
        const Sources sources = sources_of(instruction, 1);
        values_.keep(instruction);
        Operand whole = wide(cvt + ".f64", {sources[0].real});
        const Operand other = wide(cvt + ".f64", {sources[0].shadow});
        const Operand follows =
            note_decision(instruction, sources, test("setp.ne.f64", {whole, other}));
        if (is_real(instruction.type)) {
            if (traces_) whole = wide("selp", {other, whole, follows});
            // An integer that is made of it has no shadow, and must follow too.
            if (traces_ && instruction.type == Type::f32)
                patcher_.emit("cvt.rn.f32.f64", {instruction.operands[0], other}, follows);
            finish(instruction, sources, whole);
        } else if (traces_) {
            patcher_.emit(typed(cvt, instruction.type) + ".f64", {instruction.operands[0], other},
                          follows);
        }
    }

    void check_output(const Instruction& instruction, const RealOperand& output) {
        if (!traces_ && !values_.may_have_shadow(output.operand)) return;
        const ShadowOperand value = values_.read(output.operand, output.type);
        if (traces_) return void(log(StepKind::output, instruction, value, {value}));
        const Operand size = wide("abs", {value.shadow});
        const Operand error = wide(
            "div.rn",
            {wide("abs", {wide("sub.rn", {value.real, value.shadow})}),
             wide("max", {size, values_.setting(offsetof(PrecisionMemory, floor), Type::f64)})});
        // A NaN or an Inf among the outputs is another pass's finding.
        patcher_.only_if(test("testp.finite.f64", {error}), [&] {
            const Operand entry =
                values_.compute("mad.wide.u32", Type::b64,
                                {patcher_.read_element_number(), number(sizeof(OutputError)),
                                 values_.setting(offsetof(PrecisionMemory, outputs), Type::u64)});
            for (const auto& [member, share] : {std::pair{offsetof(OutputError, error), error},
                                                {offsetof(OutputError, size), size}}) {
                const Operand known =
                    values_.compute("ld.global.f32", Type::f32, {entry.at(int64_t(member))});
                const Operand own = values_.compute("cvt.rn.f32.f64", Type::f32, {share});
                patcher_.emit("st.global.f32",
                              {entry.at(int64_t(member)),
                               values_.compute("max.f32", Type::f32, {known, own})});
            }
            patcher_.only_if(
                test("setp.gt.f64",
                     {error, values_.setting(offsetof(PrecisionMemory, tolerance), Type::f64)}),
                [&] {
                    patcher_.record(
                        RecordList::reached,
                        word("sub.u32", {word("max.u32", {value.tag, number(2)}), number(1)}));
                });
        });
    }

    /// Gives the tag that names the step, or 1 if the log is full.
    Operand log(StepKind kind, const Instruction& instruction, const ShadowOperand& result,
                const Sources& sources) {
        const Operand start = values_.setting(offsetof(PrecisionMemory, log), Type::u64);
        const Operand index =
            values_.compute("atom.global.add.u64", Type::b64, {start.at(), number(1)});
        const Operand fits = test("setp.lt.u64", {index, number(PrecisionLog::capacity)});
        patcher_.only_if(fits, [&] {
            const Operand step = values_.compute("mad.lo.u64", Type::b64,
                                                 {index, number(sizeof(PrecisionStep)), start});
            const auto store = [&](Type type, size_t member, const Operand& value) {
                patcher_.emit(typed("st.global", type),
                              {step.at(int64_t(offsetof(PrecisionLog, steps) + member)), value});
            };
            const auto store_value = [&](size_t member, const ShadowOperand& value) {
                store(Type::f64, member + offsetof(ShadowedValue, real), value.real);
                store(Type::f64, member + offsetof(ShadowedValue, shadow), value.shadow);
                store(Type::u32, member + offsetof(ShadowedValue, step), value.tag);
            };
            store(Type::u32, offsetof(PrecisionStep, kind), number(uint64_t(kind)));
            store(Type::u32, offsetof(PrecisionStep, thread), values_.thread_number());
            store(Type::u32, offsetof(PrecisionStep, function),
                  number(uint64_t(&patcher_.function - patcher_.target.module.functions.data())));
            store(Type::u32, offsetof(PrecisionStep, location), number(instruction.location));
            if (kind != StepKind::output)
                store(Type::u32, offsetof(PrecisionStep, suspect),
                      patcher_.suspect_of(instruction));
            store(Type::u8, offsetof(PrecisionStep, type), number(uint64_t(instruction.type)));
            store(Type::u8, offsetof(PrecisionStep, source_type),
                  number(uint64_t(instruction.source_type)));
            store(Type::u8, offsetof(PrecisionStep, source_count), number(sources.size()));
            store_value(offsetof(PrecisionStep, result), result);
            for (size_t i = 0; i < sources.size(); ++i)
                store_value(offsetof(PrecisionStep, sources) + i * sizeof(ShadowedValue),
                            sources[i]);
        });
        return word(
            "selp.b32",
            {word("add.u32", {word("cvt.u32.u64", {index}), number(ShadowedValue::first_step)}),
             number(1), fits});
    }

    Patcher& patcher_;
    const bool traces_;
    ShadowValues values_{patcher_};
    Sources arguments_;  ///< Of the math call whose marks are under way.
    Operand call_shadow_;
};

Suspects patch_for_precision(const WatchTarget& target, Patch patch) {
    Variable& memory = target.module.variables.emplace_back();
    memory.name = PrecisionMemory::variable;
    memory.linkage = ".visible";
    memory.space = Space::constant;
    memory.alignment = alignof(PrecisionMemory);
    memory.is_array = true;
    memory.count = sizeof(PrecisionMemory);
    return patch_functions(target, {patch});
}

}  // namespace

Suspects watch_precision(const WatchTarget& target) {
    return patch_for_precision(target,
                               [](Patcher& patcher) { PrecisionPass(patcher, false).run(); });
}

Suspects trace_precision(const WatchTarget& target) {
    return patch_for_precision(target,
                               [](Patcher& patcher) { PrecisionPass(patcher, true).run(); });
}

}  // namespace nancast::ptx
