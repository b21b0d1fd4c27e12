#include "ptx/link.h"

#include <algorithm>
#include <cstdlib>
#include <unordered_map>
#include <unordered_set>

#include "base/demangle.h"
#include "base/error.h"
#include "ptx/debug/dwarf.h"

namespace nancast::ptx {
namespace {

constexpr std::string_view unit_suffix = "$unit";

/// Of several symbols with one name, the linker keeps the first of the greatest strength.
enum class Strength { declared, weak, strong };

Strength strength_of(const std::string& linkage, bool is_defined) {
    if (!is_defined) return Strength::declared;
    return linkage == ".weak" || linkage == ".common" ? Strength::weak : Strength::strong;
}

template <class Item>
struct Candidate {
    Item* item;
    Strength strength;
};

/// The functions or the variables that are kept, and where each name ends up.
template <class Item>
struct SymbolTable {
    void offer(Item& item, Strength strength) {
        const auto [entry, is_new] = indices.try_emplace(item.name, kept.size());
        if (is_new) return kept.push_back({&item, strength});
        Candidate<Item>& rival = kept[entry->second];
        if (strength == Strength::strong && rival.strength == Strength::strong)
            fail("{} is defined in two of the program's files", demangled(item.name));
        if (strength > rival.strength) rival = {&item, strength};
    }

    std::vector<Candidate<Item>> kept;
    std::unordered_map<std::string, uint32_t> indices;
};

/// ptxas wants a variable declared before an initialiser names it.
void order_by_references(SymbolTable<Variable>& table) {
    const SymbolTable<Variable> unordered = std::exchange(table, {});
    std::vector<bool> seen(unordered.kept.size());
    const auto place = [&](auto& self, uint32_t index) -> void {
        if (seen[index]) return;
        seen[index] = true;
        const auto [variable, strength] = unordered.kept[index];
        for (const Reference& reference : variable->references) {
            const auto named = unordered.indices.find(reference.symbol);
            if (named != unordered.indices.end()) self(self, named->second);
        }
        table.offer(*variable, strength);
    };
    for (uint32_t i = 0; i < seen.size(); ++i) place(place, i);
}

/// Visits each name that a unit defines for itself. Debug information names labels and variables
/// without their function, so those count as the unit's.
void for_private_names(Module& unit, const auto& visit) {
    for (Variable& variable : unit.variables) {
        if (variable.linkage.empty()) visit(variable.name);
    }
    for (Function& function : unit.functions) {
        if (function.linkage.empty()) visit(function.name);
        std::ranges::for_each(function.labels, visit);
        for (Variable& variable : function.variables) {
            if (variable.space != Space::param) visit(variable.name);
        }
    }
    for (Section& section : unit.sections) {
        for (const auto& [name, offset] : std::exchange(section.labels, {})) {
            std::string label = name;
            visit(label);
            section.labels[label] = offset;
        }
    }
}

/// The number after "sm_", or a version of PTX.
double number_in(const std::string& text) {
    return std::strtod(text.c_str() + std::min(text.find_first_of("0123456789"), text.size()),
                       nullptr);
}

class Linker {
public:
    explicit Linker(std::vector<Module> units) : units_(std::move(units)) {}

    Module link() {
        merge_headers();
        rename_private_symbols();
        choose_symbols();
        for (Module& unit : units_) add(unit);
        for (const auto& kept : variables_.kept) linked_.variables.push_back(std::move(*kept.item));
        for (const auto& kept : functions_.kept) linked_.functions.push_back(std::move(*kept.item));
        return std::move(linked_);
    }

private:
    void merge_headers() {
        const auto latest = [&](std::string Module::*field) {
            const auto number = [&](const Module& unit) { return number_in(unit.*field); };
            return (*std::ranges::max_element(units_, {}, number)).*field;
        };
        linked_.version = latest(&Module::version);
        linked_.target = latest(&Module::target);
        if (!std::ranges::all_of(units_, &Module::is_debug) && linked_.is_debug())
            linked_.target.erase(linked_.target.find(','));
        for (const Module& unit : units_) {
            for (const std::string& directive : unit.directives) {
                if (std::ranges::count(linked_.directives, directive) == 0)
                    linked_.directives.push_back(directive);
            }
        }
    }

    void rename_private_symbols() {
        std::unordered_set<std::string> taken;
        const auto reserve = [&](const auto& symbol) {
            if (!symbol.linkage.empty()) taken.insert(symbol.name);
        };
        for (const Module& unit : units_) {
            std::ranges::for_each(unit.variables, reserve);
            std::ranges::for_each(unit.functions, reserve);
        }
        for (size_t i = 0; i < units_.size(); ++i) {
            std::unordered_map<std::string, std::string> names;
            for_private_names(units_[i], [&](std::string& name) {
                const auto [entry, is_new] = names.try_emplace(name, name);
                while (is_new && !taken.insert(entry->second).second)
                    entry->second += fmt::format("{}{}", unit_suffix, i);
                name = entry->second;
            });
            rename_uses(units_[i], [&](const std::string& name) {
                const auto found = names.find(name);
                return found == names.end() ? name : found->second;
            });
        }
    }

