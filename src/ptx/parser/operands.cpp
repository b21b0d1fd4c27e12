#include <optional>

#include "ptx/parser/grammar.h"

namespace nancast::ptx {
namespace {

/// A constant, or a name with any `!` and offset. Nothing if another form comes next.
std::optional<Operand> parse_simple(Tokens& tokens, Scopes& scopes) {
    if (starts_constant(tokens)) return parse_constant(tokens);
    const bool negated = tokens.accept("!");
    if (!tokens.is_name()) return std::nullopt;
    Operand operand = scopes.look_up(tokens.take());
    operand.negated = negated;
    operand.value += static_cast<uint64_t>(parse_offset(tokens));
    return operand;
}

/// Adds simple operands to the group for as long as `separator` follows them.
bool parse_members(Tokens& tokens, Scopes& scopes, Operand& group, std::string_view separator) {
    do {
        std::optional<Operand> member = parse_simple(tokens, scopes);
        if (!member || !member->elements.empty()) return false;
        group.elements.push_back(std::move(*member));
    } while (tokens.accept(separator));
    return true;
}

std::optional<Operand> parse_known_form(Tokens& tokens, Scopes& scopes) {
    Operand group = Operand::of(Operand::Kind::vector, 0);
    if (tokens.accept("{")) {
        if (parse_members(tokens, scopes, group, ",") && tokens.accept("}")) return group;
    } else if (tokens.accept("[")) {
        const std::optional<Operand> base = parse_simple(tokens, scopes);
        if (!base || !base->elements.empty()) return std::nullopt;
        if (tokens.accept("]")) return base->at();
        group = Operand::group(Operand::Kind::texel, {*base});
        if (base->is_reg() && tokens.accept(",") && tokens.accept("{") &&
            parse_members(tokens, scopes, group, ",") && tokens.accept("}") && tokens.accept("]")) {
            return group;
        }
    } else if (tokens.is_name() && tokens.peek(1) == "|") {
        group.kind = Operand::Kind::pair;
        if (parse_members(tokens, scopes, group, "|")) return group;
    } else {
        return parse_simple(tokens, scopes);
    }
    return std::nullopt;
}

/// The names in it are still looked up, so that a pass sees its registers and can replace them.
Operand parse_opaque(Tokens& tokens, Scopes& scopes) {
    Operand opaque = Operand::of(Operand::Kind::opaque, 0);
    for (int depth = 0; tokens.peek() != ";" && (depth > 0 || tokens.peek() != ",");) {
        const bool is_word = tokens.is_name() || tokens.is_number();
        if (is_word && (tokens.is_name(1) || tokens.is_number(1)))
            tokens.reject("expected ',' or ';'");
        const bool names = tokens.is_name() && tokens.peek() != "WARP_SZ";
        const std::string_view token = tokens.take();
        if (token == "[" || token == "{" || token == "(") ++depth;
        if (token == "]" || token == "}" || token == ")") --depth;
        opaque.address = opaque.address || token == "[";
        opaque.elements.push_back(names ? scopes.look_up(token)
                                        : scopes.piece(token == "," ? ", " : token));
    }
    if (opaque.elements.empty()) tokens.reject("expected an operand");
    return opaque;
}

}  // namespace

Operand parse_operand(Tokens& tokens, Scopes& scopes) {
    const size_t start = tokens.position();
    std::optional<Operand> known = parse_known_form(tokens, scopes);
    if (known && (tokens.peek() == "," || tokens.peek() == ";")) return std::move(*known);
    tokens.rewind(start);
    return parse_opaque(tokens, scopes);
}

Operand parse_operand_list(Tokens& tokens, Scopes& scopes) {
    Operand list = Operand::of(Operand::Kind::list, 0);
    tokens.expect("(");
    while (!tokens.accept(")")) {
        if (!list.elements.empty()) tokens.expect(",");
        std::optional<Operand> member = parse_known_form(tokens, scopes);
        if (!member) tokens.reject("expected an argument");
        list.elements.push_back(std::move(*member));
    }
    return list;
}

}  // namespace nancast::ptx
