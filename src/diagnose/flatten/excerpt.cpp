#include "diagnose/flatten/excerpt.h"

#include <fnmatch.h>

#include <algorithm>
#include <utility>

#include "base/text.h"

namespace nancast {
namespace {

using WordSet = std::set<std::string_view>;

/// The pattern is a shell's, with its extensions.
bool matches_glob(std::string_view word, const char* pattern) {
    return fnmatch(pattern, std::string(word).c_str(), FNM_EXTMATCH) == 0;
}

bool shares_word(const WordSet& few, const WordSet& many) {
    return std::ranges::any_of(few, [&](std::string_view word) { return many.contains(word); });
}

/// `words`, and each macro that leads to one of them.
WordSet with_macros_for(const SourceOutline& outline, WordSet words) {
    for (size_t known = 0; std::exchange(known, words.size()) != words.size();) {
        for (const SourcePiece& piece : outline.pieces) {
            const auto is_known = [&](size_t i) { return words.contains(outline.tokens[i].text); };
            if (piece.kind == SourcePiece::Kind::macro &&
                std::ranges::any_of(piece.tokens, is_known))
                words.insert(*piece.names.begin());
        }
    }
    return words;
}

bool is_main(const SourcePiece& piece) {
    return piece.kind == SourcePiece::Kind::function && piece.names.contains("main") &&
           piece.owner.empty();
}

/// Where the comment lines that stand right above a token begin, or else its own line. `gap` is the
/// text since the token before it.
size_t own_part_of(std::string_view gap) {
    size_t start = gap.find('\n') + 1, at = start;
    bool is_in_comment = false;
    for (const std::string_view line : split(gap.substr(start), '\n')) {
        at += line.size() + 1;
        if (trim(line).starts_with("/*")) is_in_comment = true;
        if (line.find("*/") != line.npos) is_in_comment = false;
        // One blank line is kept, to set it apart.
        if (!is_in_comment && trim(line).empty() && at <= gap.size()) start = at - line.size() - 1;
    }
    return start;
}

std::string text_of_pieces(const SourceOutline& outline, const std::vector<bool>& is_piece_kept) {
    std::vector<bool> is_kept(outline.tokens.size() + 1);
    for (size_t piece = 0; piece < outline.pieces.size(); ++piece) {
        for (const size_t token : outline.pieces[piece].tokens)
            is_kept[token] = is_piece_kept[piece];
    }
    std::string text;
    for (size_t i = 0, from = 0; i <= outline.tokens.size(); ++i) {
        const bool is_last = i == outline.tokens.size(), follows_kept = i > 0 && is_kept[i - 1];
        const std::string_view gap = outline.source.substr(
            from, is_last ? std::string_view::npos : outline.tokens[i].offset - from);
        const std::string_view rest_of_line = gap.substr(0, gap.find('\n'));
        // A comment that runs on past the end of its first line can't be cut there.
        const bool is_whole = rest_of_line.find("/*") == gap.npos
                                  ? !trim(rest_of_line).ends_with('\\')
                                  : trim(rest_of_line).ends_with("*/");
        if (is_kept[i] && (follows_kept || i == 0))
            text += gap;
        else if (follows_kept)
            text += std::string(is_whole ? rest_of_line : "") + "\n";
        else if (is_kept[i] && is_whole && rest_of_line != gap)
            text += gap.substr(own_part_of(gap));
        if (is_kept[i]) text += outline.tokens[i].text;
        if (!is_last) from = outline.tokens[i].end();
    }
    return text;
}

class Excerpter {
public:
    Excerpter(const SourceOutline& outline, WordSet roots)
        : outline_(outline),
          device_words_(with_macros_for(outline, {"__device__", "__global__", "constexpr"})),
          wanted_(std::move(roots)),
          is_kept_(outline.pieces.size()) {
        const char* const vector_type = "?(u)@(char|short|int|long|longlong|float|double)[234]";
        for (const SourcePiece& piece : outline.pieces) {
            if (piece.kind == SourcePiece::Kind::other)
                types_.insert(piece.names.begin(), piece.names.end());
            for (const std::string_view word :
                 piece.names.contains("operator") ? piece.head : WordSet()) {
                if (matches_glob(word, vector_type)) types_.insert(word);
            }
        }
    }

