#pragma once

#include "ptx/debug/dwarf.h"

namespace nancast::ptx {

/// A variable of the source.
struct Declaration {
    std::string name;
    uint32_t file = 0, line = 0;
    uint32_t type = no_index;
    uint64_t offset = 0, size = 0;  ///< In its PTX variable.
    /// The label that starts the code of the braces that it is declared in. A parameter has none.
    std::string scope_label{};
};

/// A number, a pointer or a texture object within a value.
struct Scalar {
    enum class Kind : uint8_t { number, boolean, pointer, texture };

    uint64_t offset = 0;
    Type type = Type::u64;
    Kind kind = Kind::number;
    uint32_t pointee = no_index;  ///< The type that a pointer points to; none for void.
    bool is_const = false;        ///< The whole value is, so the compiler may fold it.
};

/// What a -G module says about its source. It is empty for any other module.
class DebugInfo {
public:
    DebugInfo() = default;

    /// Also gives the module's locations their `inlined_at`, as -lineinfo would have.
    explicit DebugInfo(Module& module);

    /// The variables that lie in a local depot or a shared array, by rising offset. DWARF lacks a
    /// function's shared variables, so those have no file or line, and only the parts that
    /// `guessed_stride` finds.
    const std::vector<Declaration>& declarations_in(const std::string& symbol) const;

    /// The variables that a register holds at one time or another, the outermost first. There may
    /// be several, since the compiler makes no copy of a pointer or of an inlined call's argument.
    const std::vector<Declaration>& held_by(uint32_t function, const std::string& name) const;

    /// Each gives null where no variable is known.
    const Declaration* at(const std::string& symbol, uint64_t offset) const;
    const Declaration* parameter(uint32_t function, size_t number) const;
    const Declaration* in_register(uint32_t function, const std::string& name) const;

    /// "h[2]" or "m.layers[1].weight", for a byte of the variable, or for one outside an array.
    std::string part_name(const Declaration& variable, int64_t offset) const;
    /// "rays.data[7].x", for a byte of what the pointer at that byte of the variable points to.
    /// Empty if it has no type.
    std::string pointee_name(const Declaration& variable, int64_t pointer_at,
                             uint64_t offset) const;

    uint64_t size_of_type(uint32_t type) const;
    /// By rising offset. Of a union, only its first member counts.
    std::vector<Scalar> scalars_of(uint32_t type) const;

private:
    Declaration part_at(const Declaration& variable, int64_t offset) const;
    void add_scalars(uint32_t type, Scalar at, int depth, std::vector<Scalar>& scalars) const;
    void add_declaration(const dwarf::Entry& entry, uint32_t function);
    void add_shared(const Module& module, const Variable& variable);

    std::vector<dwarf::Entry> entries_;
    std::map<std::string, std::vector<Declaration>> in_memory_;
    std::map<std::pair<uint32_t, std::string>, std::vector<Declaration>> in_registers_;
    std::map<uint32_t, std::vector<Declaration>> parameters_;  ///< By function.
};

}  // namespace nancast::ptx
