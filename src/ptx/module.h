#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "ptx/opcode.h"

namespace nancast::ptx {

inline constexpr uint32_t no_index = ~0U;

struct Operand {
    enum class Kind : uint8_t {
        none,
        reg,              ///< `index` into Function::registers.
        immediate,        ///< `value` has the bits; `literal` says how to read them.
        special,          ///< `index` into Module::specials: %tid.x and the like.
        variable,         ///< `index` into Function::variables.
        module_variable,  ///< `index` into Module::variables.
        function,         ///< `index` into Module::functions.
        label,            ///< `index` into Function::labels.
        sink,             ///< `_`
        vector,           ///< `{a, b}`, in `elements`.
        pair,             ///< `a|b`, in `elements`.
        list,             ///< `(a, b)`, in `elements`.
        texel,            ///< `[t, {x, y}]`; `elements` has the handle, then the coordinates.
        opaque,           ///< Any other form, such as `a[i]`; `elements` has its pieces.
        text,             ///< A piece that names nothing. `index` into Module::specials.
    };

    static Operand of(Kind kind, uint32_t index) { return {.kind = kind, .index = index}; }
    static Operand reg(uint32_t index) { return of(Kind::reg, index); }
    static Operand label(uint32_t index) { return of(Kind::label, index); }
    static Operand immediate(uint64_t bits, Type literal = Type::s64) {
        return {.kind = Kind::immediate, .literal = literal, .value = bits};
    }
    static Operand group(Kind kind, std::vector<Operand> elements) {
        return {.kind = kind, .elements = std::move(elements)};
    }

    /// `[this + offset]`
    Operand at(int64_t offset = 0) const;

    bool is_reg() const { return kind == Kind::reg; }
    bool operator==(const Operand&) const = default;

    Kind kind = Kind::none;
    Type literal = Type::s64;  ///< f32 for 0f..., f64 for 0d... and decimals.
    bool negated = false;      ///< `!%p`
    bool address = false;      ///< In brackets.
    uint32_t index = 0;
    uint64_t value = 0;  ///< An immediate's bits; otherwise the byte offset added.
    std::vector<Operand> elements = {};
};

/// The elements of a vector, pair, list or texel, or else the operand alone.
inline std::span<const Operand> parts_of(const Operand& operand) {
    return operand.elements.empty() ? std::span(&operand, 1) : std::span(operand.elements);
}

/// An immediate's bits as an operand of that type: float literals of the other width convert.
uint64_t literal_bits(const Operand& immediate, Type type);

/// Operands are in PTX's order, the destination first, with three normal forms:
/// a label is {label}; a call is {list of results, callee, list of arguments}, the lists holding
/// param variables, and after them any directives of its prototype as text; and brx.idx is
/// {index, list of labels}. An instruction with an opaque operand is `Op::unknown`.
struct Instruction : Opcode {
    Instruction() = default;
    Instruction(std::string_view mnemonic, std::vector<Operand> operands,
                uint32_t location = no_index);
    static Instruction label(uint32_t index);

    bool is_guarded() const { return guard.is_reg(); }

    /// Whether operand 0 is written. False for stores, branches and calls.
    bool has_destination() const;

    /// A store or an atomic, and of one the address and the first value that it is given.
    bool writes_memory() const { return op == Op::st || op == Op::atom || op == Op::red; }
    const Operand& written_address() const { return operands[op == Op::atom ? 1 : 0]; }
    const Operand& written_value() const { return operands[op == Op::atom ? 2 : 1]; }

    /// Of a load or a store.
    const Operand& accessed_address() const { return operands[op == Op::st ? 0 : 1]; }
    std::span<const Operand> accessed_values() const {
        return parts_of(operands[op == Op::st ? 1 : 0]);
    }

    /// The variable of a call's argument or result that it stores or loads; else `no_index`.
    uint32_t copied_parameter() const;

    /// Registers in operand order, with repeats. The guard and an address's base are read.
    std::vector<uint32_t> registers_read() const;
    std::vector<uint32_t> registers_written() const;