    /// Instructions name symbols by index, so only data has names to change.
    void rename_uses(Module& unit, const auto& renamed) {
        const auto rename = [&](Reference& reference) {
            reference.symbol = renamed(reference.symbol);
            reference.subtracted = renamed(reference.subtracted);
        };
        for (Variable& variable : unit.variables)
            std::ranges::for_each(variable.references, rename);
        for (Section& section : unit.sections) std::ranges::for_each(section.references, rename);
        for (Location& location : unit.locations) {
            std::string& label = location.function_label;
            const size_t length = label.find('+');
            label.replace(0, length, renamed(label.substr(0, length)));
        }
        for (const auto& [alias, name] : unit.aliases)
            linked_.aliases[renamed(alias)] = renamed(name);
    }

    void choose_symbols() {
        for (Module& unit : units_) {
            for (Variable& variable : unit.variables) {
                variables_.offer(variable,
                                 strength_of(variable.linkage, variable.linkage != ".extern"));
                for (Reference& reference : variable.references)
                    reference.symbol = without_alias(reference.symbol);
            }
            for (Function& function : unit.functions) {
                const bool is_alias =
                    function.linkage != ".extern" && linked_.aliases.contains(function.name);
                functions_.offer(function,
                                 strength_of(function.linkage, function.is_defined || is_alias));
            }
        }
        order_by_references(variables_);
    }

    std::string without_alias(const std::string& name) const {
        const auto alias = linked_.aliases.find(name);
        return alias == linked_.aliases.end() ? name : alias->second;
    }

    /// Gives the unit's code the linked module's indices.
    void add(Module& unit) {
        const std::map<uint32_t, uint32_t> files = add_files(unit);
        const auto first_location = static_cast<uint32_t>(linked_.locations.size());
        const auto shift = [&](uint32_t& location) {
            if (location != no_index) location += first_location;
        };
        for (Location& location : unit.locations) {
            const auto file = files.find(location.file);
            location.file = file == files.end() ? 0 : file->second;
            shift(location.inlined_at);
            shift_into_section(location.function_label);
            linked_.locations.push_back(std::move(location));
        }
        for (Function& function : unit.functions) {
            for (Instruction& instruction : function.body) {
                shift(instruction.location);
                for (Operand& operand : instruction.operands) reindex(unit, operand);
            }
        }
        dwarf::add_file_numbers(unit, files);
        add_sections(unit);
    }

    /// Gives the linked number of each of the unit's files.
    std::map<uint32_t, uint32_t> add_files(const Module& unit) {
        std::map<uint32_t, uint32_t> numbers;
        for (const auto& [number, path] : unit.files) {
            const uint32_t linked =
                file_numbers_.try_emplace(path, file_numbers_.size() + 1).first->second;
            linked_.files[linked] = path;
            numbers[number] = linked;
        }
        return numbers;
    }

    void reindex(const Module& unit, Operand& operand) {
        using enum Operand::Kind;
        uint32_t& index = operand.index;
        if (operand.kind == module_variable) {
            index = variables_.indices.at(unit.variables[index].name);
        } else if (operand.kind == function) {
            index = functions_.indices.at(without_alias(unit.functions[index].name));
        } else if (operand.kind == special || operand.kind == text) {
            index = linked_.special(unit.specials[index]).index;
        }
        for (Operand& element : operand.elements) reindex(unit, element);
    }

    /// Where the next unit's part of a section will start. 0 for any other name.
    uint64_t end_of_section(std::string_view name) const {
        const auto found = std::ranges::find(linked_.sections, name, &Section::name);
        return found == linked_.sections.end() ? 0 : found->bytes.size();
    }

    /// For a label such as ".debug_str+4", which counts from the start of its unit's section.
    void shift_into_section(std::string& label) const {
        const size_t plus = label.find('+');
        const std::string name = label.substr(0, plus);
        if (const uint64_t start = end_of_section(name)) {
            const uint64_t offset = plus == label.npos ? 0 : std::stoull(label.substr(plus + 1));
            label = fmt::format("{}+{}", name, start + offset);
        }
    }

    void add_sections(Module& unit) {
        for (Section& section : unit.sections) {
            for (Reference& reference : section.references)
                reference.addend += static_cast<int64_t>(end_of_section(reference.symbol));
        }
        for (Section& section : unit.sections) {
            const uint64_t start = end_of_section(section.name);
            const auto found = std::ranges::find(linked_.sections, section.name, &Section::name);
            Section& whole =
                found != linked_.sections.end() ? *found : linked_.sections.emplace_back();
            whole.name = section.name;
            whole.bytes.insert(whole.bytes.end(), section.bytes.begin(), section.bytes.end());
            for (const auto& [label, offset] : section.labels) whole.labels[label] = start + offset;
            for (Reference& reference : section.references)
                whole.references.emplace_back(std::move(reference)).offset += start;
        }
    }

    std::vector<Module> units_;
    Module linked_;
    SymbolTable<Variable> variables_;
    SymbolTable<Function> functions_;
    std::map<std::string, uint32_t> file_numbers_;
};

}  // namespace

Module link(std::vector<Module> units) {
    if (units.empty()) fail("there is no PTX to link");
    if (units.size() == 1) return std::move(units[0]);
    return Linker(std::move(units)).link();
}

std::string_view name_before_linking(std::string_view name) {
    return name.substr(0, name.find(unit_suffix));
}

}  // namespace nancast::ptx
