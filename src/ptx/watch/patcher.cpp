#include "ptx/watch/patcher.h"

#include <algorithm>

#include <cstddef>
#include <cstring>

#include "base/error.h"

namespace nancast::ptx {
namespace {

constexpr size_t most_suspects = 0xfff0;

/// Recording is a call, since a copy of its loop at each place would double ptxas's time.
std::string recorder_name(RecordList list) {
    return list == RecordList::reached ? "nancast_record_reached" : "nancast_record_noted";
}

Operand add_parameter(Function& function, Type type) {
    const auto index = static_cast<uint32_t>(function.variables.size());
    Variable& parameter = function.variables.emplace_back();
    parameter.name = "nancast_parameter_" + std::to_string(index);
    parameter.space = Space::param;
    parameter.type = type;
    parameter.alignment = size_of(type);
    return Operand::of(Operand::Kind::variable, index);
}

}  // namespace

Suspects::Key Suspects::key_of(const Module& module, const Instruction& instruction,
                               const Context& context) {
    if (context.blamed == no_index) return {};
    const Location& at = module.locations[context.blamed];
    return {at.file, at.line, operation_name(instruction, context)};
}

uint32_t Suspects::add(const Module& module, const Instruction& instruction, const Context& context,
                       std::string_view operation) {
    Key key = key_of(module, instruction, context);
    if (!operation.empty()) std::get<2>(key) = operation;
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
    for (Operand* reg : {&word, &spare, &index_}) *reg = new_register(Type::b32);
    for (Operand* reg : {&cursor_, &limit_}) *reg = new_register(Type::b64);
}

void Patcher::emit(std::string_view mnemonic, std::vector<Operand> operands, const Operand& guard) {
    Instruction instruction(mnemonic, std::move(operands));
    instruction.guard = guard;
    append(std::move(instruction));
}

void Patcher::append(Instruction instruction) {
    if (is_screen() && (instruction.op == Op::ret || instruction.op == Op::exit)) {
        only_if(tripped_, [&] { call(recorder_name(RecordList::reached), {number(1)}); });
    }
    function.body.push_back(std::move(instruction));
}

void Patcher::keep(const Instruction& instruction) {
    append(instruction);
    if (!target.contexts.marks_element(original, instruction)) return;
    // Through memory, since the functions that the kernel calls need it too.
    read_thread_number();
    emit("st.global.u32",
         {point_at_entry(offsetof(WatchMemory, elements), 4), instruction.operands[0]});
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

void Patcher::detour(const std::function<void()>& body) {
    if (strverscmp(target.module.version.c_str(), "9.0") < 0) return only_if(flag, body);
    only_if(flag, [&] {
        hint("frequency 1");
        body();
    });
    hint("frequency 1000");
}

void Patcher::hint(std::string_view pragma) {
    Instruction& directive = function.body.emplace_back();
    directive.op = Op::pragma;
    directive.text = fmt::format(".pragma \"{}\"", pragma);
}

void Patcher::only_if_global(const Instruction& store, const std::function<void()>& body) {
    const auto where_global = [&] {
        if (store.space == Space::global || store.op == Op::sust) return body();
        emit("isspacep.global", {flag, Operand::reg(store.written_address().index)});
        // A write to global memory takes far longer than the jump, and one to the stack doesn't.
        detour(body);
    };
    if (!store.is_guarded()) return where_global();
    only_if(store.guard, where_global);
}

void Patcher::only_in_first_thread(const std::function<void()>& body) {
    emit("mov.u32", {index_, number(0)});
    for (const char* axis : {"%tid.x", "%tid.y", "%tid.z"}) {
        emit("mov.u32", {spare, target.module.special(axis)});
        emit("or.b32", {index_, index_, spare});
    }
    emit("setp.eq.u32", {flag, index_, number(0)});
    only_if(flag, body);
}

Operand Patcher::read_thread_number() {
    Module& module = target.module;
    emit("mov.u32", {index_, module.special("%ctaid.z")});
    for (const std::string axis : {"ctaid.y", "ctaid.x", "tid.z", "tid.y", "tid.x"}) {
        emit("mov.u32", {spare, module.special("%n" + axis)});
        emit("mul.lo.u32", {index_, index_, spare});
        emit("mov.u32", {spare, module.special("%" + axis)});
        emit("add.u32", {index_, index_, spare});
    }
    correct_thread_number(*this, index_);
    return index_;
}

Operand Patcher::watch_memory(size_t member) const {
    const uint32_t variable = target.module.find_variable(WatchMemory::variable);
    return Operand::of(Operand::Kind::module_variable, variable).at(static_cast<int64_t>(member));
}

/// Sets `cursor_` to entry `index_` of the array that a member of WatchMemory points to.
Operand Patcher::point_at_entry(size_t member, uint64_t size) {
    emit("ld.global.u64", {cursor_, watch_memory(member)});
    emit("mad.wide.u32", {cursor_, index_, number(size), cursor_});
    return cursor_.at();
}

Operand Patcher::read_element_number() {
    read_thread_number();
    if (!target.contexts.conventions.element_mark.empty()) {
        emit("ld.global.u32", {index_, point_at_entry(offsetof(WatchMemory, elements), 4)});
    }
    return index_;
}

void Patcher::point_at_record() {
    read_element_number();
    point_at_entry(offsetof(WatchMemory, records), sizeof(Record));
}

void Patcher::become_screen() {
    tripped_ = new_register(Type::pred);
    emit("mov.pred", {tripped_, number(0)});
}

void Patcher::record_if_flag(RecordList list, const std::function<Operand()>& suspect) {
    if (is_screen()) return emit("or.pred", {tripped_, tripped_, flag});
    detour([&] { record(list, suspect()); });
}

void Patcher::record(RecordList list, const Operand& suspect) {
    if (is_screen()) return emit("mov.pred", {tripped_, number(1)});
    call(recorder_name(list), {suspect});
}

void Patcher::call(std::string_view name, std::initializer_list<Operand> arguments,
                   const Operand& result) {
    const uint32_t index = target.module.find_function(name);
    const Function& callee = target.module.functions[index];
    const auto copy_of = [&](uint32_t parameter) {
        return add_parameter(function, callee.variables[parameter].type);
    };
    Operand given = Operand::group(Operand::Kind::list, {}), taken = given;
    for (const uint32_t parameter : callee.parameters) {
        const Operand& value = arguments.begin()[given.elements.size()];
        given.elements.push_back(copy_of(parameter));
        emit(typed("st.param", callee.variables[parameter].type),
             {given.elements.back().at(), value});
    }
    if (result.is_reg()) taken.elements.push_back(copy_of(callee.results.at(0)));
    emit("call", {taken, Operand::of(Operand::Kind::function, index), given});
    if (result.is_reg()) emit(typed("ld.param", type_of(result)), {result, taken.elements[0].at()});
}

Operand Patcher::parameter(size_t number) const {
    return Operand::of(Operand::Kind::variable, function.parameters.at(number)).at();
}

Operand Patcher::result() const {
    return Operand::of(Operand::Kind::variable, function.results.at(0)).at();
}

void Patcher::define_recorder(RecordList list) {
    const uint64_t begin = list == RecordList::reached ? 0 : offsetof(Record, noted);
    const uint64_t end = list == RecordList::reached ? offsetof(Record, noted) : sizeof(Record);
    point_at_record();
    emit("ld.param.u32", {spare, parameter(0)});
    emit("add.u64", {limit_, cursor_, number(end - 2)});
    emit("add.u64", {cursor_, cursor_, number(begin - 2)});
    const Operand again = new_label();
    place(again);
    emit("add.u64", {cursor_, cursor_, number(2)});
    emit("ld.global.u16", {index_, cursor_.at()});
    emit("setp.ne.u32", {flag, index_, spare});
    emit("setp.ne.and.u32", {flag, index_, number(0), flag});
    emit("setp.ne.and.u64", {flag, cursor_, limit_, flag});
    emit("bra", {again}, flag);
    emit("st.global.u16", {cursor_.at(), spare});
    emit("ret", {});
}

Operand Patcher::suspect_of(const Instruction& instruction, std::string_view operation) {
    return number(suspects_.add(target.module, instruction, context_of(instruction), operation));
}

const Context& Patcher::context_of(const Instruction& instruction) const {
    return target.contexts.of(instruction);
}

Function& add_function(Module& module, std::string name, std::initializer_list<Type> parameters,
                       Type result) {
    Function& function = module.functions.emplace_back();
    function.name = std::move(name);
    function.is_defined = true;
    function.body = {Instruction("ret", {})};
    for (const Type type : parameters)
        function.parameters.push_back(add_parameter(function, type).index);
    if (result != Type::none) function.results = {add_parameter(function, result).index};
    return function;
}

Suspects patch_functions(const WatchTarget& target, std::initializer_list<Patch> patches) {
    Suspects suspects;
    Module& module = target.module;
    Variable& memory = module.variables.emplace_back();
    memory.name = WatchMemory::variable;
    memory.linkage = ".visible";
    memory.alignment = alignof(WatchMemory);
    memory.is_array = true;
    memory.count = sizeof(WatchMemory);
    const size_t own_functions = module.functions.size();
    for (const RecordList list : {RecordList::reached, RecordList::noted}) {
        Function& recorder = add_function(module, recorder_name(list), {Type::b32});
        Patcher(target, recorder, suspects).define_recorder(list);
    }
    // Kernels come last: where two NaNs meet, the suspect with the lower number takes the blame.
    for (const bool kernels : {false, true}) {
        for (Function& function : std::span(module.functions).first(own_functions)) {
            if (!function.is_defined || function.is_kernel != kernels) continue;
            if (module.is_debug()) tidy(function, target.contexts);
            for (const Patch patch : patches) {
                Patcher patcher(target, function, suspects);
                patch(patcher);
            }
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
