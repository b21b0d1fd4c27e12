#include "ptx/parser/body.h"

#include <algorithm>
#include <charconv>
#include <unordered_set>

#include "base/error.h"
#include "ptx/parser/data.h"
#include "ptx/parser/locations.h"

namespace nancast::ptx {
namespace {

using Kind = Operand::Kind;

constexpr size_t max_scope_depth = 32;

/// `.reg .f32 %f<43>`. Its registers are made when they are first named.
struct RegisterRange {
    Type type;
    uint32_t count;
};

struct Scope {
    std::unordered_map<std::string, Operand> symbols;
    std::unordered_map<std::string_view, RegisterRange> ranges;
};

bool all_are(const Operand& list, Kind kind) {
    return list.kind == Kind::list && std::ranges::all_of(list.elements, [&](const Operand& item) {
               return item.kind == kind;
           });
}

class BodyParser {
public:
    BodyParser(Tokens& tokens, Module& module, Function& function,
               const std::unordered_map<std::string, Operand>& module_symbols)
        : tokens_(tokens), module_(module), function_(function), module_symbols_(module_symbols) {
        scopes_.emplace_back();
        for (uint32_t i = 0; i < function.variables.size(); ++i) {
            scopes_[0].symbols[unique(function.variables[i].name)] = Operand::of(Kind::variable, i);
        }
    }

    void parse_scope() {
        tokens_.expect("{");
        if (scopes_.size() > max_scope_depth) tokens_.reject("scopes nest too deeply");
        if (scopes_.size() == 2) ++inner_scopes_;
        scopes_.emplace_back();
        declare_labels();
        while (!tokens_.accept("}")) parse_statement();
        scopes_.pop_back();
    }

    void require_labels_placed() const {
        const auto placed = std::ranges::count(function_.body, Op::label, &Instruction::op);
        if (static_cast<size_t>(placed) != function_.labels.size()) tokens_.reject("a stray label");
    }

private:
    std::string unique(std::string_view name) {
        std::string candidate(name);
        while (!names_.insert(candidate).second) {
            candidate = fmt::format("{}_{}", name, ++renamed_);
        }
        return candidate;
    }

    void declare(std::string_view name, const Operand& operand) {
        if (!scopes_.back().symbols.emplace(name, operand).second) {
            tokens_.reject(fmt::format("{} is declared twice", name));
        }
    }

    /// Looks ahead, since a branch may come before its label.
    void declare_labels() {
        int depth = 0;
        for (size_t i = 0; depth >= 0 && !tokens_.peek(i).empty(); ++i) {
            const std::string_view token = tokens_.peek(i);
            depth += token == "{" ? 1 : token == "}" ? -1 : 0;
            if (depth != 0 || tokens_.peek(i + 1) != ":") continue;
            const std::string_view next = tokens_.peek(i + 2);
            if (next == ".callprototype" || next == ".branchtargets") continue;
            declare(token, Operand::label(static_cast<uint32_t>(function_.labels.size())));
            function_.labels.push_back(unique(token));
        }
    }

    void parse_statement() {
        const std::string_view first = tokens_.peek();
        if (first == "{") return parse_scope();
        if (tokens_.accept(".loc")) return locations_.parse(tokens_, module_);
        if (tokens_.peek(1) == ":") return parse_label();
        if (tokens_.accept(".reg")) {
            parse_registers(type_named(tokens_.take().substr(1)));
        } else if (first.starts_with(".reg.")) {
            parse_registers(type_named(tokens_.take().substr(5)));
        } else if (tokens_.accept(".pragma")) {
            Instruction& pragma = function_.body.emplace_back();
            pragma.op = Op::pragma;
            pragma.text = fmt::format(".pragma {}", tokens_.peek());
            tokens_.quoted();
        } else if (first.starts_with('.')) {
            Variable variable = parse_variable(tokens_);
            const auto index = static_cast<uint32_t>(function_.variables.size());
            declare(variable.name, Operand::of(Kind::variable, index));
            variable.name = unique(variable.name);
            variable.scope = scopes_.size() > 2 ? inner_scopes_ : 0;
            function_.variables.push_back(std::move(variable));
        } else if (first != ";") {
            parse_instruction();
        }
        tokens_.expect(";");
    }

    void parse_label() {
        const std::string_view name = tokens_.name();
        tokens_.take();
        if (tokens_.accept(".callprototype")) {
            while (tokens_.take() != ";") continue;
            declare(name, Operand());
        } else if (tokens_.accept(".branchtargets")) {
            declare(name, parse_group(Kind::list, ";"));
        } else {
            const Operand label = look_up(name);
            if (label.kind != Kind::label) tokens_.reject("a stray label");
            function_.body.push_back(Instruction::label(label.index));
            function_.body.back().location = locations_.current();
        }
    }

