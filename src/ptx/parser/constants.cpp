#include <algorithm>
#include <bit>
#include <optional>

#include "ptx/parser/grammar.h"

namespace nancast::ptx {
namespace {

constexpr int max_expression_depth = 64;

/// Higher binds tighter. 0 for what is no binary operator.
int precedence_of(std::string_view token) {
    constexpr std::pair<std::string_view, int> operators[] = {
        {"||", 1}, {"&&", 2}, {"|", 3}, {"^", 4},  {"&", 5},  {"==", 6},
        {"!=", 6}, {"<", 7},  {">", 7}, {"<=", 7}, {">=", 7}, {"<<", 8},
        {">>", 8}, {"+", 9},  {"-", 9}, {"*", 10}, {"/", 10}, {"%", 10}};
    if (token.size() > 2 || token == "," || token == ";") return 0;
    const auto* found =
        std::ranges::find(operators, token, [](const auto& entry) { return entry.first; });
    return found == std::end(operators) ? 0 : found->second;
}

template <class Number>
std::optional<bool> compare_constants(std::string_view op, Number a, Number b) {
    if (op == "==" || op == "!=") return (a == b) == (op == "==");
    if (op == "<" || op == ">") return op == "<" ? a < b : a > b;
    if (op == "<=" || op == ">=") return op == "<=" ? a <= b : a >= b;
    return std::nullopt;
}

std::optional<Operand> combine_doubles(std::string_view op, double a, double b) {
    if (const auto holds = compare_constants(op, a, b)) return Operand::immediate(*holds);
    if (precedence_of(op) < precedence_of("+") || op == "%") return std::nullopt;
    const double result = op == "+" ? a + b : op == "-" ? a - b : op == "*" ? a * b : a / b;
    return Operand::immediate(std::bit_cast<uint64_t>(result), Type::f64);
}

/// As in C, but `%` takes its operands as unsigned.
std::optional<Operand> combine_integers(std::string_view op, const Operand& left,
                                        const Operand& right) {
    const uint64_t a = left.value, b = right.value;
    const auto x = static_cast<int64_t>(a), y = static_cast<int64_t>(b);
    const Type type =
        op == "<<" || op == ">>" || right.literal == Type::s64 ? left.literal : Type::u64;
    const bool has_sign = type == Type::s64;
    const auto result = [&](auto bits) {
        return Operand::immediate(static_cast<uint64_t>(bits), type);
    };
    if (const auto holds = has_sign ? compare_constants(op, x, y) : compare_constants(op, a, b)) {
        return Operand::immediate(*holds);
    }
    if (op == "&&" || op == "||") return Operand::immediate(op == "&&" ? a && b : a || b);
    if (op == "<<") return result(a << b % 64);
    if (op == ">>") return has_sign ? result(x >> b % 64) : result(a >> b % 64);
    if (op == "&" || op == "|" || op == "^")
        return result(op == "&" ? a & b : op == "|" ? a | b : a ^ b);
    if (op == "+" || op == "-" || op == "*")
        return result(op == "+" ? a + b : op == "-" ? a - b : a * b);
    if (b == 0) return std::nullopt;
    if (op == "%") return Operand::immediate(a % b);
    return !has_sign ? result(a / b) : y == -1 ? result(0 - a) : result(x / y);
}

Operand parse_conditional(Tokens& tokens, int depth);

Operand parse_unary(Tokens& tokens, int depth) {
    if (depth > max_expression_depth) tokens.reject("an expression nests too deeply");
    if (tokens.is_number()) return tokens.number();
    if (tokens.accept("WARP_SZ")) return Operand::immediate(32);
    const std::string_view op = tokens.take();
    if (op == "(") {
        const bool casts = tokens.peek() == ".s64" || tokens.peek() == ".u64";
        const Operand inner = casts ? Operand::immediate(0, type_named(tokens.take().substr(1)))
                                    : parse_conditional(tokens, depth + 1);
        tokens.expect(")");
        return casts ? Operand::immediate(parse_unary(tokens, depth + 1).value, inner.literal)
                     : inner;
    }
    if (op != "+" && op != "-" && op != "!" && op != "~") tokens.reject("expected a number");
    Operand operand = parse_unary(tokens, depth + 1);
    if (op == "!") return Operand::immediate(operand.value == 0);
    if (op == "~") return Operand::immediate(~operand.value, Type::u64);
    if (op == "-") {
        operand.value = is_float(operand.literal)
                            ? operand.value ^ 1ULL << (8 * size_of(operand.literal) - 1)
                            : 0 - operand.value;
    }
    return operand;
}

Operand parse_binary(Tokens& tokens, int depth, int above) {
    Operand left = parse_unary(tokens, depth);
    while (precedence_of(tokens.peek()) > above) {
        const std::string_view op = tokens.take();
        const Operand right = parse_binary(tokens, depth, precedence_of(op));
        std::optional<Operand> result;
        if (left.literal == Type::f64 && right.literal == Type::f64) {
            result = combine_doubles(op, std::bit_cast<double>(left.value),
                                     std::bit_cast<double>(right.value));
        } else if (!is_float(left.literal) && !is_float(right.literal)) {
            result = combine_integers(op, left, right);
        }
        if (!result) tokens.reject("a constant expression has no value");
        left = *result;
    }
    return left;
}

Operand parse_conditional(Tokens& tokens, int depth) {
    Operand condition = parse_binary(tokens, depth, 0);
    if (!tokens.accept("?")) return condition;
    const Operand first = parse_conditional(tokens, depth + 1);
    tokens.expect(":");
    const Operand second = parse_conditional(tokens, depth + 1);
    return condition.value != 0 ? first : second;
}

}  // namespace

bool starts_constant(const Tokens& tokens) {
    size_t ahead = 0;
    while (tokens.peek(ahead).size() == 1 && tokens.peek(ahead).find_first_of("+-!~(") == 0)
        ++ahead;
    const std::string_view token = tokens.peek(ahead);
    return tokens.is_number(ahead) || token == "WARP_SZ" || token == ".s64" || token == ".u64";
}

Operand parse_constant(Tokens& tokens) {
    Operand constant = parse_conditional(tokens, 0);
    if (!is_float(constant.literal)) constant.literal = Type::s64;
    return constant;
}

int64_t parse_offset(Tokens& tokens) {
    if ((tokens.peek() != "+" && tokens.peek() != "-") || !starts_constant(tokens)) return 0;
    const Operand offset = parse_constant(tokens);
    if (is_float(offset.literal)) tokens.reject("expected a whole number");
    return static_cast<int64_t>(offset.value);
}

}  // namespace nancast::ptx
