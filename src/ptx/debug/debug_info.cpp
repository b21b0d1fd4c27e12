#include "ptx/debug/debug_info.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "base/demangle.h"
#include "ptx/debug/stride.h"
#include "ptx/link.h"

namespace nancast::ptx {
namespace {

// Damaged data can make a type contain itself, or give it any size.
constexpr int deepest_type = 256;
constexpr uint64_t largest_type = uint64_t{1} << 48;

// More than any GPU has.
constexpr uint64_t largest_dynamic_shared = 1 << 20;

using dwarf::Entry;
using dwarf::Tag;

const std::vector<Declaration> no_declarations;

struct LabelPlace {
    uint32_t function, instruction;
};

std::unordered_map<std::string, LabelPlace> label_places(const Module& module) {
    std::unordered_map<std::string, LabelPlace> places;
    for (uint32_t f = 0; f < module.functions.size(); ++f) {
        const Function& function = module.functions[f];
        for (uint32_t i = 0; i < function.body.size(); ++i) {
            if (function.body[i].op != Op::label) continue;
            places[function.labels[function.body[i].operands[0].index]] = {f, i};
        }
    }
    return places;
}

/// The code of an inlined call: the function's name, and the location of the call.
struct InlinedBody {
    std::string function;
    uint32_t call = no_index;
};

void relocate(Module& module, Function& function, const std::vector<uint32_t>& body_of,
              const std::vector<InlinedBody>& bodies) {
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> made;
    for (size_t i = 0; i < body_of.size(); ++i) {
        uint32_t& location = function.body[i].location;
        if (body_of[i] == no_index || location == no_index) continue;
        const auto next = static_cast<uint32_t>(module.locations.size());
        const auto [found, is_new] = made.try_emplace({location, body_of[i]}, next);
        if (is_new) {
            Location inlined = module.locations[location];
            inlined.inlined_at = bodies[body_of[i]].call;
            inlined.function = bodies[body_of[i]].function;
            module.locations.push_back(std::move(inlined));
        }
        location = found->second;
    }
}

/// For a base type or an enumeration.
Type number_type(const Entry& entry) {
    using enum dwarf::Encoding;
    // DWARF 2 gives an enumeration no underlying type. A narrow one is nearly always unsigned.
    const bool is_signed = (entry.tag == Tag::enumeration_type && entry.size >= 4) ||
                           entry.encoding == signed_integer || entry.encoding == signed_char;
    const char kind = entry.encoding == real ? 'f' : is_signed ? 's' : 'u';
    return type_named(fmt::format("{}{}", kind, 8 * entry.size));
}

}  // namespace

DebugInfo::DebugInfo(Module& module) : entries_(dwarf::read_entries(module)) {
    const auto labels = label_places(module);
    std::vector<uint32_t> function_of(entries_.size(), no_index);
    std::vector<InlinedBody> bodies(entries_.size());
    std::vector<std::vector<uint32_t>> body_of(module.functions.size());
    for (uint32_t index = 0; index < entries_.size(); ++index) {
        const Entry& entry = entries_[index];
        if (entry.parent != no_index) {
            function_of[index] = function_of[entry.parent];
            bodies[index] = bodies[entry.parent];
        }
        if (entry.tag == Tag::variable || entry.tag == Tag::parameter) {
            add_declaration(entry, function_of[index]);
        }
        const auto first = labels.find(entry.first_label), end = labels.find(entry.end_label);
        if (first == labels.end() || end == labels.end()) continue;
        const uint32_t function = function_of[index] = first->second.function;
        if (entry.tag != Tag::inlined_call || entry.origin == no_index) continue;

        const Entry& callee = entries_[entry.origin];
        InlinedBody& body = bodies[index];
        module.locations.push_back({entry.file, entry.line, 0, body.call, body.function, ""});
        body = {callee.linkage_name.empty() ? callee.name : callee.linkage_name,
                static_cast<uint32_t>(module.locations.size() - 1)};
        body_of[function].resize(module.functions[function].body.size(), no_index);
        for (uint32_t i = first->second.instruction; i < end->second.instruction; ++i) {
            body_of[function][i] = index;
        }
    }
    for (size_t f = 0; f < body_of.size(); ++f) {
        relocate(module, module.functions[f], body_of[f], bodies);
    }
    if (module.is_debug()) {
        for (const Variable& variable : module.variables) add_shared(module, variable);
        for (const Function& function : module.functions) {
            for (const Variable& variable : function.variables) add_shared(module, variable);
        }
    }
    for (auto& [symbol, variables] : in_memory_) {
        std::ranges::stable_sort(variables, {}, &Declaration::offset);
    }
}

void DebugInfo::add_declaration(const Entry& entry, uint32_t function) {
    const Entry& declared = entry.origin == no_index ? entry : entries_[entry.origin];
    Declaration variable{declared.name, declared.file,        declared.line,
                         declared.type, entry.storage.offset, size_of_type(declared.type)};
    if (entry.tag == Tag::parameter && entry.parent != no_index &&
        entries_[entry.parent].tag == Tag::subprogram)
        parameters_[function].push_back(variable);
    if (variable.name.empty()) return;
    if (entry.tag == Tag::variable && entry.parent != no_index) {
        variable.scope_label = entries_[entry.parent].first_label;
    }
    if (!entry.storage.symbol.empty()) in_memory_[entry.storage.symbol].push_back(variable);
    for (const std::string& name :
         std::set(entry.storage.registers.begin(), entry.storage.registers.end())) {
        in_registers_[{function, name}].push_back(variable);
    }
}

/// Describes a shared variable that DWARF lacks, or one of no fixed size, as an array.
void DebugInfo::add_shared(const Module& module, const Variable& variable) {
    if (variable.space != Space::shared) return;
    std::vector<Declaration>& known = in_memory_[variable.name];
    if (!known.empty() && variable.count != 0) return;
    if (known.empty()) {
        const std::string qualified = demangled(std::string(name_before_linking(variable.name)));
        known.push_back({qualified.substr(qualified.rfind(':') + 1)});
    }
    Declaration& declared = known[0];
    declared.size = variable.count == 0 ? largest_dynamic_shared : variable.size();
    if (!variable.is_array) return;
    const auto add = [&](Entry entry) {
        entries_.push_back(std::move(entry));
        return static_cast<uint32_t>(entries_.size() - 1);
    };
    Entry array, range;
    if (declared.type != no_index) array.type = entries_[declared.type].type;
    const uint64_t stride =
        array.type != no_index ? size_of_type(array.type) : guessed_stride(module, variable);
    if (stride == 0) return;
    range.tag = Tag::subrange;
    range.size = declared.size / stride;
    array.tag = Tag::array_type;
    array.size = range.size * stride;
    array.children = {add(range)};
    declared.type = add(array);
}

uint64_t DebugInfo::size_of_type(uint32_t type) const {
    uint64_t count = 1;
    for (int depth = 0; type != no_index && depth < deepest_type; ++depth) {
        const Entry& entry = entries_[type];
        const bool points = entry.tag == Tag::pointer_type || entry.tag == Tag::reference_type;
        if (points || entry.size != 0) return count * (points ? 8 : entry.size) % largest_type;
        if (entry.tag == Tag::array_type) {
            for (const uint32_t range : entry.children) count *= entries_[range].size;
        }
        type = entry.type;
    }
    return 0;
}

std::vector<Scalar> DebugInfo::scalars_of(uint32_t type) const {
    std::vector<Scalar> scalars;
    add_scalars(type, {}, 0, scalars);
    return scalars;
}

void DebugInfo::add_scalars(uint32_t type, Scalar at, int depth,
                            std::vector<Scalar>& scalars) const {
    if (type == no_index || depth > deepest_type) return;
    const Entry& entry = entries_[type];
    const auto add = [&](Type number, Scalar::Kind kind = Scalar::Kind::number) {
        if (scalars.empty() || at.offset >= scalars.back().offset + size_of(scalars.back().type))
            scalars.push_back({at.offset, number, kind, entry.type, at.is_const});
    };
    if (entry.name == "cudaTextureObject_t") return add(Type::u64, Scalar::Kind::texture);
    if (entry.name == "__half") return add(Type::f16);
    if (entry.name == "__nv_bfloat16") return add(Type::bf16);
    if (entry.tag == Tag::pointer_type || entry.tag == Tag::reference_type)
        return add(Type::u64, Scalar::Kind::pointer);
    if (entry.encoding == dwarf::Encoding::boolean) return add(Type::u8, Scalar::Kind::boolean);
    if (entry.tag == Tag::base_type || entry.tag == Tag::enumeration_type)
        return add(number_type(entry));
    if (entry.tag == Tag::array_type) {
        const uint64_t stride = size_of_type(entry.type), end = at.offset + size_of_type(type);
        for (; stride > 0 && at.offset < end; at.offset += stride)
            add_scalars(entry.type, at, depth + 1, scalars);
        return;
    }
    for (const uint32_t index : entry.children) {
        const Entry& part = entries_[index];
        if ((part.tag != Tag::member && part.tag != Tag::inheritance) || part.is_declaration)
            continue;
        const size_t first = scalars.size();
        add_scalars(part.type, {at.offset + part.storage.offset}, depth + 1, scalars);
        for (Scalar& scalar : std::span(scalars).subspan(first)) scalar.is_const = at.is_const;
    }
    at.is_const = at.is_const || entry.tag == Tag::const_type;
    add_scalars(entry.type, at, depth + 1, scalars);
}

const std::vector<Declaration>& DebugInfo::declarations_in(const std::string& symbol) const {
    const auto found = in_memory_.find(symbol);
    return found == in_memory_.end() ? no_declarations : found->second;
}

const Declaration* DebugInfo::at(const std::string& symbol, uint64_t offset) const {
    for (const Declaration& variable : declarations_in(symbol)) {
        if (offset - variable.offset < variable.size) return &variable;
    }
    return nullptr;
}

const std::vector<Declaration>& DebugInfo::held_by(uint32_t function,
                                                   const std::string& name) const {
    const auto found = in_registers_.find({function, name});
    return found == in_registers_.end() ? no_declarations : found->second;
}

const Declaration* DebugInfo::parameter(uint32_t function, size_t number) const {
    const auto found = parameters_.find(function);
    return found != parameters_.end() && number < found->second.size() ? &found->second[number]
                                                                       : nullptr;
}

const Declaration* DebugInfo::in_register(uint32_t function, const std::string& name) const {
    const std::vector<Declaration>& variables = held_by(function, name);
    return variables.empty() ? nullptr : variables.data();
}

std::string DebugInfo::part_name(const Declaration& variable, int64_t offset) const {
    return part_at(variable, offset).name;
}

std::string DebugInfo::pointee_name(const Declaration& variable, int64_t pointer_at,
                                    uint64_t offset) const {
    const Declaration pointer = part_at(variable, pointer_at);
    if (pointer.type == no_index || entries_[pointer.type].tag != Tag::pointer_type) return "";
    const uint32_t type = entries_[pointer.type].type;
    const uint64_t size = size_of_type(type);
    if (size == 0) return "";
    return part_name({fmt::format("{}[{}]", pointer.name, offset / size), 0, 0, type},
                     static_cast<int64_t>(offset % size));
}

/// Only its name and its type are set. The type is that of a pointer, or none.
Declaration DebugInfo::part_at(const Declaration& variable, int64_t offset) const {
    std::string name = variable.name;
    uint32_t type = variable.type;
    for (int depth = 0; type != no_index && depth < deepest_type; ++depth) {
        const Entry& entry = entries_[type];
        if (entry.tag == Tag::pointer_type || entry.tag == Tag::reference_type) break;
        auto stride = static_cast<int64_t>(size_of_type(type));
        type = entry.type;
        for (const uint32_t index : entry.children) {
            const Entry& part = entries_[index];
            if (part.tag == Tag::subrange && part.size != 0 &&
                part.size <= static_cast<uint64_t>(stride)) {
                stride /= static_cast<int64_t>(part.size);
                const int64_t element = (offset < 0 ? offset - stride + 1 : offset) / stride;
                name += fmt::format("[{}]", element);
                offset -= element * stride;
            } else if ((part.tag == Tag::member || part.tag == Tag::inheritance) &&
                       !part.is_declaration &&
                       static_cast<uint64_t>(offset) - part.storage.offset <
                           size_of_type(part.type)) {
                if (!part.name.empty() && !part.name.starts_with("__")) name += "." + part.name;
                offset = static_cast<int64_t>(static_cast<uint64_t>(offset) - part.storage.offset);
                type = part.type;
                break;
            }
        }
    }
    return {name, 0, 0, type};
}

}  // namespace nancast::ptx
