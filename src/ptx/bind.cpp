#include "ptx/bind.h"

#include <algorithm>
#include <functional>
#include <utility>

namespace nancast::ptx {
namespace {

class Binder {
public:
    Binder(const Module& module, const Bindings& bindings, Function& function)
        : module_(module), bindings_(bindings), function_(function) {}

    void run() {
        std::vector<Instruction> body = std::exchange(function_.body, {});
        for (auto next = body.begin(); next != body.end();) {
            Instruction& instruction = *next++;
            location_ = instruction.location;
            if (instruction.op != Op::call) {
                for (Operand& operand : instruction.operands) bind_operand(operand);
            } else if (instruction.operands[1].is_reg() && !instruction.is_guarded()) {
                std::vector<Instruction> sequence = take_argument_stores(instruction);
                sequence.push_back(instruction);
                while (next != body.end() && passes(*next, instruction.operands[0]))
                    sequence.push_back(*next++);
                bind_call(instruction, sequence);
                continue;
            }
            function_.body.push_back(std::move(instruction));
        }
    }

private:
    void emit(std::string_view mnemonic, std::vector<Operand> operands, const Operand& guard = {}) {
        function_.body.emplace_back(mnemonic, std::move(operands), location_).guard = guard;
    }

    void place(const Operand& label) {
        function_.body.push_back(Instruction::label(label.index));
        function_.body.back().location = location_;
    }

    Operand new_label() { return Operand::label(function_.add_label("$bound")); }

    void bind_operand(Operand& operand) {
        for (Operand& element : operand.elements) bind_operand(element);
        const bool is_function = operand.kind == Operand::Kind::function;
        if (!is_function && operand.kind != Operand::Kind::module_variable) return;
        const auto& values = is_function ? bindings_.functions : bindings_.variables;
        const auto found = values.find(is_function ? module_.functions[operand.index].name
                                                   : module_.variables[operand.index].name);
        if (found == values.end()) return;
        Operand reg = Operand::reg(function_.add_register(Type::b64, "%bound"));
        emit("mov.u64", {reg, Operand::immediate(found->second + operand.value)});
        reg.address = operand.address;
        operand = reg;
    }

    bool fits(const Operand& given, const Function& callee,
              const std::vector<uint32_t>& declared) const {
        return std::ranges::equal(given.elements, declared, [&](const Operand& item, uint32_t i) {
            const Variable &ours = function_.variables[item.index], &theirs = callee.variables[i];
            return ours.size() == theirs.size() && ours.is_array == theirs.is_array &&
                   (!ours.is_array || ours.alignment == theirs.alignment);
        });
    }

    /// Whether it loads or stores one of a call's list of parameters.
    static bool passes(const Instruction& copy, const Operand& list) {
        return std::ranges::count(list.elements, copy.copied_parameter(), &Operand::index) > 0;
    }

    std::vector<Instruction> take_argument_stores(const Instruction& call) {
        std::vector<Instruction>& body = function_.body;
        const auto ends_block = [](const Instruction& step) {
            return step.op >= Op::bra && step.op <= Op::exit;
        };
        const auto start = std::find_if(body.rbegin(), body.rend(), ends_block).base();
        const auto stores = std::stable_partition(start, body.end(), [&](const Instruction& step) {
            return !passes(step, call.operands[2]);
        });
        std::vector<Instruction> taken(stores, body.end());
        body.erase(stores, body.end());
        return taken;
    }

    /// ptxas wants each call to have parameters of its own, and no branch between it and their
    /// stores and loads.
    void emit_direct_call(std::vector<Instruction> sequence, uint32_t callee) {
        std::map<uint32_t, uint32_t> copies;
        const std::function<void(Operand&)> redirect = [&](Operand& operand) {
            std::ranges::for_each(operand.elements, redirect);
            if (operand.kind != Operand::Kind::variable) return;
            const auto [copy, is_new] =
                copies.try_emplace(operand.index, function_.variables.size());
            if (is_new) {
                function_.variables.push_back(Variable(function_.variables[operand.index]));
                function_.variables.back().name += "$bound" + std::to_string(copy->second);
            }
            operand.index = copy->second;
        };
        for (Instruction& instruction : sequence) {
            std::ranges::for_each(instruction.operands, redirect);
            if (instruction.op == Op::call) {
                instruction.operands.resize(3);
                instruction.operands[1] = Operand::of(Operand::Kind::function, callee);
            }
            function_.body.push_back(std::move(instruction));
        }
    }

    /// The call itself stays as the last resort, for a pointer that is not known.
    void bind_call(const Instruction& call, const std::vector<Instruction>& sequence) {
        const Operand done = new_label();
        for (const auto& [name, pointer] : bindings_.functions) {
            const uint32_t index = module_.find_function(name);
            if (index == no_index) continue;
            const Function& callee = module_.functions[index];
            if (callee.is_kernel || !callee.is_defined ||
                !fits(call.operands[0], callee, callee.results) ||
                !fits(call.operands[2], callee, callee.parameters))
                continue;
            const Operand differs = Operand::reg(function_.add_register(Type::pred, "%bound"));
            const Operand next = new_label();
            emit("setp.ne.u64", {differs, call.operands[1], Operand::immediate(pointer)});
            emit("bra", {next}, differs);
            emit_direct_call(sequence, index);
            emit("bra", {done});
            place(next);
        }
        function_.body.insert(function_.body.end(), sequence.begin(), sequence.end());
        place(done);
    }

    const Module& module_;
    const Bindings& bindings_;
    Function& function_;
    uint32_t location_ = no_index;
};

}  // namespace

std::set<uint32_t> functions_addressed_in_code(const Module& module) {
    std::set<uint32_t> addressed;
    for (const Function& function : module.functions) {
        for (const Instruction& instruction : function.body) {
            for (const Operand& operand : instruction.operands) {
                if (instruction.op != Op::call && operand.kind == Operand::Kind::function)
                    addressed.insert(operand.index);
            }
        }
    }
    return addressed;
}

bool is_generated_name(std::string_view name) {
    return name.starts_with('$') || name.starts_with("__unnamed") || name.starts_with("__cudart") ||
           name.starts_with("__const");
}

void bind(Module& module, Bindings bindings) {
    // No pointer of a GPU's or the emulator's has this top byte.
    constexpr uint64_t own_pointers = uint64_t{0x7D} << 56;
    for (const uint32_t index : functions_addressed_in_code(module))
        bindings.functions.try_emplace(module.functions[index].name, own_pointers + index);
    for (Function& function : module.functions) Binder(module, bindings, function).run();
    // No code names these any more, and one may be large. A table of functions stays, since an
    // optimised build numbers the functions whose addresses are taken.
    for (Variable& variable : module.variables) {
        if (!bindings.variables.contains(variable.name) || !variable.references.empty()) continue;
        variable.bytes.clear();
        variable.count = 1;
        variable.attributes.clear();
    }
}

}  // namespace nancast::ptx
