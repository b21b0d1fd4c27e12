#include "ptx/debug/inlining.h"

#include <fmt/core.h>

#include <algorithm>

namespace nancast::ptx {
namespace {

using OperandKind = Operand::Kind;

/// The param variable that a load or store names, or null.
const Operand* param_accessed(const Instruction& instruction) {
    if (instruction.space != Space::param) return nullptr;
    if (instruction.op != Op::ld && instruction.op != Op::st) return nullptr;
    const Operand& address = instruction.accessed_address();
    return address.kind == OperandKind::variable ? &address : nullptr;
}

/// Optimised code loads only the low byte of a `bool` argument, and likewise for a `short`.
bool loads_low_part(const Instruction& access) {
    return access.op == Op::ld && !access.is_guarded() && access.elements == 1 &&
           size_of(access.type) < 4 && !is_float(access.type) &&
           access.accessed_address().value == 0;
}

/// For each variable, whether it is a parameter that can be kept elsewhere. A scalar that is only
/// loaded and stored whole can go in a register, and a struct whose address isn't taken in local
/// memory.
std::vector<bool> movable_params(const Function& function) {
    std::vector<bool> movable;
    movable.reserve(function.variables.size());
    for (const Variable& variable : function.variables)
        movable.push_back(variable.space == Space::param);
    for (const Instruction& instruction : function.body) {
        const Operand* address = param_accessed(instruction);
        for (const Operand& operand : instruction.operands) {
            if (operand.kind != OperandKind::variable) continue;
            const uint64_t size = function.variables[operand.index].size();
            const auto fits = [&](const Operand& value) {
                return !value.is_reg() || size_of(function.registers[value.index].type) == size;
            };
            const bool is_whole = operand.value == 0 && instruction.elements == 1 &&
                                  size_of(instruction.type) == size &&
                                  std::ranges::all_of(instruction.operands, fits);
            if (&operand != address || !(is_whole || loads_low_part(instruction) ||
                                         function.variables[operand.index].is_array)) {
                movable[operand.index] = false;
            }
        }
    }
    return movable;
}

class Inliner {
public:
    Inliner(Module& module, const std::function<bool(const Function&)>& is_library)
        : module_(module), seen_(module.functions.size()), ready_(module.functions.size()) {
        for (const Function& function : module.functions) {
            wanted_.push_back(function.is_defined && !function.is_kernel && is_library(function));
        }
    }

    /// Expands a function's callees before the function itself. A recursive call stays a call.
    void expand(uint32_t index) {
        if (seen_[index]) return;
        seen_[index] = true;
        Function& function = module_.functions[index];
        for (const Instruction& instruction : function.body) {
            if (callee_of(instruction) != no_index) expand(callee_of(instruction));
        }
        expand_calls(function);
        const std::vector<bool> movable = movable_params(function);
        const auto is_movable = [&](uint32_t variable) { return movable[variable]; };
        ready_[index] = wanted_[index] && function.body.size() < largest_body &&
                        std::ranges::all_of(function.parameters, is_movable) &&
                        std::ranges::all_of(function.results, is_movable);
    }

private:
    static constexpr size_t largest_body = 40000;

    static uint32_t callee_of(const Instruction& call) {
        const bool direct = call.op == Op::call && call.operands[1].kind == OperandKind::function;
        return direct ? call.operands[1].index : no_index;
    }

    /// Redirects a load or store of a parameter that has a new home: a register or a local
    /// variable.
    static Instruction redirected(const Function& function, Instruction instruction,
                                  const std::vector<Operand>& homes) {
        const Operand* address = param_accessed(instruction);
        if (address == nullptr || homes[address->index].kind == OperandKind::none)
            return instruction;
        const Operand& home = homes[address->index];
        const std::string type(name_of(instruction.type));
        if (home.is_reg() && loads_low_part(instruction)) {
            const Operand& loaded = instruction.operands[0];
            const char sign = is_signed(instruction.type) ? 's' : 'u';
            const uint32_t bits = 8 * size_of(function.registers[loaded.index].type);
            return {fmt::format("cvt.{0}{1}.{0}{2}", sign, bits, type.substr(1)),
                    {loaded, home},
                    instruction.location};
        }
        const std::string vector =
            instruction.elements > 1 ? "v" + std::to_string(instruction.elements) + "." : "";
        const bool loads = instruction.op == Op::ld;
        instruction.operands[loads ? 1 : 0] =
            home.is_reg() ? home : home.at(static_cast<int64_t>(address->value));
        static_cast<Opcode&>(instruction) = Opcode((home.is_reg() ? "mov."
                                                    : loads       ? "ld.local."
                                                                  : "st.local.") +
                                                   vector + type);
        return instruction;
    }