    std::string run() {
        for (bool has_grown = true; std::exchange(has_grown, false);) {
            for (size_t i = is_kept_.size(); i-- > 0;) {
                if (is_kept_[i] || !is_needed(outline_.pieces[i])) continue;
                keep(i);
                has_grown = true;
            }
        }
        return text_of_pieces(outline_, is_kept_);
    }

private:
    std::string_view word_of(const SourcePiece& piece, size_t index) const {
        return index < piece.tokens.size() ? outline_.tokens[piece.tokens[index]].text : "";
    }

    bool is_needed(const SourcePiece& piece) const {
        const bool is_named = shares_word(piece.names, wanted_);
        switch (piece.kind) {
            case SourcePiece::Kind::scope:
                // `using namespace N` needs an N, if only an empty one.
                return word_of(piece, 0) == "namespace" && wanted_.contains(word_of(piece, 1));
            case SourcePiece::Kind::macro:
                return is_named || sets_up_library(*piece.names.begin());
            case SourcePiece::Kind::directive:
                return word_of(piece, 1) == "include" || word_of(piece, 1) == "pragma";
            case SourcePiece::Kind::function:
                return is_function_needed(piece, is_named);
            default:
                return is_named || (piece.names.empty() && word_of(piece, 0) != ";") ||
                       word_of(piece, 1) == "namespace";
        }
    }

    static bool sets_up_library(std::string_view macro) {
        return matches_glob(
            macro, "@(NDEBUG|_?*_SOURCE|@(__CUDA|_USE|GLM|EIGEN|THRUST|CUB|CCCL|CUDA_API)_?*)");
    }

    /// Operators and virtual methods are called without being named.
    bool is_function_needed(const SourcePiece& piece, bool is_named) const {
        const bool is_for_device = shares_word(piece.head, device_words_);
        if (!piece.owner.empty()) return is_for_device && wanted_.contains(piece.owner);
        if (!piece.names.contains("operator")) return is_named && !is_main(piece);
        return is_for_device && std::ranges::all_of(piece.head, [&](std::string_view word) {
                   return !types_.contains(word) || wanted_.contains(word);
               });
    }

    void keep(size_t index) {
        if (is_kept_[index]) return;
        is_kept_[index] = true;
        const SourcePiece& piece = outline_.pieces[index];
        for (const size_t i : piece.tokens) {
            const std::string_view word = outline_.tokens[i].text;
            if (outline_.tokens[i].is_word) wanted_.insert(word);
            if (word.starts_with("make_")) wanted_.insert(word.substr(5));
        }
        for (const size_t scope : piece.scopes) keep(scope);
    }

    const SourceOutline& outline_;
    const WordSet device_words_;
    WordSet types_;  ///< And variables, which are not told from them.
    WordSet wanted_;
    std::vector<bool> is_kept_;
};

}  // namespace

std::vector<const SourcePiece*> kernels_in(const SourceOutline& outline) {
    const WordSet marks = with_macros_for(outline, {"__global__"});
    std::vector<const SourcePiece*> kernels;
    for (const SourcePiece& piece : outline.pieces) {
        if (piece.body != 0 && shares_word(piece.head, marks)) kernels.push_back(&piece);
    }
    return kernels;
}

std::string excerpt(const SourceOutline& outline, const std::set<std::string_view>& roots) {
    return Excerpter(outline, roots).run();
}

std::string without_main(const SourceOutline& outline) {
    std::vector<bool> is_kept;
    for (const SourcePiece& piece : outline.pieces) is_kept.push_back(!is_main(piece));
    return text_of_pieces(outline, is_kept);
}

}  // namespace nancast
