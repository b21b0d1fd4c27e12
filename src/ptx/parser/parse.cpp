#include <algorithm>

#include "ptx/parser/grammar.h"

namespace nancast::ptx {
namespace {

class ModuleParser {
public:
    explicit ModuleParser(std::string_view text) : tokens_(text) {}

    Module parse() {
        tokens_.expect(".version");
        module_.version = tokens_.peek();
        tokens_.number();
        tokens_.expect(".target");
        parse_target();
        tokens_.expect(".address_size");
        tokens_.expect("64");
        while (!tokens_.at_end()) parse_item();
        name_inlined_functions();
        resolve_aliases();
        return std::move(module_);
    }

private:
    void parse_item() {
        if (tokens_.accept(".file")) {
            const uint32_t number = tokens_.small_integer();
            module_.files[number] = tokens_.quoted();
            while (tokens_.accept(",")) tokens_.number();
            return;
        }
        if (tokens_.accept(".section")) return module_.sections.push_back(parse_section(tokens_));
        if (tokens_.accept(".target")) return parse_target();
        std::string linkage;
        for (const char* word : {".visible", ".weak", ".extern", ".common"}) {
            if (tokens_.accept(word)) linkage = word;
        }
        if (tokens_.peek() == ".func" || tokens_.peek() == ".entry") return parse_function(linkage);
        if (tokens_.accept(".alias")) {
            const std::string alias = function_name();
            tokens_.expect(",");
            module_.aliases[alias] = function_name();
        } else if (linkage.empty() && tokens_.is_directive() && !starts_variables(tokens_)) {
            module_.directives.push_back(tokens_.text_before(";"));
        } else {
            parse_module_variables(linkage);
        }
        tokens_.expect(";");
    }

    /// A later .target names a later architecture, and keeps the options of the first.
    void parse_target() {
        module_.target.replace(0, module_.target.find(','), tokens_.name());
        while (tokens_.accept(",")) module_.target += fmt::format(", {}", tokens_.name());
    }

    std::string function_name() {
        if (module_.find_function(tokens_.peek()) == no_index)
            tokens_.reject("expected a function");
        return std::string(tokens_.take());
    }

    void parse_module_variables(const std::string& linkage) {
        for (Variable& variable : parse_variables(tokens_, parse_specifiers(tokens_))) {
            const Space space = variable.space;
            if (space != Space::global && space != Space::constant && space != Space::shared) {
                tokens_.reject(fmt::format("{} must be inside a function", variable.name));
            }
            variable.linkage = linkage;
            const uint32_t index =
                declare(variable.name, Operand::Kind::module_variable, module_.variables);
            module_.variables[index] = std::move(variable);
        }
    }

    /// The index of a new item, or that of its earlier declaration.
    template <class Item>
    uint32_t declare(const std::string& name, Operand::Kind kind, std::vector<Item>& items) {
        const auto [entry, is_new] =
            symbols_.emplace(name, Operand::of(kind, static_cast<uint32_t>(items.size())));
        if (is_new) items.emplace_back();
        if (entry->second.kind != kind) tokens_.reject(fmt::format("{} is declared twice", name));
        return entry->second.index;
    }

    void parse_function(const std::string& linkage) {
        Function function;
        function.linkage = linkage;
        function.is_kernel = tokens_.take() == ".entry";
        const std::vector<uint32_t> in_registers = parse_signature(tokens_, function);
        const uint32_t index = declare(function.name, Operand::Kind::function, module_.functions);
        function.is_defined = !tokens_.accept(";");
        if (module_.functions[index].is_defined) {
            if (!function.is_defined) return;
            tokens_.reject(fmt::format("{} is defined twice", function.name));
        }
        module_.functions[index] = std::move(function);
        if (module_.functions[index].is_defined) {
            parse_body(tokens_, module_, module_.functions[index], in_registers, symbols_);
        }
    }

    void name_inlined_functions() {
        for (Location& location : module_.locations) {
            const std::string& label = location.function_label;
            const size_t plus = label.find('+');
            auto [strings, offset] = module_.find_in_sections(label.substr(0, plus));
            if (plus != label.npos) offset += std::stoull(label.substr(plus + 1));
            if (!strings || offset > strings->bytes.size()) continue;
            const auto begin = strings->bytes.begin() + static_cast<ptrdiff_t>(offset);
            location.function.assign(begin, std::find(begin, strings->bytes.end(), 0));
        }
    }

    /// An alias has no body, so whatever follows calls would take it for an external function.
    void resolve_aliases() {
        for (const auto& [alias, name] : module_.aliases) {
            for (Function& function : module_.functions) {
                for (Instruction& instruction : function.body) {
                    std::ranges::replace(instruction.operands, symbols_[alias], symbols_[name]);
                }
            }
            for (Variable& variable : module_.variables) {
                for (Reference& reference : variable.references) {
                    if (reference.symbol == alias) reference.symbol = name;
                }
            }
        }
    }

    Tokens tokens_;
    Module module_;
    Symbols symbols_;
};

}  // namespace

Module parse(std::string_view text) {
    return ModuleParser(text).parse();
}

}  // namespace nancast::ptx