    void expand_calls(Function& function) {
        const std::vector<bool> movable = movable_params(function);
        const auto is_movable = [&](const Operand& param) {
            return param.kind == OperandKind::variable && movable[param.index];
        };
        const auto is_inlined = [&](const Instruction& call) {
            return callee_of(call) != no_index && ready_[callee_of(call)] && !call.is_guarded() &&
                   std::ranges::all_of(call.operands[0].elements, is_movable) &&
                   std::ranges::all_of(call.operands[2].elements, is_movable);
        };
        std::vector<Operand> homes(function.variables.size());
        for (const Instruction& call : function.body) {
            if (!is_inlined(call)) continue;
            const auto hold = [&](const Operand& param, const std::string& stem) {
                Variable& variable = function.variables[param.index];
                const Type type = variable.size() == 8 ? Type::b64 : Type::b32;
                if (variable.is_array) variable.space = Space::local;
                homes[param.index] =
                    variable.is_array ? param : Operand::reg(function.add_register(type, stem));
            };
            for (const Operand& result : call.operands[0].elements)
                hold(result, std::string(result_stem));
            for (size_t i = 0; i < call.operands[2].elements.size(); ++i) {
                hold(call.operands[2].elements[i], std::string(argument_stem) + std::to_string(i));
            }
        }
        for (Instruction& instruction : std::exchange(function.body, {})) {
            if (is_inlined(instruction)) {
                append_callee(function, instruction, homes);
            } else {
                function.body.push_back(redirected(function, std::move(instruction), homes));
            }
        }
    }

    void append_callee(Function& function, const Instruction& call,
                       const std::vector<Operand>& callers_homes) {
        const Function& callee = module_.functions[callee_of(call)];
        const auto registers = static_cast<uint32_t>(function.registers.size());
        const auto labels = static_cast<uint32_t>(function.labels.size());
        const auto variables = static_cast<uint32_t>(function.variables.size());
        for (const Register& reg : callee.registers) {
            const bool passes =
                reg.name.starts_with(argument_stem) || reg.name.starts_with(result_stem);
            function.add_register(reg.type, passes ? reg.name : "%inlined");
        }
        for (size_t i = 0; i < callee.labels.size(); ++i) function.add_label("$inlined");
        const Operand end = Operand::label(function.add_label("$returned"));
        for (Variable variable : callee.variables) {
            variable.name = "inlined_" + std::to_string(function.variables.size());
            if (variable.space == Space::param) variable.scope += first_scope + variables;
            function.variables.push_back(std::move(variable));
        }
        std::vector<Operand> homes(function.variables.size());
        const auto bind = [&](const std::vector<uint32_t>& inner, const Operand& outer) {
            for (size_t i = 0; i < inner.size() && i < outer.elements.size(); ++i) {
                homes[variables + inner[i]] = callers_homes[outer.elements[i].index];
            }
        };
        bind(callee.results, call.operands[0]);
        bind(callee.parameters, call.operands[2]);

        const std::function<void(Operand&)> shift = [&](Operand& operand) {
            if (operand.is_reg()) operand.index += registers;
            if (operand.kind == OperandKind::label) operand.index += labels;
            if (operand.kind == OperandKind::variable) operand.index += variables;
            std::ranges::for_each(operand.elements, shift);
        };
        std::map<uint32_t, uint32_t> moved;
        for (Instruction instruction : callee.body) {
            std::ranges::for_each(instruction.operands, shift);
            shift(instruction.guard);
            if (instruction.op == Op::ret) {
                static_cast<Opcode&>(instruction) = Opcode("bra");
                instruction.operands = {end};
            }
            instruction.location = inside(instruction.location, callee.name, call.location, moved);
            function.body.push_back(redirected(function, std::move(instruction), homes));
        }
        function.body.push_back(Instruction::label(end.index));
    }

