#include "ptx/parser/tokens.h"

#include <algorithm>
#include <bit>
#include <charconv>

#include "base/error.h"
#include "base/excerpt.h"

namespace nancast::ptx {
namespace {

bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool is_word_part(char c) {
    return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' ||
           c == '$' || c == '%' || c == '.';
}

size_t end_of_word(std::string_view text, size_t begin) {
    size_t end = begin;
    while (end < text.size()) {
        const char c = text[end];
        if (c == ':' && text.substr(end, 2) == "::") {
            end += 2;
        } else if (is_word_part(c) ||
                   ((c == '+' || c == '-') && is_digit(text[begin]) && text[end - 1] == 'e')) {
            ++end;
        } else {
            break;
        }
    }
    return end;
}

template <class Number, class... Base>
bool read_whole(std::string_view text, Number& number, Base... base) {
    const char* end = text.data() + text.size();
    const auto result = std::from_chars(text.data(), end, number, base...);
    return result.ec == std::errc() && result.ptr == end;
}

bool read_number(std::string_view text, Operand& number) {
    const char prefix = text.size() > 1 && text[0] == '0' ? static_cast<char>(text[1] | 32) : ' ';
    if (prefix == 'f' || prefix == 'd') {
        number.literal = prefix == 'f' ? Type::f32 : Type::f64;
        return text.size() == 2 + 2 * size_of(number.literal) &&
               read_whole(text.substr(2), number.value, 16);
    }
    if (text.ends_with('U')) text.remove_suffix(1);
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
            end = end_of_word(text, begin);
        }
        tokens_.push_back(text.substr(begin, end - begin));
    }
}

std::string_view Tokens::peek(size_t ahead) const {
    return position_ + ahead < tokens_.size() ? tokens_[position_ + ahead] : std::string_view();
}

bool Tokens::next_is_number() const {
    return !at_end() && (is_digit(peek()[0]) || peek() == "-");
}

bool Tokens::next_is_name() const {
    return !at_end() && is_word_part(peek()[0]) && !is_digit(peek()[0]) && peek()[0] != '.';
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
    if (!next_is_name()) expected("a name");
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
    const bool negative = accept("-");
    Operand number = Operand::immediate(0);
    if (at_end() || !is_digit(peek()[0]) || !read_number(peek(), number)) expected("a number");
    take();
    if (negative && is_float(number.literal)) {
        number.value ^= 1ULL << (8 * size_of(number.literal) - 1);
    } else if (negative) {
        number.value = 0 - number.value;
    }
    return number;
}

uint64_t Tokens::integer() {
    const Operand read = number();
    if (is_float(read.literal)) reject("expected a whole number");
    return read.value;
}

uint32_t Tokens::small_integer() {
    const uint64_t value = integer();
    if (value > UINT32_MAX) reject("a number is out of range");
    return static_cast<uint32_t>(value);
}

int64_t Tokens::offset() {
    return accept("+") || peek() == "-" ? static_cast<int64_t>(integer()) : 0;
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