    std::vector<Operand> operands;
    Operand guard;                 ///< `@%p` or `@!%p`.
    uint32_t location = no_index;  ///< Into Module::locations.
};

struct Register {
    std::string name;
    Type type = Type::none;
};

/// Bytes that hold a symbol's address. They are zero in the data itself.
struct Reference {
    uint64_t offset = 0;
    uint32_t size = 8;
    std::string symbol;
    std::string subtracted;  ///< In a section: the second label of `symbol-subtracted`.
    int64_t addend = 0;
    bool generic = false;  ///< Holds the generic address, not the one within its space.
};

struct Variable {
    uint64_t size() const { return count * size_of(type); }

    std::string name;
    std::string linkage;  ///< "", ".visible", ".weak", ".extern" or ".common".
    Space space = Space::global;
    Type type = Type::b8;    ///< `none` for a .texref, .samplerref or .surfref.
    std::string attributes;  ///< Only kept: ".attribute(.managed)", ".ptr .global", ".texref".
    uint32_t alignment = 1;
    bool is_array = false;
    uint64_t count = 1;  ///< 0 for `name[]`. A vector or an array of arrays is one flat array.
    uint32_t scope = 0;  ///< Param variables of different nonzero scopes are never live together.
    std::vector<uint8_t> bytes;  ///< The initialiser; zeros follow it.
    std::vector<Reference> references;
    std::string opaque_initialiser;  ///< In place of `bytes`: "{filter_mode = nearest}".
};

/// Nested scopes are flattened, and names that they repeat are made unique. A vector register is
/// one register for each element, and a parameter in a register becomes a param variable.
struct Function {
    /// Each gets a fresh name that starts with `stem`, and returns the index.
    uint32_t add_register(Type type, std::string_view stem = "%added");
    uint32_t add_label(std::string_view stem = "$added");

    std::string name;
    std::string linkage;
    std::string attributes;  ///< Before the results: ".attribute(.unified(1, 2))".
    bool is_kernel = false;
    bool is_defined = false;
    std::string directives;            ///< After the parameters: ".maxntid 64, 1, 1".
    std::vector<uint32_t> results;     ///< Into `variables`.
    std::vector<uint32_t> parameters;  ///< Into `variables`.
    std::vector<Variable> variables;   ///< Parameters, local and shared memory, arguments.
    std::vector<Register> registers;
    std::vector<std::string> labels;
    std::vector<Instruction> body;
};

/// A `.loc`. Line 0 means that the compiler knew none.
struct Location {
    uint32_t file = 0;  ///< A key of Module::files.
    uint32_t line = 0;
    uint32_t column = 0;
    uint32_t inlined_at = no_index;  ///< The call's location, always a smaller index.
    std::string function;            ///< If inlined: the mangled name of the function it lies in.
    std::string function_label;      ///< Where .debug_str has that name: "label" or "label+4".
};

/// A debug section, such as ".debug_info".
struct Section {
    std::string name;
    std::vector<uint8_t> bytes;
    std::map<std::string, uint64_t> labels;
    std::vector<Reference> references;  ///< By rising offset.
};

/// An instruction of a module.
struct Site {
    uint32_t function = 0;
    uint32_t instruction = 0;
};

struct Module {
    /// Compiled with -G.
    bool is_debug() const { return target.find("debug") != std::string::npos; }

    const Instruction& instruction_at(Site site) const {
        return functions[site.function].body[site.instruction];
    }

    /// Each gives `no_index` for an unknown name.
    uint32_t find_function(std::string_view name) const;
    uint32_t find_variable(std::string_view name) const;

    /// The section that has this name or this label, and the offset there; or null.
    std::pair<const Section*, uint64_t> find_in_sections(const std::string& symbol) const;

    /// The operand for "%tid.x" or the like.
    Operand special(std::string_view name);

    std::string version;                  ///< "9.0"
    std::string target;                   ///< "sm_90, debug"
    std::vector<std::string> directives;  ///< Those that are only kept, each without its `;`.
    std::map<std::string, std::string> aliases;  ///< Code and data name the second of each pair.
    std::vector<Variable> variables;
    std::vector<Function> functions;
    std::vector<std::string> specials;
    std::vector<Location> locations;
    std::map<uint32_t, std::string> files;
    std::vector<Section> sections;
};

/// Fails, with the PTX line, on text that breaks the grammar. Instructions, operands and directives
/// that it doesn't know are kept.
Module parse(std::string_view text);

/// PTX that ptxas compiles to the same code.
std::string print(const Module& module);
std::string print(const Module& module, const Function& function, const Instruction& instruction);

}  // namespace nancast::ptx
