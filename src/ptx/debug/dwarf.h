// The tree of entries in a -G module's .debug_info, with the attributes that nancast uses.
#pragma once

#include "ptx/module.h"

namespace nancast::ptx::dwarf {

// NOLINTBEGIN(performance-enum-size)
enum class Tag : uint32_t {
    array_type = 0x01,
    enumeration_type = 0x04,
    parameter = 0x05,
    member = 0x0d,
    pointer_type = 0x0f,
    reference_type = 0x10,
    inheritance = 0x1c,
    inlined_call = 0x1d,
    subrange = 0x21,
    base_type = 0x24,
    const_type = 0x26,
    subprogram = 0x2e,
    variable = 0x34,
};
// NOLINTEND(performance-enum-size)

enum class Encoding : uint8_t { boolean = 2, real = 4, signed_integer = 5, signed_char = 6 };

/// An address in a variable, or the registers that hold a value at one time or another.
struct Storage {
    std::string symbol;
    uint64_t offset = 0;
    std::vector<std::string> registers;
};

/// Other entries are named by their index.
struct Entry {
    Tag tag{};
    uint32_t parent = no_index;
    std::vector<uint32_t> children;
    uint32_t type = no_index;
    uint32_t origin = no_index;  ///< The abstract entry that has its name and type.
    std::string name, linkage_name;
    std::string first_label, end_label;  ///< Of its code.
    uint32_t file = 0, line = 0;         ///< Of a declaration, or of an inlined call.
    uint64_t size = 0;                   ///< In bytes; for a subrange, in elements.
    Storage storage;                     ///< A member has only an offset.
    Encoding encoding{};                 ///< Of a base type. Any that is not listed is unsigned.
    bool is_declaration = false;         ///< As a static member is.
};

/// In the order of the file, so parents come first. A unit ends early at what this can't read.
std::vector<Entry> read_entries(const Module& module);

/// Makes `read_entries` give each of a unit's files another number. An entry has only a byte or two
/// for one, so the new numbers go in a section of their own, which stands in for the line table.
void add_file_numbers(Module& unit, const std::map<uint32_t, uint32_t>& numbers);

}  // namespace nancast::ptx::dwarf