    /// A copy of one of the callee's locations that is marked as inlined at `call`.
    uint32_t inside(uint32_t location, const std::string& callee, uint32_t call,
                    std::map<uint32_t, uint32_t>& moved) {
        if (const auto found = moved.find(location); found != moved.end()) return found->second;
        Location copy = location == no_index ? Location{} : module_.locations[location];
        if (copy.inlined_at == no_index) {
            copy.inlined_at = call;
            copy.function = callee;
        } else {
            copy.inlined_at = inside(copy.inlined_at, callee, call, moved);
        }
        module_.locations.push_back(std::move(copy));
        return moved[location] = static_cast<uint32_t>(module_.locations.size() - 1);
    }

    static constexpr uint32_t first_scope = 1U << 20;

    Module& module_;
    std::vector<bool> wanted_, seen_, ready_;
};

}  // namespace

void inline_calls(Module& module, const std::function<bool(const Function&)>& is_library) {
    Inliner inliner(module, is_library);
    for (uint32_t i = 0; i < module.functions.size(); ++i) inliner.expand(i);
}

namespace {

/// By function.
std::vector<bool> reached_from(const Module& module, std::string_view kernel) {
    std::vector<bool> reached(module.functions.size());
    const std::function<void(uint32_t)> reach = [&](uint32_t index) {
        if (index == no_index || reached[index]) return;
        reached[index] = true;
        for (const Instruction& instruction : module.functions[index].body) {
            for (const Operand& operand : instruction.operands) {
                if (operand.kind == OperandKind::function) reach(operand.index);
            }
        }
    };
    reach(module.find_function(kernel));
    for (const Variable& table : module.variables) {
        for (const Reference& entry : table.references) reach(module.find_function(entry.symbol));
    }
    // Another kernel may leave a function's address for this one to call.
    const auto takes_address = [](const Instruction& instruction) {
        return instruction.op != Op::call &&
               std::ranges::count(instruction.operands, OperandKind::function, &Operand::kind) > 0;
    };
    for (uint32_t i = 0; i < reached.size(); ++i) {
        if (std::ranges::any_of(module.functions[i].body, takes_address)) reach(i);
    }
    return reached;
}

}  // namespace

std::set<std::string> names_used_by(const Module& module, std::string_view kernel) {
    const std::vector<bool> reached = reached_from(module, kernel);
    std::set<std::string> names;
    for (size_t i = 0; i < reached.size(); ++i) {
        if (!reached[i]) continue;
        names.insert(module.functions[i].name);
        for (const Instruction& instruction : module.functions[i].body) {
            for (const Operand& operand : instruction.operands) {
                if (operand.kind == OperandKind::module_variable)
                    names.insert(module.variables[operand.index].name);
            }
        }
    }
    return names;
}

void keep_only(Module& module, std::string_view kernel) {
    const std::vector<bool> reached = reached_from(module, kernel);
    for (size_t i = 0; i < reached.size(); ++i) {
        Function& function = module.functions[i];
        if (!reached[i] && function.is_defined) function.body = {Instruction("ret", {})};
    }
}

uint64_t inlined_size(const Module& module, std::string_view function) {
    std::vector<uint64_t> sizes(module.functions.size());
    const std::function<uint64_t(uint32_t)> size_of_function = [&](uint32_t index) {
        if (sizes[index] != 0) return sizes[index];
        uint64_t size = 0;
        for (const Instruction& step : module.functions[index].body)
            size += step.op == Op::call ? size_of_function(step.operands[1].index) : 1;
        return sizes[index] = std::min<uint64_t>(size, UINT32_MAX);
    };
    return size_of_function(module.find_function(function));
}

bool may_recurse(const Module& module) {
    enum class Visit { none, begun, done };
    std::vector<Visit> visits(module.functions.size());
    const std::function<bool(uint32_t)> recurses = [&](uint32_t index) {
        if (visits[index] != Visit::none) return visits[index] == Visit::begun;
        visits[index] = Visit::begun;
        for (const Instruction& call : module.functions[index].body) {
            if (call.op == Op::call &&
                (call.operands[1].is_reg() || recurses(call.operands[1].index)))
                return true;
        }
        visits[index] = Visit::done;
        return false;
    };
    for (uint32_t i = 0; i < visits.size(); ++i) {
        if (recurses(i)) return true;
    }
    return false;
}

}  // namespace nancast::ptx
