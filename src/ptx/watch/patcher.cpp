#include "ptx/watch/patcher.h"

#include <algorithm>

#include "ptx/watch/tidying.h"

namespace nancast::ptx {
namespace {

/// Holds the address of each thread's record, for the functions that the kernel calls.
constexpr const char* records_name = "nancast_watch_records";

constexpr size_t most_suspects = 0xfff0;

}  // namespace

Suspects::Key Suspects::key_of(const Module& module, const Instruction& instruction,
                               const Context& context) {
    if (context.blamed == no_index) return {};
    const Location& at = module.locations[context.blamed];
    return {at.file, at.line, operation_name(instruction, context)};
}

uint32_t Suspects::add(const Module& module, const Instruction& instruction,
                       const Context& context) {
    const Key key = key_of(module, instruction, context);
    const auto [found, is_new] = numbers_.try_emplace(key, 0);
    if (is_new) {
        if (suspects_.size() < most_suspects)
            suspects_.push_back({context.blamed, std::get<2>(key)});
        found->second = static_cast<uint32_t>(suspects_.size());
    }
    return found->second;
}

uint32_t Suspects::find(const Module& module, const Instruction& instruction,
                        const Context& context) const {
    const auto found = numbers_.find(key_of(module, instruction, context));
    return found == numbers_.end() ? 0 : found->second;
}

const Suspects::Suspect* Suspects::at(uint32_t number) const {
    return number - 1 < suspects_.size() ? &suspects_[number - 1] : nullptr;
}

Patcher::Patcher(const WatchTarget& watched, Function& patched, Suspects& suspects)
    : target(watched), function(patched), original(patched), suspects_(suspects) {
    function.body.clear();
    flag = new_register(Type::pred);
    for (Operand* reg : {&word, &spare, &entry_}) *reg = new_register(Type::b32);
    for (Operand* reg : {&record_, &cursor_, &limit_}) *reg = new_register(Type::b64);
    has_mark_ = std::ranges::any_of(original.body, [&](const Instruction& instruction) {
        return marks_record(original, instruction);
    });
}

void Patcher::emit(std::string_view mnemonic, std::vector<Operand> operands, const Operand& guard) {
    function.body.emplace_back(mnemonic, std::move(operands)).guard = guard;
}

void Patcher::keep(const Instruction& instruction) {
    function.body.push_back(instruction);
    if (!marks_record(original, instruction)) return;
    emit("cvta.to.global.u64", {record_, instruction.operands[0]});
    if (target.module.find_variable(records_name) != no_index) {
        emit("st.shared.u64", {shared_slot(), record_});
    }
}

Operand Patcher::new_register(Type type) {
    return Operand::reg(function.add_register(type, "%watch"));
}

Operand Patcher::new_label() {
    return Operand::label(function.add_label("$watch"));
}

void Patcher::place(const Operand& label) {
    function.body.push_back(Instruction::label(label.index));
}

void Patcher::only_if(Operand condition, const std::function<void()>& body) {
    const Operand after = new_label();
    condition.negated = !condition.negated;
    emit("bra", {after}, condition);
    body();
    place(after);
}

Operand Patcher::shared_slot() {
    Module& module = target.module;
    if (module.find_variable(records_name) == no_index) {
        Variable& records = module.variables.emplace_back();
        records.name = records_name;
        records.space = Space::shared;
        records.type = Type::b64;
        records.alignment = 8;
        records.is_array = true;
        records.count = target.layout.block_size;
    }
    const uint32_t records = module.find_variable(records_name);
    emit("mov.u32", {entry_, Operand::of(Operand::Kind::module_variable, records)});
    emit("mov.u32", {spare, module.special("%tid.x")});
    emit("mad.lo.u32", {entry_, spare, number(8), entry_});
    return entry_.at();
}

void Patcher::record(RecordList list, const Operand& suspect) {
    const RecordLayout& layout = target.layout;
    const uint64_t first = list == RecordList::reached ? 0 : layout.reached_count;
    const uint64_t count = list == RecordList::reached ? layout.reached_count : layout.noted_count;
    if (!has_mark_) emit("ld.shared.u64", {record_, shared_slot()});
    emit("mov.u32", {spare, suspect});
    emit("add.u64", {cursor_, record_, number(2 * first - 2)});
    emit("add.u64", {limit_, record_, number(2 * (first + count - 1))});
    const Operand again = new_label();
    place(again);
    emit("add.u64", {cursor_, cursor_, number(2)});
    emit("ld.global.u16", {entry_, cursor_.at()});
    emit("setp.ne.u32", {flag, entry_, spare});
    emit("setp.ne.and.u32", {flag, entry_, number(0), flag});
    emit("setp.ne.and.u64", {flag, cursor_, limit_, flag});
    emit("bra", {again}, flag);
    emit("st.global.u16", {cursor_.at(), spare});
}

Operand Patcher::suspect_of(const Instruction& instruction) {
    return number(suspects_.add(target.module, instruction, context_of(instruction)));
}

const Context& Patcher::context_of(const Instruction& instruction) const {
    return target.contexts.of(instruction);
}

Suspects patch_functions(const WatchTarget& target, const std::function<void(Patcher&)>& patch) {
    Suspects suspects;
    Module& module = target.module;
    // The kernel comes last, when it is known whether the others need the record's address.
    for (const bool kernels : {false, true}) {
        for (Function& function : module.functions) {
            if (!function.is_defined || function.is_kernel != kernels) continue;
            if (module.is_debug()) tidy(function);
            Patcher patcher(target, function, suspects);
            patch(patcher);
            for (Instruction& instruction : function.body) instruction.location = no_index;
        }
    }
    module.target = module.target.substr(0, module.target.find(','));
    module.sections.clear();
    module.files.clear();
    return suspects;
}

std::string typed(std::string_view mnemonic, Type type) {
    return std::string(mnemonic) + "." + std::string(name_of(type));
}

}  // namespace nancast::ptx
