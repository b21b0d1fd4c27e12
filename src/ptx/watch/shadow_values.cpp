#include "ptx/watch/shadow_values.h"

#include <algorithm>
#include <bit>

#include "ptx/semantics/numbers.h"
#include "ptx/watch/precision.h"

namespace nancast::ptx {
namespace {

Operand vector_of(std::vector<Operand> elements) {
    return Operand::group(Operand::Kind::vector, std::move(elements));
}

/// The same for a call's argument as for the callee's parameter, and likewise for a result.
uint32_t parameter_place(const Function& function, uint32_t variable) {
    constexpr uint32_t result = 0xff;
    if (std::ranges::count(function.results, variable) > 0) return result;
    const auto own = std::ranges::find(function.parameters, variable);
    if (own != function.parameters.end()) return uint32_t(own - function.parameters.begin());
    for (const Instruction& call : function.body) {
        if (call.op != Op::call) continue;
        const std::vector<Operand>& arguments = call.operands[2].elements;
        const auto found = std::ranges::find(arguments, variable, &Operand::index);
        if (found != arguments.end()) return uint32_t(found - arguments.begin());
    }
    return result;
}

}  // namespace

bool has_shadowed_result(const Function& function, const Instruction& instruction,
                         const Context& context) {
    if (context.kind != FileKind::user || !is_real(instruction.type)) return false;
    if (moves_to(function, instruction, call_mark_stem))
        return moves_to(function, instruction, std::string(call_mark_stem) + "result");
    // An intrinsic is plain arithmetic, and a conversion is how a value reaches a call's marks.
    if (context.math != nullptr && !context.call.starts_with("__") &&
        !(instruction.op == Op::cvt && is_real(instruction.source_type) &&
          instruction.type != instruction.source_type))
        return false;
    const Op op = instruction.op;
    return op == Op::cvt || (op >= Op::add && op <= Op::tanh && op != Op::rem);
}

bool carries_shadows(const Function& function, const Instruction& instruction,
                     const Context& context, bool has_halves) {
    if ((instruction.op != Op::ld && instruction.op != Op::st) || context.math != nullptr)
        return false;
    const uint32_t size = size_of(instruction.type);
    if (!is_real(instruction.type) && !(has_halves && (size == 2 || size == 4))) return false;
    const Operand& address = instruction.accessed_address();
    if (instruction.space == Space::param) {
        return address.kind == Operand::Kind::variable &&
               !(function.is_kernel &&
                 std::ranges::count(function.parameters, address.index) > 0) &&
               (!function.is_kernel || context.is_watched());
    }
    return context.is_watched() &&
           (instruction.space == Space::local || instruction.space == Space::shared ||
            (instruction.space == Space::generic && address.is_reg()));
}

bool uses_halves(const Module& module) {
    return std::ranges::any_of(module.functions, [](const Function& function) {
        return std::ranges::any_of(function.body, is_narrow_float, &Instruction::type);
    });
}

bool shadows_memory(const Module& module, const Contexts& contexts) {
    const bool has_halves = uses_halves(module);
    return std::ranges::any_of(module.functions, [&](const Function& function) {
        return std::ranges::any_of(function.body, [&](const Instruction& store) {
            return store.op == Op::st &&
                   carries_shadows(function, store, contexts.of(store), has_halves);
        });
    });
}

ShadowValues::ShadowValues(Patcher& patcher) : patcher_(patcher) {
    find_shadowed_parts();
    for (const auto& [part, kept] : kept_) patcher_.emit("mov.b32", {kept.tag, number(0)});
    thread_ = compute("mov.b32", Type::b32, {patcher_.read_thread_number()});
    Operand size = number(1);
    for (const char* axis : {"%ntid.x", "%ntid.y", "%ntid.z"}) {
        size =
            compute("mul.lo.u32", Type::b32,
                    {compute("mov.u32", Type::b32, {patcher_.target.module.special(axis)}), size});
    }
    block_ =
        compute("sub.u32", Type::b32, {thread_, compute("rem.u32", Type::b32, {thread_, size})});
}

Operand ShadowValues::compute(std::string_view mnemonic, Type result,
                              std::vector<Operand> sources) {
    Operand reg = patcher_.new_register(result);
    sources.insert(sources.begin(), reg);
    patcher_.emit(mnemonic, std::move(sources));
    return reg;
}

Operand ShadowValues::setting(size_t member, Type type) {
    const uint32_t variable = patcher_.target.module.find_variable(PrecisionMemory::variable);
    return compute(typed("ld.const", type), type,
                   {Operand::of(Operand::Kind::module_variable, variable).at(int64_t(member))});
}

std::vector<ShadowValues::Transfer> ShadowValues::transfers_of(const Instruction& instruction) {
    std::vector<Transfer> transfers;
    const Op op = instruction.op;
    const bool resizes =
        op == Op::cvt && !is_float(instruction.type) && !is_float(instruction.source_type);
    if (op != Op::mov && op != Op::selp && op != Op::shfl && !resizes) return transfers;
    const Operand &to = op == Op::shfl ? parts_of(instruction.operands[0])[0]
                                       : instruction.operands[0],
                  &from = instruction.operands[1];
    for (int half = 0; half < (resizes ? 1 : 2); ++half) {
        if (to.elements.size() == 2 && to.elements[size_t(half)].is_reg()) {
            transfers.push_back({{to.elements[size_t(half)].index, 0}, {{from, half}}});
        } else if (to.is_reg() && from.elements.size() == 2) {
            transfers.push_back({{to.index, half}, {{from.elements[size_t(half)], 0}}});
        } else if (to.is_reg()) {
            transfers.push_back({{to.index, half}, {{from, half}}});
            if (op == Op::selp) transfers.back().from.emplace_back(instruction.operands[2], half);
        }
    }
    return transfers;
}

bool ShadowValues::carries(const Instruction& instruction) const {
    return carries_shadows(patcher_.original, instruction, patcher_.context_of(instruction),
                           has_halves_);
}

int ShadowValues::halves_in(const Instruction& access) const {
    return !is_real(access.type) && size_of(access.type) == 4 ? 2 : 1;
}

void ShadowValues::find_shadowed_parts() {
    const auto add = [&](Part part) {
        if (!kept_.contains(part))
            kept_[part] = {patcher_.new_register(Type::f64), patcher_.new_register(Type::b32)};
    };
    std::vector<Transfer> transfers;
    for (const Instruction& instruction : patcher_.original.body) {
        if (has_shadowed_result(patcher_.original, instruction, patcher_.context_of(instruction))) {
            add({instruction.operands[0].index, 0});
        } else if (instruction.op == Op::ld && carries(instruction)) {
            for (const uint32_t reg : instruction.registers_written()) {
                for (int half = 0; half < halves_in(instruction); ++half) add({reg, half});
            }
        } else {
            std::ranges::move(transfers_of(instruction), std::back_inserter(transfers));
        }
    }
    // A loop may carry a value back to an earlier copy.
    for (size_t known = 0; known != kept_.size();) {
        known = kept_.size();
        for (const auto& [to, from] : transfers) {
            if (std::ranges::any_of(
                    from, [&](const auto& source) { return has(source.first, source.second); }))
                add(to);
        }
    }
}

ShadowValues::Kept ShadowValues::kept(const Operand& operand, int half) const {
    return has(operand, half) ? kept_.at({operand.index, half})
                              : Kept{double_literal(0), number(0)};
}

Operand ShadowValues::as_double(const Operand& operand, Type type) {
    if (!operand.is_reg()) {
        const uint64_t bits = literal_bits(operand, type);
        if (is_real(type))
            return compute("mov.f64", Type::f64, {double_literal(real_value({}, type, bits))});
    }
    if (type == Type::f64) return compute("mov.f64", Type::f64, {operand});
    if (!is_real(type)) return compute(typed("cvt.rn.f64", type), Type::f64, {operand});
    Operand value = operand;
    if (size_of(type) == 2) {
        if (size_of(patcher_.type_of(value)) > 2)
            value = compute("cvt.u16.u32", Type::b16, {value});
        // A bfloat16 is the top of a float, and older cards have no conversion for it.
        value = type == Type::f16
                    ? compute("cvt.f32.f16", Type::f32, {value})
                    : compute("mov.b32", Type::f32,
                              {vector_of({compute("mov.b16", Type::b16, {number(0)}), value})});
    }
    return compute("cvt.f64.f32", Type::f64, {value});
}

ShadowOperand ShadowValues::read(const Operand& operand, Type type) {
    const Operand real = as_double(operand, type);
    if (!has(operand, 0) || !is_real(type)) return {real, real, number(0)};
    const auto [shadow, tag] = kept(operand, 0);
    patcher_.emit("setp.ne.u32", {patcher_.flag, tag, number(0)});
    return {real, compute("selp.f64", Type::f64, {shadow, real, patcher_.flag}),
            compute("mov.b32", Type::b32, {tag})};
}

void ShadowValues::write(const Operand& reg, const Operand& shadow, const Operand& tag) {
    patcher_.emit("mov.f64", {kept(reg, 0).shadow, shadow});
    patcher_.emit("mov.b32", {kept(reg, 0).tag, tag});
    if (has(reg, 1)) patcher_.emit("mov.b32", {kept(reg, 1).tag, number(0)});
}

void ShadowValues::keep(const Instruction& instruction) {
    if (carries(instruction)) return keep_access(instruction);
    // The shadows go first, since a shuffle's lane or a choice's condition may be overwritten.
    std::map<Part, Kept> copied;
    for (const auto& [to, from] : transfers_of(instruction)) {
        if (!kept_.contains(to)) continue;
        Kept value = kept(from[0].first, from[0].second);
        if (instruction.op == Op::selp) {
            const Kept other = kept(from[1].first, from[1].second);
            value = {
                compute("selp.f64", Type::f64,
                        {value.shadow, other.shadow, instruction.operands[3]}),
                compute("selp.b32", Type::b32, {value.tag, other.tag, instruction.operands[3]})};
        } else if (instruction.op == Op::shfl) {
            const std::vector words{patcher_.new_register(Type::b32),
                                    patcher_.new_register(Type::b32),
                                    compute("mov.b32", Type::b32, {value.tag})};
            patcher_.emit("mov.b64", {vector_of({words[0], words[1]}),
                                      compute("mov.f64", Type::f64, {value.shadow})});
            for (const Operand& word : words) {
                std::vector<Operand> operands = instruction.operands;
                operands[0] = operands[1] = word;
                patcher_.emit(instruction.text, operands);
            }
            value = {compute("mov.b64", Type::f64, {vector_of({words[0], words[1]})}), words[2]};
        }
        copied[to] = value;
    }
    patcher_.keep(instruction);
    for (const uint32_t reg : instruction.registers_written()) {
        for (const Part& part : {Part{reg, 0}, Part{reg, 1}}) {
            if (!kept_.contains(part)) continue;
            if (copied.contains(part))
                patcher_.emit("mov.f64", {kept_[part].shadow, copied[part].shadow});
            patcher_.emit("mov.b32",
                          {kept_[part].tag, copied.contains(part) ? copied[part].tag : number(0)});
        }
    }
}

/// A word that tells the address from its owner's others, and the number of that thread or block.
std::pair<Operand, Operand> ShadowValues::key_of(const Instruction& access) {
    constexpr uint32_t in_local = 1U << 28, in_shared = 2U << 28, in_call = 3U << 28;
    Operand base = access.accessed_address();
    const auto offset = static_cast<uint32_t>(base.value);
    base.address = false;
    base.value = 0;
    if (access.space == Space::param) {
        const uint32_t place =
            in_call + (parameter_place(patcher_.original, base.index) << 16) + offset;
        return {compute("mov.b32", Type::b32, {number(place)}), thread_};
    }
    if (!base.is_reg()) base = compute("mov.u64", Type::b64, {base});
    const auto place = [&](const Operand& address, uint32_t space) {
        const bool is_wide = size_of(patcher_.type_of(address)) == 8;
        return compute("add.u32", Type::b32,
                       {is_wide ? compute("cvt.u32.u64", Type::b32, {address}) : address,
                        number(space + offset)});
    };
    if (access.space == Space::local) return {place(base, in_local), thread_};
    if (access.space == Space::shared) return {place(base, in_shared), block_};
    Operand word = place(base, 0), owner = number(0);
    for (const bool is_local : {false, true}) {
        const std::string space = is_local ? "local" : "shared";
        const Operand is_in = compute("isspacep." + space, Type::pred, {base});
        const Operand within = compute("cvta.to." + space + ".u64", Type::b64, {base});
        word = compute("selp.b32", Type::b32,
                       {place(within, is_local ? in_local : in_shared), word, is_in});
        owner = compute("selp.b32", Type::b32, {is_local ? thread_ : block_, owner, is_in});
    }
    return {word, owner};
}

/// The check covers the value's bits, so a shadow goes stale when anything else changes them.
ShadowValues::Slot ShadowValues::slot_for(const std::pair<Operand, Operand>& key, uint32_t offset,
                                          const Operand& value, Type type, int half) {
    const auto word = [&](const char* mnemonic, std::vector<Operand> sources) {
        return compute(mnemonic, Type::b32, std::move(sources));
    };
    const Type held = value.is_reg() ? patcher_.type_of(value) : type;
    Operand bits = compute(size_of(held) == 8   ? "mov.b64"
                           : size_of(held) == 4 ? "mov.b32"
                                                : "mov.b16",
                           size_of(held) == 8   ? Type::b64
                           : size_of(held) == 4 ? Type::b32
                                                : Type::b16,
                           {value});
    if (size_of(type) == 8)
        bits = compute("xor.b64", Type::b64,
                       {bits, compute("shr.u64", Type::b64, {bits, number(32)})});
    if (size_of(held) != 4) bits = word(size_of(held) == 8 ? "cvt.u32.u64" : "cvt.u32.u16", {bits});
    if (type != Type::f32 && type != Type::f64)
        bits = word("bfe.u32", {bits, number(16 * uint64_t(half)), number(16)});

    const Operand hash = word(
        "mul.lo.u32",
        {word("add.u32", {key.first, number(offset + 2 * uint32_t(half))}), number(0x9e3779b1)});
    // Neighbouring threads get neighbouring slots.
    const Operand index =
        word("and.b32", {word("add.u32", {word("shr.u32", {hash, number(8)}), key.second}),
                         setting(offsetof(PrecisionMemory, slot_mask), Type::u32)});
    return {compute("mad.wide.u32", Type::b64,
                    {index, number(16), setting(offsetof(PrecisionMemory, slots), Type::u64)}),
            word("xor.b32", {word("mad.lo.u32", {key.second, number(0x85ebca6b), hash}), bits})};
}

void ShadowValues::keep_access(const Instruction& access) {
    const std::pair key = key_of(access);
    patcher_.keep(access);
    uint32_t offset = 0;
    for (const Operand& value : access.accessed_values()) {
        for (int half = 0; half < halves_in(access) && value.kind != Operand::Kind::sink; ++half) {
            const auto [address, check] = slot_for(key, offset, value, access.type, half);
            const auto [shadow, tag] = kept(value, half);
            const Operand stamp = patcher_.new_register(Type::b64);
            if (access.op == Op::st) {
                patcher_.emit("mov.b64",
                              {stamp, vector_of({check, compute("mov.b32", Type::b32, {tag})})});
                patcher_.emit(
                    "st.global.v2.b64",
                    {address.at(), vector_of({compute("mov.b64", Type::b64,
                                                      {compute("mov.f64", Type::f64, {shadow})}),
                                              stamp})});
                continue;
            }
            const Operand bits = patcher_.new_register(Type::b64);
            patcher_.emit("ld.global.v2.b64", {vector_of({bits, stamp}), address.at()});
            patcher_.emit("mov.b64", {shadow, bits});
            patcher_.emit("mov.b64", {vector_of({patcher_.spare, tag}), stamp});
            patcher_.emit("setp.eq.u32", {patcher_.flag, patcher_.spare, check});
            patcher_.emit("selp.b32", {tag, tag, number(0), patcher_.flag});
        }
        if (access.op == Op::ld && halves_in(access) == 1 && has(value, 1))
            patcher_.emit("mov.b32", {kept(value, 1).tag, number(0)});
        offset += size_of(access.type);
    }
}

}  // namespace nancast::ptx
