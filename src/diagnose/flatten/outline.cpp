#include "diagnose/flatten/outline.h"

#include <algorithm>
#include <optional>
#include <utility>

namespace nancast {
namespace {

bool is_token_among(std::string_view word, std::initializer_list<std::string_view> words) {
    return std::ranges::count(words, word) > 0;
}

/// Reads one declaration, token by token.
class DeclarationReader {
public:
    /// Gives whether the declaration ends with this token. `next` is the one after it.
    bool take(SourcePiece& piece, size_t index, const SourceToken& token, std::string_view next) {
        const std::string_view text = token.text;
        if (token.is_word && braces_ == 0 && piece.body == 0) piece.head.insert(text);
        if (depth_ == 0) take_outermost(piece, index, token, next);
        const bool names_pointer = depth_ == 1 && braces_ == 0 && previous_ == "*" && next == ")" &&
                                   before_previous_ == "(";
        if (token.is_word && (names_pointer || (is_enum_ && braces_ > 0))) piece.names.insert(text);
        if (is_token_among(text, {"(", "[", "{"})) ++depth_;
        if (is_token_among(text, {")", "]", "}"})) --depth_;
        braces_ += int(text == "{") - int(text == "}");
        before_previous_ = std::exchange(previous_, text);
        // A constructor's initialisers may have braces too.
        const bool ends_body =
            text == "}" && piece.body != 0 && !is_token_among(next, {",", "{", ";"});
        return depth_ <= 0 && (text == ";" || ends_body);
    }

private:
    void take_outermost(SourcePiece& piece, size_t index, const SourceToken& token,
                        std::string_view next) {
        const std::string_view text = token.text;
        if (piece.kind == SourcePiece::Kind::function) {
            if (text == "{") piece.body = index;
        } else if (is_initialiser_) {
            is_initialiser_ = text != ",";
        } else if (text == "<" || text == ">") {
            angles_ += text == "<" ? 1 : -1;
        } else if (angles_ > 0) {
            return;
        } else if (text == "operator" ||
                   (text == "(" && !name_.empty() && next != "*" && !is_attribute_)) {
            piece.kind = SourcePiece::Kind::function;
            piece.names = {text == "(" ? name_ : text};
            piece.owner = text == "(" || previous_ == "::" ? qualifier_ : "";
        } else if (token.is_word) {
            take_word(text, next);
        } else if (text == "::") {
            qualifier_ = name_;
        } else if (is_token_among(text, {"=", ";", ",", "[", "{", ":"}) && !name_.empty()) {
            piece.names.insert(std::exchange(name_, {}));
            is_initialiser_ = text == "=";
        }
    }

    void take_word(std::string_view word, std::string_view next) {
        is_enum_ = is_enum_ || word == "enum";
        is_attribute_ =
            next == "(" && is_token_among(word, {"__attribute__", "__launch_bounds__", "__align__",
                                                 "__declspec", "__cluster_dims__", "__maxnreg__",
                                                 "alignas", "decltype", "static_assert"});
        if (previous_ != "::" && previous_ != "~") qualifier_ = {};
        if (!is_attribute_ && word != "final") name_ = word;
    }

    int depth_ = 0, braces_ = 0, angles_ = 0;
    bool is_initialiser_ = false, is_enum_ = false, is_attribute_ = false;
    std::string_view name_, qualifier_, previous_, before_previous_;
};

class Outliner {
public:
    explicit Outliner(SourceOutline& outline) : tokens_(outline.tokens), pieces_(outline.pieces) {}

    void run() {
        while (at_ < tokens_.size()) {
            if (tokens_[at_].directive != 0) {
                read_directive();
            } else if (open_ || !(read_scope() || read_macro_use())) {
                if (!open_) open_ = {add(SourcePiece::Kind::other), {}};
                auto& [piece, reader] = *open_;
                const bool has_ended =
                    reader.take(pieces_[piece], at_, tokens_[at_], text_at(at_ + 1));
                give(piece, at_ + 1);
                if (has_ended) open_.reset();
            }
        }
    }

private:
    std::string_view text_at(size_t index) const {
        while (index < tokens_.size() && tokens_[index].directive != 0) ++index;
        return index < tokens_.size() ? tokens_[index].text : "";
    }

    size_t add(SourcePiece::Kind kind) {
        pieces_.push_back({kind});
        return pieces_.size() - 1;
    }

    /// Gives the piece the tokens up to `end`.
    void give(size_t piece, size_t end) {
        for (; at_ < std::min(end, tokens_.size()); ++at_) pieces_[piece].tokens.push_back(at_);
        for (const std::vector<size_t>* open : {&conditionals_, &namespaces_}) {
            if (!open->empty()) pieces_[piece].scopes.insert(open->back());
        }
    }

    void read_directive() {
        const std::string_view word = directive_at(tokens_, at_);
        const size_t end = directive_end(tokens_, at_);
        if (word.starts_with("if")) {
            const size_t piece = add(SourcePiece::Kind::scope);
            give(piece, end);
            conditionals_.push_back(piece);
        } else if ((word.starts_with("el") || word == "endif") && !conditionals_.empty()) {
            give(conditionals_.back(), end);
            if (word == "endif") conditionals_.pop_back();
        } else if ((word == "define" || word == "undef") && at_ + 2 < end) {
            const size_t piece = add(SourcePiece::Kind::macro);
            pieces_[piece].names = {tokens_[at_ + 2].text};
            const auto ends_something = [](const SourceToken& token) {
                return is_token_among(token.text, {"{", "}", ";"});
            };
            if (std::any_of(&tokens_[at_], &tokens_[end - 1] + 1, ends_something))
                declaring_macros_.insert(tokens_[at_ + 2].text);
            give(piece, end);
        } else {
            give(open_ ? open_->first : add(SourcePiece::Kind::directive), end);
        }
    }

    /// `namespace N {`, `extern "C" {`, or the end of one.
    bool read_scope() {
        if (text_at(at_) == "}" && !namespaces_.empty()) {
            give(namespaces_.back(), at_ + 1);
            namespaces_.pop_back();
            return true;
        }
        size_t end = at_ + (text_at(at_) == "inline" ? 1 : 0);
        if (!is_token_among(text_at(end), {"namespace", "extern"})) return false;
        while (end < tokens_.size() &&
               (tokens_[end].is_word || text_at(end) == "::" || text_at(end).starts_with('"')))
            ++end;
        if (text_at(end) != "{" || (text_at(at_) == "extern" && end != at_ + 2)) return false;
        const size_t piece = add(SourcePiece::Kind::scope);
        give(piece, end + 1);
        namespaces_.push_back(piece);
        return true;
    }

    /// A macro that holds whole declarations needs no semicolon after it.
    bool read_macro_use() {
        if (!declaring_macros_.contains(text_at(at_))) return false;
        size_t end = at_ + 1;
        for (int depth = 0; end < tokens_.size() && (depth > 0 || text_at(end) == "("); ++end)
            depth += int(tokens_[end].text == "(") - int(tokens_[end].text == ")");
        give(add(SourcePiece::Kind::other), end);
        return true;
    }

    const std::vector<SourceToken>& tokens_;
    std::vector<SourcePiece>& pieces_;
    size_t at_ = 0;
    std::vector<size_t> conditionals_, namespaces_;
    std::set<std::string_view> declaring_macros_;
    std::optional<std::pair<size_t, DeclarationReader>> open_;
};

}  // namespace

SourceOutline::SourceOutline(std::string_view text) : source(text), tokens(source_tokens(text)) {
    Outliner(*this).run();
}

}  // namespace nancast
