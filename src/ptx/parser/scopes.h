#pragma once

#include <charconv>
#include <unordered_map>
#include <unordered_set>

#include "base/error.h"
#include "ptx/parser/tokens.h"

namespace nancast::ptx {

using Symbols = std::unordered_map<std::string, Operand>;

/// What each name means at the point of a function that is being read. Whatever is declared is
/// added to the function, under a name that stays unique once the scopes are flattened.
class Scopes {
public:
    Scopes(const Tokens& tokens, Module& module, Function& function, const Symbols& module_symbols)
        : tokens_(tokens), module_(module), function_(function), module_symbols_(module_symbols) {}

    void open() {
        constexpr size_t max_depth = 32;
        if (scopes_.size() > max_depth) tokens_.reject("scopes nest too deeply");
        if (scopes_.size() == 2) ++inner_scopes_;
        scopes_.emplace_back();
    }

    void close() { scopes_.pop_back(); }

    std::string unique(std::string_view name) {
        std::string candidate(name);
        while (!names_.insert(candidate).second || module_symbols_.contains(candidate)) {
            candidate = fmt::format("{}_{}", name, ++renamed_);
        }
        return candidate;
    }

    void declare(std::string_view name, const Operand& operand) {
        if (!scopes_.back().symbols.emplace(name, operand).second) {
            tokens_.reject(fmt::format("{} is declared twice", name));
        }
    }

    /// This and `add_register` give the operand, and leave it to the caller to declare.
    Operand add_variable(Variable variable) {
        variable.name = unique(variable.name);
        variable.scope = scopes_.size() > 2 ? inner_scopes_ : 0;
        function_.variables.push_back(std::move(variable));
        return Operand::of(Operand::Kind::variable,
                           static_cast<uint32_t>(function_.variables.size() - 1));
    }

    Operand add_register(std::string_view name, Type type, uint32_t elements) {
        if (elements == 1) {
            function_.registers.push_back({unique(name), type});
            return Operand::reg(static_cast<uint32_t>(function_.registers.size() - 1));
        }
        Operand vector = Operand::of(Operand::Kind::vector, 0);
        while (elements-- > 0) vector.elements.push_back(add_register(name, type, 1));
        return vector;
    }

    /// For `.reg .f32 %f<43>`. Its registers are made when they are first named.
    void declare_range(std::string_view stem, Type type, uint32_t elements, uint32_t count) {
        scopes_.back().ranges[stem] = {type, elements, count};
    }

    /// Fails if it isn't declared. A name with a selector, such as `%r1.b0`, is an opaque operand.
    Operand look_up(std::string_view name) {
        const std::string_view base = name.substr(0, name.find('.')),
                               selector = name.substr(base.size());
        const Operand* found = find(base);
        if (!found) {
            if (name == "_") return Operand::of(Operand::Kind::sink, 0);
            if (name.starts_with('%')) return module_.special(name);
            tokens_.reject(fmt::format("{} is not declared", name));
        }
        if (selector.empty()) return *found;
        const size_t element =
            selector.size() == 2 ? std::string_view("xyzwrgba").find(selector[1]) : name.npos;
        if (element != name.npos && element % 4 < found->elements.size())
            return found->elements[element % 4];
        return Operand::group(Operand::Kind::opaque, {*found, piece(selector)});
    }

    /// An operand that only prints as `text`.
    Operand piece(std::string_view text) {
        return Operand::of(Operand::Kind::text, module_.special(text).index);
    }

private:
    struct Range {
        Type type;
        uint32_t elements, count;
    };

    struct Scope {
        Symbols symbols;
        std::unordered_map<std::string_view, Range> ranges;
    };

    const Operand* find(std::string_view name) {
        const std::string key(name);
        const size_t digits = name.find_last_not_of("0123456789") + 1;
        uint32_t number = no_index;
        std::from_chars(name.data() + digits, name.data() + name.size(), number);
        for (auto scope = scopes_.rbegin(); scope != scopes_.rend(); ++scope) {
            if (const auto found = scope->symbols.find(key); found != scope->symbols.end()) {
                return &found->second;
            }
            const auto range = scope->ranges.find(name.substr(0, digits));
            if (range != scope->ranges.end() && number < range->second.count) {
                return &(scope->symbols[key] =
                             add_register(name, range->second.type, range->second.elements));
            }
        }
        const auto found = module_symbols_.find(key);
        return found == module_symbols_.end() ? nullptr : &found->second;
    }

    const Tokens& tokens_;
    Module& module_;
    Function& function_;
    const Symbols& module_symbols_;
    std::vector<Scope> scopes_{1};  ///< The first has the parameters, and the second is the body.
    std::unordered_set<std::string> names_;
    uint32_t renamed_ = 0;
    uint32_t inner_scopes_ = 0;
};

}  // namespace nancast::ptx
