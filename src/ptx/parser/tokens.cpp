#include "ptx/parser/tokens.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "base/error.h"
#include "base/text.h"

namespace nancast::ptx {
namespace {

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_word_part(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           c == '$' || c == '%' || c == '.';
}

bool starts_number(std::string_view text) {
    const size_t first = text.starts_with('.') ? 1 : 0;
    return first < text.size() && is_digit(text[first]);
}

/// The letter of 0x, 0b, 0f or 0d in lower case; else a space.
char base_letter(std::string_view number) {
    const char letter =
        number.size() > 1 && number[0] == '0' ? static_cast<char>(number[1] | 32) : ' ';
    return letter == 'x' || letter == 'b' || letter == 'f' || letter == 'd' ? letter : ' ';
}

size_t word_length(std::string_view text) {
    const bool is_decimal = starts_number(text) && base_letter(text) == ' ';
    const bool is_directive = text[0] == '.' && !is_decimal;
    size_t end = 1;
    for (; end < text.size(); ++end) {
        const char c = text[end];
        const bool signs_exponent =
            is_decimal && (c == '+' || c == '-') && (text[end - 1] | 32) == 'e';
        if (c == ':' && text.substr(end, 2) == "::") {
            ++end;
        } else if (c == '%' || (c == '.' && is_directive) || !(is_word_part(c) || signs_exponent)) {
            break;
        }
    }
    return end;
}

bool is_double_operator(std::string_view text) {
    constexpr std::string_view operators[] = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
    return std::ranges::find(operators, text) != std::end(operators);
}

template <class Number, class... Base>
bool read_whole(std::string_view text, Number& number, Base... base) {
    const char* end = text.data() + text.size();
    const auto result = std::from_chars(text.data(), end, number, base...);
    return result.ec == std::errc() && result.ptr == end;
}

bool read_number(std::string_view text, Operand& number) {
    const char prefix = base_letter(text);
    if (prefix == 'f' || prefix == 'd') {
        number.literal = prefix == 'f' ? Type::f32 : Type::f64;
        return text.size() == 2 + 2 * size_of(number.literal) &&
               read_whole(text.substr(2), number.value, 16);
    }
    if (text.ends_with('U')) {
        number.literal = Type::u64;
        text.remove_suffix(1);
    }
    if (prefix == 'x') return read_whole(text.substr(2), number.value, 16);
    if (prefix == 'b') return read_whole(text.substr(2), number.value, 2);
    if (text.find_first_of(".eE") == std::string_view::npos) {
        return read_whole(text, number.value, text[0] == '0' ? 8 : 10);
    }
    double real = 0;
    if (!read_whole(text, real)) return false;
    number = Operand::immediate(std::bit_cast<uint64_t>(real), Type::f64);
    return true;
}

}  // namespace

Tokens::Tokens(std::string_view text) : text_(text) {
    for (size_t begin = 0, end = 0; begin < text.size(); begin = end) {
        const char c = text[begin];
        end = begin + 1;
        if (c == ' ' || c == '\t' || c == '\n' || c == '\r' || c == '\0') continue;
        if (c == '/' && text.substr(begin, 2) == "//") {
            end = text.find('\n', begin);
            continue;
        }
        if (c == '/' && text.substr(begin, 2) == "/*") {
            end = std::min(text.find("*/", begin + 2), text.size()) + 2;
            continue;
        }
        if (c == '"') {
            while (end < text.size() && text[end] != '"') end += text[end] == '\\' ? 2 : 1;
            ++end;
        } else if (is_word_part(c)) {
            end = begin + word_length(text.substr(begin));
        } else if (c != ',' && c != ';' && is_double_operator(text.substr(begin, 2))) {
            ++end;
        }
        tokens_.push_back(text.substr(begin, end - begin));
    }
}

std::string_view Tokens::peek(size_t ahead) const {
    return position_ + ahead < tokens_.size() ? tokens_[position_ + ahead] : std::string_view();
}

bool Tokens::is_number(size_t ahead) const {
    return starts_number(peek(ahead));
}

bool Tokens::is_name(size_t ahead) const {
    const std::string_view token = peek(ahead);
    return !token.empty() && is_word_part(token[0]) && !is_digit(token[0]) && token[0] != '.';
}

std::string_view Tokens::take() {
    if (at_end()) reject("the text ends too early");
    return tokens_[position_++];
}

bool Tokens::accept(std::string_view token) {
    if (peek() != token) return false;
    ++position_;
    return true;
}

void Tokens::expect(std::string_view token) {
    if (!accept(token)) expected(fmt::format("'{}'", token));
}

std::string_view Tokens::name() {
    if (!is_name()) expected("a name");
    return take();
}

std::string Tokens::quoted() {
    const std::string_view token = peek();
    if (token.size() < 2 || token.front() != '"' || token.back() != '"') expected("a string");
    std::string text;
    for (size_t i = 1; i + 1 < token.size(); ++i) {
        unsigned octal = 0;
        if (token[i] != '\\') {
            text += token[i];
        } else if (read_whole(token.substr(++i, 3), octal, 8)) {
            text += static_cast<char>(octal);
            i += 2;
        } else {
            text += token[i] == 'n' ? '\n' : token[i] == 't' ? '\t' : token[i];
        }
    }
    take();
    return text;
}

Operand Tokens::number() {
    Operand number = Operand::immediate(0);
    if (!is_number() || !read_number(peek(), number)) expected("a number");
    take();
    if (number.literal == Type::s64 && number.value > INT64_MAX) number.literal = Type::u64;
    return number;
}

uint32_t Tokens::small_integer() {
    const Operand read = number();
    if (is_float(read.literal)) reject("expected a whole number");
    if (read.value > UINT32_MAX) reject("a number is out of range");
    return static_cast<uint32_t>(read.value);
}

std::string Tokens::text_before(std::string_view ends) {
    std::string text;
    for (int depth = 0; depth > 0 || peek().size() != 1 || ends.find(peek()) == ends.npos;) {
        const std::string_view token = take();
        if (token == "(" || token == "{") ++depth;
        if (token == ")" || token == "}") --depth;
        if (depth < 0) reject("a bracket is closed that was not opened");
        const bool is_joined = text.empty() || text.back() == '(' || token == "," || token == ")";
        text.append(is_joined ? "" : " ").append(token);
    }
    return text;
}

void Tokens::reject(std::string_view reason) const {
    const char* place = at_end() ? text_.data() + text_.size() : peek().data();
    fail("can't read line {} of the PTX: {}", 1 + std::count(text_.data(), place, '\n'), reason);
}

void Tokens::expected(std::string_view what) const {
    if (at_end()) reject(fmt::format("expected {}, but the text ends", what));
    reject(fmt::format("expected {}, found {}", what, quoted_excerpt(peek())));
}

}  // namespace nancast::ptx
