#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/text.h"
#include "ptx/module.h"

namespace nancast::ptx {
namespace {

std::string joined(const auto& items, std::string_view separator, const auto& text_of) {
    std::vector<std::string> texts(items.size());
    std::ranges::transform(items, texts.begin(), text_of);
    return join(texts, separator);
}

std::string offset_text(uint64_t offset) {
    return offset == 0 ? "" : fmt::format("+{}", static_cast<int64_t>(offset));
}

std::string number_text(uint64_t bits, Type type) {
    if (type == Type::f32) return fmt::format("0f{:08X}", bits);
    if (type == Type::f64) return fmt::format("0d{:016X}", bits);
    return std::to_string(static_cast<int64_t>(bits));
}

std::string reference_text(const Reference& reference) {
    return (reference.generic ? "generic(" + reference.symbol + ")" : reference.symbol) +
           (reference.subtracted.empty() ? "" : "-" + reference.subtracted) +
           offset_text(static_cast<uint64_t>(reference.addend));
}

std::string initialiser_text(const Variable& variable) {
    const uint32_t size = size_of(variable.type);
    std::vector<std::string> elements;
    for (size_t offset = 0; offset + size <= variable.bytes.size(); offset += size) {
        uint64_t bits = 0;
        std::memcpy(&bits, &variable.bytes[offset], size);
        elements.push_back(number_text(bits, variable.type));
    }
    for (const Reference& reference : variable.references) {
        const std::string text = reference_text(reference);
        const size_t first = reference.offset / size;
        elements.at(first) = text;
        for (uint32_t byte = 0; reference.size > size && byte < reference.size / size; ++byte) {
            elements.at(first + byte) = fmt::format("0x{:X}({})", 0xFFULL << (8 * byte), text);
        }
    }
    return variable.is_array ? "{" + join(elements, ", ") + "}" : elements.at(0);
}

std::string declaration(const Variable& variable, std::string_view name) {
    std::string text = variable.linkage.empty() ? "" : variable.linkage + " ";
    text += fmt::format(".{} ", name_of(variable.space));
    const std::string attributes = variable.attributes.empty() ? "" : variable.attributes + " ";
    // ptxas takes .ptr only after the type.
    const bool is_pointer = attributes.starts_with(".ptr");
    if (!is_pointer) text += attributes;
    if (variable.type != Type::none) {
        if (variable.is_array || variable.alignment > size_of(variable.type)) {
            text += fmt::format(".align {} ", variable.alignment);
        }
        text += fmt::format(".{} ", name_of(variable.type));
    }
    text.append(is_pointer ? attributes : "").append(name);
    if (variable.is_array) text += variable.count == 0 ? "[]" : fmt::format("[{}]", variable.count);
    if (!variable.bytes.empty()) text += " = " + initialiser_text(variable);
    if (!variable.opaque_initialiser.empty()) text += " = " + variable.opaque_initialiser;
    return text;
}

std::string quoted_text(std::string_view text) {
    std::string quoted = "\"";
    for (const char c : text) {
        const bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
        quoted += is_plain ? std::string(1, c) : fmt::format("\\{:03o}", static_cast<uint8_t>(c));
    }
    return quoted + '"';
}

std::string section_text(const Section& section) {
    std::multimap<uint64_t, std::string_view> labels;
    for (const auto& [name, offset] : section.labels) labels.emplace(offset, name);
    auto label = labels.begin();
    auto reference = section.references.begin();
    std::string text = fmt::format(".section {}\n{{", section.name);
    int on_line = 0;
    for (uint64_t offset = 0; offset <= section.bytes.size();) {
        if (label != labels.end() && label->first <= offset) {
            text += fmt::format("\n{}:", (label++)->second);
            on_line = 0;
        } else if (reference != section.references.end() && reference->offset <= offset) {
            text += fmt::format("\n.b{} {}", 8 * reference->size, reference_text(*reference));
            offset += (reference++)->size;
            on_line = 0;
        } else if (offset++ < section.bytes.size()) {
            text += on_line++ % 40 == 0 ? "\n.b8 " : ",";
            text += std::to_string(section.bytes[offset - 1]);
        }
    }
    return text + "\n}\n";
}

class FunctionPrinter {
public:
    FunctionPrinter(const Module& module, const Function& function)
        : module_(module), function_(function) {}

    std::string header() const {
        const auto declared = [&](uint32_t i) {
            return declaration(function_.variables[i], function_.variables[i].name);
        };
        const auto parameters = [&](const std::vector<uint32_t>& indices) {
            return "(" + joined(indices, ", ", declared) + ")";
        };
        return fmt::format("{} {} {} {} {}{}", function_.linkage,
                           function_.is_kernel ? ".entry" : ".func", function_.attributes,
                           function_.results.empty() ? "" : parameters(function_.results),
                           function_.name, parameters(function_.parameters));
    }

    std::string body() const {
        std::string text = "{\n";
        for (uint32_t i = 0; i < function_.variables.size(); ++i) {
            if (std::ranges::count(function_.parameters, i) > 0) continue;
            if (std::ranges::count(function_.results, i) > 0) continue;
            text += "\t" + declaration(function_.variables[i], function_.variables[i].name) + ";\n";
        }
        for (const Register& reg : function_.registers) {
            text += fmt::format("\t.reg .{} {};\n", name_of(reg.type), reg.name);
        }
        uint32_t location = no_index;
        for (const Instruction& instruction : function_.body) {
            if (instruction.location != location && instruction.location != no_index) {
                text += location_text(location = instruction.location);
            }
            text += (instruction.op == Op::label ? "" : "\t") + statement(instruction) + "\n";
        }
        return text + "}\n";
    }

