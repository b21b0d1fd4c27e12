#include "ptx/parser/scopes.h"

#include <charconv>

#include "base/error.h"

namespace nancast::ptx {

void Scopes::open() {
    constexpr size_t max_depth = 32;
    if (scopes_.size() > max_depth) tokens_.reject("scopes nest too deeply");
    if (scopes_.size() == 2) ++inner_scopes_;
    scopes_.emplace_back();
}

std::string Scopes::unique(std::string_view name) {
    std::string candidate(name);
    while (!names_.insert(candidate).second || module_symbols_.contains(candidate)) {
        candidate = fmt::format("{}_{}", name, ++renamed_);
    }
    return candidate;
}

void Scopes::declare(std::string_view name, const Operand& operand) {
    if (!scopes_.back().symbols.emplace(name, operand).second) {
        tokens_.reject(fmt::format("{} is declared twice", name));
    }
}

Operand Scopes::add_variable(Variable variable) {
    variable.name = unique(variable.name);
    variable.scope = scopes_.size() > 2 ? inner_scopes_ : 0;
    function_.variables.push_back(std::move(variable));
    return Operand::of(Operand::Kind::variable,
                       static_cast<uint32_t>(function_.variables.size() - 1));
}

Operand Scopes::add_register(std::string_view name, Type type, uint32_t elements) {
    if (elements == 1) {
        function_.registers.push_back({unique(name), type});
        return Operand::reg(static_cast<uint32_t>(function_.registers.size() - 1));
    }
    Operand vector = Operand::of(Operand::Kind::vector, 0);
    while (elements-- > 0) vector.elements.push_back(add_register(name, type, 1));
    return vector;
}

void Scopes::declare_range(std::string_view stem, Type type, uint32_t elements, uint32_t count) {
    scopes_.back().ranges[stem] = {type, elements, count};
}

const Operand* Scopes::find(std::string_view name) {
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

Operand Scopes::look_up(std::string_view name) {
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

Operand Scopes::piece(std::string_view text) {
    return Operand::of(Operand::Kind::text, module_.special(text).index);
}

}  // namespace nancast::ptx
