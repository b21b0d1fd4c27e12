#include "ptx/parser/data.h"

#include <algorithm>
#include <bit>

#include "base/error.h"

namespace nancast::ptx {
namespace {

constexpr uint64_t max_variable_elements = 1ULL << 31;

void append_bytes(std::vector<uint8_t>& bytes, uint64_t value, uint32_t size) {
    for (uint32_t i = 0; i < size; ++i) bytes.push_back(static_cast<uint8_t>(value >> (8 * i)));
}

Reference parse_reference(Tokens& tokens, uint64_t offset, uint32_t size) {
    Reference reference;
    reference.offset = offset;
    reference.size = size;
    reference.generic = tokens.peek(1) == "(" && tokens.accept("generic");
    if (reference.generic) tokens.expect("(");
    reference.symbol = tokens.peek().starts_with(".debug") ? tokens.take() : tokens.name();
    if (reference.generic) tokens.expect(")");
    reference.addend = tokens.offset();
    return reference;
}

void parse_element(Tokens& tokens, Type type, std::vector<uint8_t>& bytes,
                   std::vector<Reference>& references) {
    uint64_t value = 0;
    if (!tokens.next_is_number()) {
        references.push_back(parse_reference(tokens, bytes.size(), size_of(type)));
    } else {
        value = literal_bits(tokens.number(), type);
    }
    // A packed struct spells a pointer byte by byte: 0xFF(name), 0xFF00(name) and so on.
    if (tokens.accept("(")) {
        const Reference whole = parse_reference(tokens, bytes.size(), 8);
        if (value == 0xFF) references.push_back(whole);
        tokens.expect(")");
        value = 0;
    }
    append_bytes(bytes, value, size_of(type));
}

void parse_initialiser(Tokens& tokens, Variable& variable) {
    const bool braced = tokens.accept("{");
    do {
        parse_element(tokens, variable.type, variable.bytes, variable.references);
    } while (braced && tokens.accept(","));
    if (braced) tokens.expect("}");
    if (variable.count == 0) variable.count = variable.bytes.size() / size_of(variable.type);
    const auto overruns = [&](const Reference& reference) {
        return reference.offset + reference.size > variable.bytes.size();
    };
    if (variable.bytes.size() > variable.size() ||
        std::ranges::any_of(variable.references, overruns)) {
        tokens.reject(fmt::format("the initialiser of {} is too long", variable.name));
    }
}

void parse_attributes(Tokens& tokens, Variable& variable) {
    variable.type = Type::none;
    bool is_pointer = false;
    while (tokens.peek().starts_with('.')) {
        const std::string_view word = tokens.take().substr(1);
        if (word == "align") {
            const uint32_t alignment = tokens.small_integer();
            if (!std::has_single_bit(alignment) || alignment > 4096) tokens.reject("bad alignment");
            if (!is_pointer) variable.alignment = alignment;
        } else if (word == "attribute") {
            while (tokens.take() != ")") continue;
        } else if (type_named(word) != Type::none) {
            variable.type = type_named(word);
        } else if (word == "ptr" || (is_pointer && space_named(word) != Space::generic)) {
            is_pointer = true;
        } else {
            tokens.reject(fmt::format("variables with .{} are not supported", word));
        }
    }
    if (variable.type == Type::none) tokens.reject("a variable has no type");
    variable.alignment = std::max(variable.alignment, size_of(variable.type));
}

}  // namespace

uint64_t literal_bits(const Operand& immediate, Type type) {
    if (immediate.literal == Type::f64 && type == Type::f32) {
        return std::bit_cast<uint32_t>(static_cast<float>(std::bit_cast<double>(immediate.value)));
    }
    if (immediate.literal == Type::f32 && type == Type::f64) {
        const auto narrow = std::bit_cast<float>(static_cast<uint32_t>(immediate.value));
        return std::bit_cast<uint64_t>(static_cast<double>(narrow));
    }
    return immediate.value;
}

Variable parse_variable(Tokens& tokens) {
    Variable variable;
    variable.space = space_named(tokens.take().substr(1));
    if (variable.space == Space::generic) tokens.reject("expected a state space");
    parse_attributes(tokens, variable);
    variable.name = tokens.name();
    while (tokens.accept("[")) {
        variable.is_array = true;
        variable.count *= tokens.peek() == "]" ? 0 : tokens.small_integer();
        if (variable.count > max_variable_elements) tokens.reject("an array is too large");
        tokens.expect("]");
    }
    if (tokens.accept("=")) parse_initialiser(tokens, variable);
    return variable;
}

Section parse_section(Tokens& tokens) {
    Section section;
    if (!tokens.peek().starts_with('.')) tokens.reject("expected a section's name");
    section.name = tokens.take();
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
