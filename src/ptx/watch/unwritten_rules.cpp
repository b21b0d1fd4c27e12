#include "ptx/watch/unwritten_rules.h"

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/error.h"
#include "base/text.h"

namespace nancast::ptx {

bool is_depot(const Variable& variable) {
    return variable.space == Space::local && variable.name.starts_with("__local_depot");
}

const Declaration* addressed_variable(const Function& function, const Instruction& instruction,
                                      const DebugInfo& debug) {
    const std::vector<Operand>& operands = instruction.operands;
    if (instruction.op != Op::add || !operands[1].is_reg() || operands[2].is_reg() ||
        function.registers[operands[1].index].name != "%SP") {
        return nullptr;
    }
    const auto depot = std::ranges::find_if(function.variables, is_depot);
    if (depot == function.variables.end()) return nullptr;
    const Declaration* variable = debug.at(depot->name, operands[2].value);
    return variable != nullptr && variable->offset == operands[2].value ? variable : nullptr;
}

}  // namespace nancast::ptx

namespace nancast::ptx::unwritten {
namespace {

constexpr std::string_view unset_stem = "%unset_";

bool clears_bit_field(const Function& function, const Instruction& instruction) {
    if (instruction.op != Op::and_ || instruction.operands[2].is_reg()) return false;
    const Instruction* end = function.body.data() + function.body.size();
    for (const Instruction* next = &instruction + 1; next != end && next->op != Op::bra; ++next) {
        if (std::ranges::count(next->registers_read(), instruction.operands[0].index) > 0) {
            return next->op == Op::or_ || next->op == Op::st;
        }
    }
    return false;
}

std::vector<std::string> words_of(std::string_view code) {
    std::vector<std::string> words(1);
    for (const char c : code) {
        if (std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_') {
            words.back() += c;
        } else if (!words.back().empty()) {
            words.emplace_back();
        }
    }
    return words;
}

bool asks_for_nan(const std::string& word) {
    const std::string lower = to_lower(word);
    return lower.ends_with("nan") || lower.ends_with("nanf") || lower.ends_with("as_float");
}

std::string unset_variable(std::span<const UnsetWarning> warnings,
                           const std::filesystem::path& file, uint32_t line,
                           const std::vector<std::string>& words) {
    std::string earlier;
    for (const UnsetWarning& warning : warnings) {
        if (std::filesystem::path(warning.file).filename() != file.filename()) continue;
        if (std::ranges::count(words, warning.variable) > 0) return warning.variable;
        if (warning.line <= line) earlier = warning.variable;
    }
    return std::ranges::any_of(words, asks_for_nan) ? "" : earlier;
}

}  // namespace

bool is_tracked(const Contexts& contexts, const Declaration& variable) {
    return contexts.is_users(variable.file) ||
           variable.size <= contexts.conventions.largest_lent_variable;
}

bool is_copy(const Instruction& instruction) {
    return instruction.op == Op::mov || instruction.op == Op::selp;
}

std::vector<uint32_t> registers_used(const Contexts& contexts, const Function& function,
                                     const Instruction& instruction) {
    if (instruction.op == Op::ld || instruction.op == Op::st) {
        const Operand& address = instruction.accessed_address();
        return address.is_reg() ? std::vector{address.index} : std::vector<uint32_t>{};
    }
    if (is_copy(instruction) && !contexts.marks_output(function, instruction)) return {};
    if (clears_bit_field(function, instruction)) return {};
    return instruction.registers_read();
}

bool uses_memory(const Instruction& instruction) {
    return (instruction.op == Op::atom || instruction.op == Op::red) &&
           !instruction.has(Flag::exch);
}

bool is_checked(const Contexts& contexts, const Function& function, const Instruction& use,
                bool is_float) {
    const Context& context = contexts.of(use);
    const bool takes_users_values = context.kind == FileKind::framework ||
                                    (context.kind == FileKind::built_in && context.blames_user);
    return context.kind == FileKind::user || contexts.marks_output(function, use) ||
           (takes_users_values && is_float);
}

void unfold(Module& module, const Contexts& contexts, std::span<const UnsetWarning> warnings,
            const StatementAt& statement_at) {
    const auto unfold_literal = [&](Function& function, Instruction& instruction,
                                    Operand& literal) {
        const Location& at = module.locations[contexts.of(instruction).blamed];
        const std::string& file = module.files.at(at.file);
        const std::string statement = statement_at(file, at.line);
        const std::vector<std::string> words = words_of(statement);
        const std::string variable = unset_variable(warnings, file, at.line, words);
        if (variable.empty()) return;
        const Type type = instruction.source_type;
        literal = Operand::reg(function.add_register(type, std::string(unset_stem) + variable));
        // Arithmetic on the variable was folded too, and the move that is left would be no use.
        const bool had_arithmetic = statement.find_first_of("+-*/") != std::string::npos &&
                                    std::ranges::count(words, variable) > 0;
        if (instruction.op == Op::mov && is_real(type) && had_arithmetic) {
            static_cast<Opcode&>(instruction) =
                Opcode(type == Type::f32 ? "cvt.f32.f32" : "cvt.f64.f64");
        }
    };
    for (Function& function : module.functions) {
        for (Instruction& instruction : function.body) {
            if (contexts.of(instruction).kind != FileKind::user) continue;
            for (Operand& operand : instruction.operands) {
                if (operand.kind == Operand::Kind::immediate &&
                    is_default_nan(operand.value, instruction.source_type)) {
                    unfold_literal(function, instruction, operand);
                }
            }
        }
    }
}

std::string unfolded_variable(const Register& reg) {
    if (!reg.name.starts_with(unset_stem)) return "";
    return reg.name.substr(unset_stem.size(), reg.name.rfind('_') - unset_stem.size());
}

bool may_be_folded(const Event& literal, bool debug_has_other_nan) {
    return !debug_has_other_nan || is_default_nan(literal.result, literal.type);
}

std::optional<History::UnwrittenUse> likeliest_use(const History& debug,
                                                   const std::function<bool(EventId)>& is_on_line) {
    using Use = History::UnwrittenUse;
    const std::vector<Use>& uses = debug.unwritten_uses;
    if (uses.empty()) return std::nullopt;
    auto found = std::ranges::find_if(uses, is_on_line, &Use::use);
    if (found == uses.end()) {
        found =
            std::ranges::find_if(uses, [&](Use use) { return reaches_output(debug, use.value); });
    }
    if (found == uses.end()) found = uses.begin();
    const std::string key = variable_key(debug, found->value);
    if (key.empty()) return *found;
    return *std::ranges::find(uses, key, [&](Use use) { return variable_key(debug, use.value); });
}

bool reaches_output(const History& history, EventId value) {
    std::vector<bool> depends(history.events.size());
    depends[value] = true;
    for (size_t id = value; id < history.events.size(); ++id) {
        const Event& event = history.events[id];
        for (size_t i = 0; i < event.count && event.type != Type::pred; ++i) {
            if (depends[event.sources[i]]) depends[id] = true;
        }
        if (depends[id] &&
            (event.kind == Event::Kind::output || event.kind == Event::Kind::handover))
            return true;
    }
    return false;
}

std::string variable_key(const History& history, EventId value) {
    const VariableName& name = history.names[history.events[value].detail];
    if (name.whole.empty()) return name.returned_by;
    return fmt::format("{} {}:{}", name.whole, name.file, name.line);
}

}  // namespace nancast::ptx::unwritten
