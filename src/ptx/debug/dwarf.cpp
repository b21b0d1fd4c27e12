#include "ptx/debug/dwarf.h"

#include <algorithm>
#include <optional>
#include <unordered_map>

namespace nancast::ptx::dwarf {
namespace {

/// Holds a table for each linked unit: a count, then pairs of an old and a new number, as words.
constexpr const char* file_numbers_section = ".debug_file_numbers";

/// Reads zeros past the end.
class SectionReader {
public:
    explicit SectionReader(const Section& section, size_t start = 0)
        : position(start), section_(section) {}

    bool at_end() const { return position >= section_.bytes.size(); }

    uint64_t fixed(size_t size) {
        uint64_t value = 0;
        for (size_t i = 0; i < size; ++i, ++position) {
            if (!at_end()) value |= uint64_t{section_.bytes[position]} << (8 * i);
        }
        return value;
    }

    uint64_t leb128() {
        uint64_t value = 0;
        for (int shift = 0;; shift += 7) {
            const uint64_t byte = fixed(1);
            if (shift < 64) value |= (byte & 0x7f) << shift;
            if (byte < 0x80) return value;
        }
    }

    std::string text() {
        std::string result;
        while (const uint64_t byte = fixed(1)) result += static_cast<char>(byte);
        return result;
    }

    /// The symbol whose address stands here, or null.
    const Reference* reference() const {
        const auto found =
            std::ranges::lower_bound(section_.references, position, {}, &Reference::offset);
        return found != section_.references.end() && found->offset == position ? &*found : nullptr;
    }