    Operand new_register(std::string_view name, Type type) {
        function_.registers.push_back({unique(name), type});
        return Operand::reg(static_cast<uint32_t>(function_.registers.size() - 1));
    }

    void parse_registers(Type type) {
        if (type == Type::none) tokens_.reject("registers of this type are not supported");
        do {
            const std::string_view name = tokens_.name();
            if (tokens_.accept("<")) {
                scopes_.back().ranges[name] = {type, tokens_.small_integer()};
                tokens_.expect(">");
            } else {
                declare(name, new_register(name, type));
            }
        } while (tokens_.accept(","));
    }

    Operand look_up(std::string_view name) {
        const std::string key(name);
        const size_t digits = name.find_last_not_of("0123456789") + 1;
        for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
            if (const auto found = scope->symbols.find(key); found != scope->symbols.end()) {
                return found->second;
            }
            const auto range = scope->ranges.find(name.substr(0, digits));
            uint32_t number = no_index;
            std::from_chars(name.data() + digits, name.data() + name.size(), number);
            if (range != scope->ranges.end() && number < range->second.count) {
                return scope->symbols[key] = new_register(name, range->second.type);
            }
        }
        if (const auto found = module_symbols_.find(key); found != module_symbols_.end()) {
            return found->second;
        }
        if (name == "_") return Operand::of(Kind::sink, 0);
        if (name == "WARP_SZ") return Operand::immediate(32);
        if (name.starts_with('%')) return module_.special(name);
        tokens_.reject(fmt::format("{} is not declared", name));
    }

    Operand parse_scalar() {
        if (tokens_.next_is_number()) return tokens_.number();
        const bool negated = tokens_.accept("!");
        Operand operand = look_up(tokens_.name());
        operand.negated = negated;
        operand.value += static_cast<uint64_t>(tokens_.offset());
        return operand;
    }

    Operand parse_group(Kind kind, std::string_view close) {
        Operand group = Operand::of(kind, 0);
        while (!tokens_.accept(close)) {
            if (!group.elements.empty()) tokens_.expect(",");
            group.elements.push_back(parse_scalar());
            if (!group.elements.back().elements.empty()) tokens_.reject("a list within a list");
        }
        return group;
    }

    Operand parse_operand() {
        if (tokens_.accept("{")) return parse_group(Kind::vector, "}");
        if (tokens_.accept("(")) return parse_group(Kind::list, ")");
        if (tokens_.accept("[")) {
            const Operand base = parse_scalar();
            if (tokens_.peek() == ",") tokens_.reject("textures and surfaces are not supported");
            tokens_.expect("]");
            return base.at();
        }
        Operand operand = parse_scalar();
        if (tokens_.accept("|")) return Operand::group(Kind::pair, {operand, parse_scalar()});
        return operand;
    }

    void parse_instruction() {
        Operand guard;
        if (tokens_.accept("@")) {
            guard = parse_scalar();
            if (!guard.is_reg()) tokens_.reject("a guard must be a register");
        }
        Instruction instruction(tokens_.name(), {}, locations_.current());
        instruction.guard = guard;
        while (tokens_.peek() != ";") {
            if (!instruction.operands.empty()) tokens_.expect(",");
            instruction.operands.push_back(parse_operand());
        }
        if (!normalise(instruction.op, instruction.operands)) {
            tokens_.reject(fmt::format("{} has the wrong operands", instruction.text));
        }
        function_.body.push_back(std::move(instruction));
    }

    static bool normalise(Op op, std::vector<Operand>& operands) {
        if (op == Op::bra) return operands.size() == 1 && operands[0].kind == Kind::label;
        if (op == Op::brx) return operands.size() == 2 && all_are(operands[1], Kind::label);
        if (op != Op::call) return true;
        const Operand empty = Operand::of(Kind::list, 0);
        if (operands.empty()) return false;
        if (operands.back().kind == Kind::none) operands.pop_back();  // The prototype.
        if (!operands.empty() && operands[0].kind != Kind::list) {
            operands.insert(operands.begin(), empty);
        }
        if (operands.size() == 2) operands.push_back(empty);
        return operands.size() == 3 && all_are(operands[0], Kind::variable) &&
               (operands[1].is_reg() || operands[1].kind == Kind::function) &&
               all_are(operands[2], Kind::variable);
    }

    Tokens& tokens_;
    Module& module_;
    Function& function_;
    const std::unordered_map<std::string, Operand>& module_symbols_;
    std::vector<Scope> scopes_;
    std::unordered_set<std::string> names_;
    uint32_t renamed_ = 0;
    uint32_t inner_scopes_ = 0;
    LocationReader locations_;
};

}  // namespace

void parse_body(Tokens& tokens, Module& module, Function& function,
                const std::unordered_map<std::string, Operand>& module_symbols) {
    BodyParser parser(tokens, module, function, module_symbols);
    parser.parse_scope();
    parser.require_labels_placed();
}

}  // namespace nancast::ptx
