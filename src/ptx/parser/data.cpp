#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

#include "ptx/parser/grammar.h"

namespace nancast::ptx {
namespace {

constexpr uint64_t max_variable_elements = 1ULL << 31;

/// These bound the memory that a short text can make the parser take.
constexpr uint64_t max_padding_bytes = 1 << 24;
constexpr uint32_t max_numbered_variables = 1 << 12;
constexpr uint32_t max_alignment = 1 << 16;
constexpr size_t max_dimensions = 16;

Reference parse_reference(Tokens& tokens, uint64_t offset, uint32_t size) {
    Reference reference;
    reference.offset = offset;
    reference.size = size;
    reference.generic = tokens.peek(1) == "(" && tokens.accept("generic");
    if (reference.generic) tokens.expect("(");
    reference.symbol = tokens.is_directive() ? tokens.take() : tokens.name();
    if (reference.generic) tokens.expect(")");
    if (tokens.is_name(1) && tokens.accept("-")) reference.subtracted = tokens.name();
    reference.addend = parse_offset(tokens);
    return reference;
}

void parse_element(Tokens& tokens, Type type, std::vector<uint8_t>& bytes,
                   std::vector<Reference>& references) {
    uint64_t value = 0;
    if (starts_constant(tokens)) {
        value = literal_bits(parse_constant(tokens), type);
    } else {
        references.push_back(parse_reference(tokens, bytes.size(), size_of(type)));
    }
    // A mask picks one byte. A packed struct spells a pointer 0xFF(name), 0xFF00(name) and so on.
    if (value != 0 && tokens.accept("(")) {
        const uint64_t mask = std::exchange(value, 0);
        if (starts_constant(tokens)) {
            value = (parse_constant(tokens).value & mask) >> std::countr_zero(mask);
        } else if (Reference whole = parse_reference(tokens, bytes.size(), 8); mask == 0xFF) {
            references.push_back(std::move(whole));
        }
        tokens.expect(")");
    }
    for (uint32_t i = 0; i < size_of(type); ++i) bytes.push_back(uint8_t(value >> (8 * i)));
}

/// `strides` has the size in bytes of an item at each depth of braces. A short row is padded.
void parse_items(Tokens& tokens, Variable& variable, std::span<const uint64_t> strides) {
    if (strides.empty() || !tokens.accept("{")) {
        return parse_element(tokens, variable.type, variable.bytes, variable.references);
    }
    uint64_t start = variable.bytes.size();
    do {
        if (start > variable.bytes.size() && start > max_padding_bytes) {
            tokens.reject("an array is too large");
        }
        if (start < variable.bytes.size()) tokens.reject("a row of an initialiser is too long");
        variable.bytes.resize(start);
        start += tokens.peek() == "{" ? strides[0] : size_of(variable.type);
        parse_items(tokens, variable, strides.subspan(1));
    } while (tokens.accept(","));
    tokens.expect("}");
}

void parse_initialiser(Tokens& tokens, Variable& variable, std::vector<uint64_t> dimensions) {
    const uint64_t size = size_of(variable.type);
    if (size == 0 || size > 8) {
        variable.opaque_initialiser = tokens.text_before(",;");
        return;
    }
    std::exclusive_scan(dimensions.rbegin(), dimensions.rend(), dimensions.rbegin(), size,
                        std::multiplies());
    parse_items(tokens, variable, dimensions);
    if (variable.count == 0 && dimensions[0] != 0) {
        const uint64_t rows = (variable.bytes.size() + dimensions[0] - 1) / dimensions[0];
        variable.count = rows * dimensions[0] / size;
    }
    const auto overruns = [&](const Reference& reference) {
        return reference.offset + reference.size > variable.bytes.size();
    };
    if (variable.bytes.size() > variable.size() ||
        std::ranges::any_of(variable.references, overruns)) {
        tokens.reject(fmt::format("the initialiser of {} is too long", variable.name));
    }
}

/// Takes a directive that is only kept, with the number or the brackets that belong to it.
void keep_attribute(Tokens& tokens, std::string& attributes) {
    attributes.append(attributes.empty() ? "" : " ").append(tokens.take());
    if (tokens.is_number()) attributes.append(" ").append(tokens.take());
    if (!attributes.ends_with(".attribute") || !tokens.accept("(")) return;
    attributes += "(" + tokens.text_before(")") + ")";
    tokens.take();
}

}  // namespace

bool starts_variables(const Tokens& tokens) {
    return tokens.is_directive() && space_named(tokens.peek().substr(1)) != Space::generic;
}

Specifiers parse_specifiers(Tokens& tokens) {
    Specifiers specifiers;
    Variable& variable = specifiers.variable;
    specifiers.is_register = tokens.peek() == ".reg";
    if (!specifiers.is_register && !starts_variables(tokens))
        tokens.reject("expected a state space");
    variable.space = space_named(tokens.take().substr(1));
    variable.type = Type::none;
    // After .ptr, an alignment is that of the memory pointed to.
    for (bool is_pointer = false; tokens.is_directive();) {
        const std::string_view word = tokens.peek().substr(1);
        is_pointer = is_pointer || word == "ptr";
        if (!is_pointer && tokens.accept(".align")) {
            variable.alignment = tokens.small_integer();
            if (!std::has_single_bit(variable.alignment) || variable.alignment > max_alignment) {
                tokens.reject("bad alignment");
            }
        } else if (word == "v2" || word == "v4" || word == "v8") {
            specifiers.elements = static_cast<uint32_t>(tokens.take()[2] - '0');
        } else if (type_named(word) != Type::none) {
            variable.type = type_named(tokens.take().substr(1));
        } else {
            keep_attribute(tokens, variable.attributes);
        }
    }
    if (variable.type == Type::none && (variable.attributes.empty() || specifiers.is_register)) {
        tokens.reject("a variable has no type");
    }
    variable.alignment = std::max(variable.alignment, specifiers.elements * size_of(variable.type));
    return specifiers;
}

Variable parse_declarator(Tokens& tokens, const Specifiers& specifiers) {
    Variable variable = specifiers.variable;
    variable.name = tokens.name();
    std::vector<uint64_t> dimensions;
    while (tokens.accept("[")) {
        dimensions.push_back(tokens.peek() == "]" ? 0 : parse_constant(tokens).value);
        tokens.expect("]");
    }
    if (specifiers.elements > 1) dimensions.push_back(specifiers.elements);
    variable.is_array = !dimensions.empty();
    for (const uint64_t dimension : dimensions) {
        variable.count *= std::max<uint64_t>(dimension, 1);
        if (std::max(variable.count, dimension) > max_variable_elements ||
            dimensions.size() > max_dimensions) {
            tokens.reject("an array is too large");
        }
    }
    if (variable.is_array && dimensions[0] == 0) variable.count = 0;
    if (tokens.accept("=")) parse_initialiser(tokens, variable, std::move(dimensions));
    return variable;
}

std::vector<Variable> parse_variables(Tokens& tokens, const Specifiers& specifiers) {
    std::vector<Variable> variables;
    do {
        Variable variable = parse_declarator(tokens, specifiers);
        if (!tokens.accept("<")) {
            variables.push_back(std::move(variable));
            continue;
        }
        const uint32_t count = tokens.small_integer();
        if (count > max_numbered_variables) tokens.reject("too many variables");
        for (uint32_t i = 0; i < count; ++i) {
            variables.emplace_back(variable).name += std::to_string(i);
        }
        tokens.expect(">");
    } while (tokens.accept(","));
    return variables;
}

std::vector<uint32_t> parse_signature(Tokens& tokens, Function& function) {
    std::vector<uint32_t> in_registers;
    const auto parse_list = [&](std::vector<uint32_t>& indices) {
        if (!tokens.accept("(")) return;
        while (!tokens.accept(")")) {
            if (!indices.empty()) tokens.expect(",");
            indices.push_back(static_cast<uint32_t>(function.variables.size()));
            if (tokens.peek() == ".reg") {
                in_registers.push_back(indices.back());
            } else if (tokens.peek() != ".param") {
                tokens.reject("expected .param or .reg");
            }
            function.variables.push_back(parse_declarator(tokens, parse_specifiers(tokens)));
            function.variables.back().space = Space::param;
        }
    };
    while (tokens.is_directive()) keep_attribute(tokens, function.attributes);
    parse_list(function.results);
    function.name = tokens.name();
    parse_list(function.parameters);
    while (tokens.peek() != "{" && tokens.peek() != ";") {
        if (!function.directives.empty() && tokens.peek() != ",") function.directives += ' ';
        if (tokens.peek() == ".pragma") function.directives += tokens.text_before(";");
        function.directives += tokens.take();
    }
    return in_registers;
}

Section parse_section(Tokens& tokens) {
    Section section;
    if (!tokens.is_directive()) tokens.reject("expected a section's name");
    while (tokens.is_directive()) section.name += tokens.take();
    tokens.expect("{");
    while (!tokens.accept("}")) {
        if (tokens.peek(1) == ":") {
            section.labels[std::string(tokens.name())] = section.bytes.size();
            tokens.take();
            continue;
        }
        const Type type = type_named(tokens.take().substr(1));
        if (type < Type::b8 || type > Type::b64) tokens.reject("expected data in a section");
        do {
            parse_element(tokens, type, section.bytes, section.references);
        } while (tokens.accept(","));
    }
    return section;
}

}  // namespace nancast::ptx