    size_t position;

private:
    const Section& section_;
};

struct Abbreviation {
    Tag tag{};
    bool has_children = false;
    std::vector<std::pair<uint64_t, uint64_t>> attributes;  ///< Name and form.
};

std::unordered_map<uint64_t, Abbreviation> read_abbreviations(const Section& section,
                                                              size_t start) {
    std::unordered_map<uint64_t, Abbreviation> table;
    SectionReader reader(section, start);
    while (const uint64_t code = reader.leb128()) {
        Abbreviation& entry = table[code];
        entry.tag = static_cast<Tag>(reader.leb128());
        entry.has_children = reader.fixed(1) != 0;
        for (;;) {
            const uint64_t name = reader.leb128(), form = reader.leb128();
            if (name == 0) break;
            entry.attributes.emplace_back(name, form);
        }
    }
    return table;
}

void read_expression(SectionReader& reader, uint64_t size, Storage& storage) {
    constexpr uint64_t address = 0x03, dereference = 0x06, plus_constant = 0x23, in_register = 0x90;
    const size_t end = reader.position + size;
    while (reader.position < end) {
        const uint64_t operation = reader.fixed(1);
        if (operation == address) {
            if (const Reference* symbol = reader.reference()) storage.symbol = symbol->symbol;
            reader.fixed(8);
        } else if (operation == plus_constant) {
            storage.offset += reader.leb128();
        } else if (operation == in_register) {
            // DWARF's number for a PTX register is the register's name, one byte for each letter.
            std::string name;
            for (uint64_t bytes = reader.leb128(); bytes != 0; bytes >>= 8) {
                name.insert(name.begin(), static_cast<char>(bytes & 0xff));
            }
            storage.registers.push_back(name);
        } else {
            // What lies there is then only a pointer to the variable.
            if (operation == dereference) storage.symbol.clear();
            break;
        }
    }
    reader.position = end;
}

void read_location_list(const Section& section, size_t start, Storage& storage) {
    for (SectionReader reader(section, start); reader.reference() != nullptr;) {
        reader.position += 16;
        read_expression(reader, reader.fixed(2), storage);
    }
}

struct AttributeValue {
    uint64_t number = 0;
    std::string text;  ///< Or a symbol.
    Storage storage;
};

std::optional<AttributeValue> read_form(SectionReader& reader, uint64_t form, size_t unit_start) {
    AttributeValue value;
    const auto number = [&](size_t size) {
        if (const Reference* symbol = reader.reference()) {
            value.text = symbol->symbol;
            value.number = static_cast<uint64_t>(symbol->addend);
        }
        value.number += reader.fixed(size);
    };
    // clang-format off
    switch (form) {
        case 0x0b: case 0x0c: case 0x11: number(1); break;
        case 0x05: case 0x12: number(2); break;
        case 0x06: case 0x13: case 0x17: number(4); break;
        case 0x01: case 0x07: case 0x10: case 0x14: number(8); break;
        case 0x0d: case 0x0f: case 0x15: value.number = reader.leb128(); break;
        case 0x08: value.text = reader.text(); break;
        case 0x0e: reader.fixed(4); break;
        case 0x0a: read_expression(reader, reader.fixed(1), value.storage); break;
        case 0x03: read_expression(reader, reader.fixed(2), value.storage); break;
        case 0x04: read_expression(reader, reader.fixed(4), value.storage); break;
        case 0x09: case 0x18: read_expression(reader, reader.leb128(), value.storage); break;
        case 0x19: break;
        default: return std::nullopt;
    }
    // clang-format on
    const bool is_within_unit = form >= 0x11 && form <= 0x15;
    if (is_within_unit) value.number += unit_start;
    return value;
}

/// `type` and `origin` get byte offsets, which the caller turns into indices.
void set_attribute(const Module& module, Entry& entry, uint64_t name, AttributeValue value) {
    const auto number = static_cast<uint32_t>(value.number);
    // clang-format off
    switch (name) {
        case 0x03: entry.name = std::move(value.text); break;
        case 0x6e: case 0x2007: entry.linkage_name = std::move(value.text); break;
        case 0x0b: case 0x37: entry.size = value.number; break;
        case 0x2f: entry.size = value.number + 1; break;
        case 0x11: entry.first_label = std::move(value.text); break;
        case 0x12: entry.end_label = std::move(value.text); break;
        case 0x31: case 0x47: entry.origin = number; break;
        case 0x3a: case 0x58: entry.file = number; break;
        case 0x3b: case 0x59: entry.line = number; break;
        case 0x3c: entry.is_declaration = true; break;
        case 0x3e: entry.encoding = static_cast<Encoding>(number); break;
        case 0x49: entry.type = number; break;
        case 0x38: entry.storage.offset = value.storage.offset + value.number; break;
        case 0x02:
            entry.storage = std::move(value.storage);
            if (const auto [lists, start] = module.find_in_sections(value.text); lists) {
                read_location_list(*lists, start + value.number, entry.storage);
            }
            break;
        default: break;
    }
    // clang-format on
}

std::map<uint32_t, uint32_t> read_file_numbers(const Module& module, size_t start) {
    std::map<uint32_t, uint32_t> numbers;
    const Section* section = module.find_in_sections(file_numbers_section).first;
    if (section == nullptr) return numbers;
    SectionReader reader(*section, start);
    for (uint64_t count = reader.fixed(4); count > 0 && !reader.at_end(); --count) {
        const auto own = static_cast<uint32_t>(reader.fixed(4));
        numbers[own] = static_cast<uint32_t>(reader.fixed(4));
    }
    return numbers;
}

/// A compilation unit's place in .debug_info, and that of its table in .debug_abbrev.
struct Unit {
    size_t start = 0, end = 0, abbreviations = 0;
};

/// A header's length may be a difference of labels, so each is found by its reference to a table.
std::vector<Unit> units_in(const Section& info) {
    constexpr size_t reference_offset = 6;
    std::vector<Unit> units{{0, info.bytes.size(), 0}};
    for (const Reference& reference : info.references) {
        if (reference.symbol != ".debug_abbrev" || reference.offset <= reference_offset) continue;
        const size_t start = units.back().end = reference.offset - reference_offset;
        units.push_back({start, info.bytes.size(), static_cast<size_t>(reference.addend)});
    }
    return units;
}

/// Adds to `entries`, and to `index_at` the index of the entry at each offset.
void read_unit(const Module& module, const Section& info, const Section& abbreviations, Unit unit,
               std::vector<Entry>& entries, std::unordered_map<uint64_t, uint32_t>& index_at) {
    constexpr size_t header_size = 11;
    const auto table = read_abbreviations(abbreviations, unit.abbreviations);
    std::map<uint32_t, uint32_t> files;
    SectionReader reader(info, unit.start + header_size);
    uint32_t parent = no_index;
    for (bool readable = true; readable && reader.position < unit.end;) {
        const size_t start = reader.position;
        const auto kind = table.find(reader.leb128());
        if (kind == table.end()) {
            if (parent == no_index) break;
            parent = entries[parent].parent;
            continue;
        }
        const auto index = static_cast<uint32_t>(entries.size());
        index_at[start] = index;
        if (parent != no_index) entries[parent].children.push_back(index);
        Entry& entry = entries.emplace_back();
        entry.tag = kind->second.tag;
        entry.parent = parent;
        for (const auto& [name, form] : kind->second.attributes) {
            std::optional<AttributeValue> value = read_form(reader, form, unit.start);
            readable = readable && value.has_value();
            if (!value) continue;
            if (value->text == file_numbers_section)
                files = read_file_numbers(module, value->number);
            set_attribute(module, entry, name, std::move(*value));
        }
        if (const auto file = files.find(entry.file); file != files.end())
            entry.file = file->second;
        if (kind->second.has_children) parent = index;
    }
}

}  // namespace

void add_file_numbers(Module& unit, const std::map<uint32_t, uint32_t>& numbers) {
    bool has_line_table = false;
    for (Section& section : unit.sections) {
        for (Reference& reference : section.references) {
            if (reference.symbol != ".debug_line") continue;
            reference.symbol = file_numbers_section;
            has_line_table = true;
        }
    }
    if (!has_line_table) return;
    Section& table = unit.sections.emplace_back();
    table.name = file_numbers_section;
    const auto add = [&](size_t word) {
        for (int shift = 0; shift < 32; shift += 8) table.bytes.push_back(uint8_t(word >> shift));
    };
    add(numbers.size());
    for (const auto& [own, linked] : numbers) {
        add(own);
        add(linked);
    }
}

std::vector<Entry> read_entries(const Module& module) {
    const Section* info = module.find_in_sections(".debug_info").first;
    const Section* abbreviations = module.find_in_sections(".debug_abbrev").first;
    if (info == nullptr || abbreviations == nullptr) return {};
    std::vector<Entry> entries;
    std::unordered_map<uint64_t, uint32_t> index_at;
    for (const Unit& unit : units_in(*info))
        read_unit(module, *info, *abbreviations, unit, entries, index_at);
    for (Entry& entry : entries) {
        for (uint32_t* link : {&entry.type, &entry.origin}) {
            const auto found = index_at.find(*link);
            *link = found == index_at.end() ? no_index : found->second;
        }
    }
    return entries;
}

}  // namespace nancast::ptx::dwarf