    std::string statement(const Instruction& instruction) const {
        const std::vector<Operand>& operands = instruction.operands;
        if (instruction.op == Op::label) return operand_text(operands[0]) + ":";
        std::string table;  // Declares the operand `$table`, in a scope of its own.
        std::string arguments;
        if (instruction.op == Op::brx) {
            table = ".branchtargets " + list_text(operands[1].elements, ", ");
            arguments = operand_text(operands[0]) + ", $table";
        } else if (instruction.op == Op::call) {
            const bool returns = !operands[0].elements.empty();
            arguments =
                list_text({operands.begin() + (returns ? 0 : 1), operands.begin() + 3}, ", ");
            if (operands[1].is_reg()) {
                table = fmt::format(".callprototype {} _ {}", returns ? prototype(operands[0]) : "",
                                    prototype(operands[2]));
                if (operands.size() > 3) table += " " + operand_text(operands[3]);
                arguments += ", $table";
            }
        } else {
            arguments = list_text(operands, ", ");
        }
        const std::string guard =
            instruction.is_guarded() ? "@" + operand_text(instruction.guard) + " " : "";
        const std::string text =
            guard + instruction.text + (arguments.empty() ? "" : " ") + arguments + ";";
        return table.empty() ? text : fmt::format("{{ $table: {}; {} }}", table, text);
    }

private:
    /// The callers come first, for `inlined_at` to refer to.
    std::string location_text(uint32_t index) const {
        std::string text;
        for (; index != no_index; index = module_.locations[index].inlined_at) {
            const Location& at = module_.locations[index];
            std::string line = fmt::format("\t.loc {} {} {}", at.file, at.line, at.column);
            if (at.inlined_at != no_index) {
                const Location& call = module_.locations[at.inlined_at];
                line += fmt::format(", function_name {}, inlined_at {} {} {}", at.function_label,
                                    call.file, call.line, call.column);
            }
            text.insert(0, line + "\n");
        }
        return text;
    }

    std::string prototype(const Operand& list) const {
        const auto unnamed = [&](const Operand& item) {
            return declaration(function_.variables[item.index], "_");
        };
        return "(" + joined(list.elements, ", ", unnamed) + ")";
    }

    std::string list_text(const std::vector<Operand>& operands, std::string_view separator) const {
        return joined(operands, separator, [&](const Operand& item) { return operand_text(item); });
    }

    std::string operand_text(const Operand& operand) const {
        if (operand.kind == Operand::Kind::opaque) return list_text(operand.elements, "");
        std::string text = (operand.negated ? "!" : "") + base_text(operand);
        if (operand.kind != Operand::Kind::immediate) text += offset_text(operand.value);
        return operand.address ? "[" + text + "]" : text;
    }

    std::string base_text(const Operand& operand) const {
        using enum Operand::Kind;
        // clang-format off
        switch (operand.kind) {
            case reg: return function_.registers[operand.index].name;
            case immediate: return number_text(operand.value, operand.literal);
            case special: case text: return module_.specials[operand.index];
            case variable: return function_.variables[operand.index].name;
            case module_variable: return module_.variables[operand.index].name;
            case function: return module_.functions[operand.index].name;
            case label: return function_.labels[operand.index];
            case vector: return "{" + list_text(operand.elements, ", ") + "}";
            case pair: return list_text(operand.elements, "|");
            case list: return "(" + list_text(operand.elements, ", ") + ")";
            case texel: return fmt::format("[{}, {{{}}}]", operand_text(operand.elements[0]),
                                           list_text({operand.elements.begin() + 1, operand.elements.end()}, ", "));
            default: return "_";
        }
        // clang-format on
    }

    const Module& module_;
    const Function& function_;
};

}  // namespace

std::string print(const Module& module) {
    std::string text =
        fmt::format(".version {}\n.target {}\n.address_size 64\n\n", module.version, module.target);
    for (const std::string& directive : module.directives) text += directive + ";\n";
    for (const Function& function : module.functions) {
        // A kernel's directives belong to its definition alone.
        text += fmt::format("{} {};\n", FunctionPrinter(module, function).header(),
                            function.is_kernel ? "" : function.directives);
    }
    for (const Variable& variable : module.variables) {
        text += declaration(variable, variable.name) + ";\n";
    }
    for (const Function& function : module.functions) {
        const FunctionPrinter printer(module, function);
        if (!function.is_defined) continue;
        text += fmt::format("\n{} {}\n{}", printer.header(), function.directives, printer.body());
    }
    for (const auto& [alias, name] : module.aliases) {
        text += fmt::format(".alias {}, {};\n", alias, name);
    }
    for (const auto& [number, name] : module.files) {
        text += fmt::format(".file {} {}\n", number, quoted_text(name));
    }
    for (const Section& section : module.sections) text += section_text(section);
    return text;
}

std::string print(const Module& module, const Function& function, const Instruction& instruction) {
    return FunctionPrinter(module, function).statement(instruction);
}

}  // namespace nancast::ptx
