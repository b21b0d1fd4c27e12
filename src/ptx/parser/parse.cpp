#include <algorithm>
#include <utility>

#include "base/error.h"
#include "ptx/module.h"
#include "ptx/parser/body.h"
#include "ptx/parser/data.h"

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
        module_.target = tokens_.name();
        while (tokens_.accept(",")) module_.target += fmt::format(", {}", tokens_.name());
        tokens_.expect(".address_size");
        tokens_.expect("64");
        while (!tokens_.at_end()) parse_item();
        name_inlined_functions();
        return std::move(module_);
    }

private:
    void parse_item() {
        if (tokens_.accept(".file")) {
            const uint32_t number = tokens_.small_integer();
            module_.files[number] = tokens_.quoted();
            while (tokens_.accept(",")) tokens_.integer();
            return;
        }
        if (tokens_.accept(".section")) return module_.sections.push_back(parse_section(tokens_));
        std::string linkage;
        for (const char* word : {".visible", ".weak", ".extern", ".common"}) {
            if (tokens_.accept(word)) linkage = word;
        }
        if (tokens_.peek() == ".func" || tokens_.peek() == ".entry") return parse_function(linkage);
        Variable variable = parse_variable(tokens_);
        if (variable.space == Space::local || variable.space == Space::param) {
            tokens_.reject(fmt::format("{} must be inside a function", variable.name));
        }
        tokens_.expect(";");
        variable.linkage = linkage;
        const uint32_t index =
            declare(variable.name, Operand::Kind::module_variable, module_.variables);
        module_.variables[index] = std::move(variable);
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

    std::vector<uint32_t> parse_parameters(Function& function) {
        std::vector<uint32_t> indices;
        if (!tokens_.accept("(")) return indices;
        while (!tokens_.accept(")")) {
            if (!indices.empty()) tokens_.expect(",");
            if (tokens_.peek() != ".param") tokens_.reject("expected .param");
            indices.push_back(static_cast<uint32_t>(function.variables.size()));
            function.variables.push_back(parse_variable(tokens_));
        }
        return indices;
    }

    void parse_function(const std::string& linkage) {
        Function function;
        function.linkage = linkage;
        function.is_kernel = tokens_.take() == ".entry";
        function.results = parse_parameters(function);
        function.name = tokens_.name();
        function.parameters = parse_parameters(function);
        while (tokens_.peek() != "{" && tokens_.peek() != ";") {
            const bool is_pragma = tokens_.peek() == ".pragma";
            if (!function.directives.empty() && tokens_.peek() != ",") function.directives += ' ';
            function.directives += tokens_.take();
            if (is_pragma) {
                function.directives += fmt::format(" {};", tokens_.take());
                tokens_.expect(";");
            }
        }
        const uint32_t index = declare(function.name, Operand::Kind::function, module_.functions);
        function.is_defined = !tokens_.accept(";");
        if (module_.functions[index].is_defined) {
            if (!function.is_defined) return;
            tokens_.reject(fmt::format("{} is defined twice", function.name));
        }
        if (function.is_defined) parse_body(tokens_, module_, function, symbols_);
        module_.functions[index] = std::move(function);
    }

    void name_inlined_functions() {
        const Section* strings = module_.find_section(".debug_str");
        if (!strings) return;
        for (Location& location : module_.locations) {
            const auto label = strings->labels.find(location.function_label);
            if (label == strings->labels.end()) continue;
            const auto begin = strings->bytes.begin() + static_cast<ptrdiff_t>(label->second);
            location.function.assign(begin, std::find(begin, strings->bytes.end(), 0));
        }
    }

    Tokens tokens_;
    Module module_;
    std::unordered_map<std::string, Operand> symbols_;
};

}  // namespace

Module parse(std::string_view text) {
    return ModuleParser(text).parse();
}

}  // namespace nancast::ptx
