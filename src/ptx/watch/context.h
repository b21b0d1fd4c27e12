// Whose code an instruction is, and what it does to a NaN. Watch and replay agree through this.
#pragma once

#include <functional>

#include "ptx/module.h"
#include "ptx/watch/math_functions.h"

namespace nancast::ptx {

/// How far the code of a source file is watched. A later kind overrides an earlier one.
enum class FileKind {
    user,
    helper,     ///< Runs on its caller's behalf, so the caller takes the blame.
    math,       ///< As `helper`, and a call to a `math_function` counts as one operation.
    built_in,   ///< A NaN that it makes is a finding, but none that it swallows.
    framework,  ///< Calls the user's code and uses what that wrote. Its own NaNs are no findings.
    trusted,    ///< Never looked at.
};

/// What the passes and replay are told about the code around the user's. The defaults suit a
/// plain kernel.
struct Conventions {
    std::function<FileKind(std::string_view file)> kind_of_file;

    // A mark is a move to a register that nothing reads, and whose name starts with this text.

    /// Moves the 32-bit number of the element that the thread works on, before all else. Without
    /// this mark each thread is an element.
    std::string element_mark{};
    /// Moves a float that is an output. Without this mark the outputs are the floating-point
    /// numbers that a store or an atomic puts in global memory.
    std::string output_mark{};

    /// Moves a value that passes between the user's code and the framework, for replay to list. A
    /// NaN that is handed over is swallowed.
    std::string handover_mark{};
    /// So many of those in a row are one request to the framework, with its answer.
    size_t handovers_in_a_request = 1;

    /// Runs where the framework has seen the user's code go wrong, for `watch_precision` to list.
    std::string alarm_mark{};

    /// The one kernel that is ever launched; empty if any may be.
    std::string only_kernel{};
    /// In bytes, of the variables that other code leaves for the user's to write.
    uint64_t largest_lent_variable = UINT64_MAX;
};

struct Context {
    /// Of the innermost frames that are no helpers: never `helper` or `math`.
    FileKind kind = FileKind::trusted;

    /// The location to name: the innermost of the user's, else of the built-in code.
    uint32_t blamed = no_index;
    bool blames_user = false;
    bool in_framework = false;  ///< Some caller is `framework`.

    /// The math function that it is a part of, as the user named it; else empty.
    std::string call;
    const MathFunction* math = nullptr;
    uint32_t call_site = no_index;
    std::string test;  ///< "isnan" and the like, for a part of one.

    bool is_watched() const { return kind == FileKind::user || kind == FileKind::built_in; }
    bool may_hide() const { return kind == FileKind::user && call.empty(); }
    bool call_may_hide() const { return kind == FileKind::user && math && math->may_swallow_nan; }
    bool same_call(const Context& other) const {
        return !call.empty() && call == other.call && call_site == other.call_site;
    }
};

class Contexts {
public:
    Contexts() = default;

    /// Also gives an instruction that has no line that of the next one to read its result.
    Contexts(Module& module, Conventions given);

    const Context& at(uint32_t location) const {
        return location == no_index ? unknown_ : by_location_[location];
    }
    const Context& of(const Instruction& instruction) const { return at(instruction.location); }

    bool is_users(uint32_t file) const;

    bool marks_element(const Function& function, const Instruction& instruction) const;
    bool marks_output(const Function& function, const Instruction& instruction) const;
    bool marks_handover(const Function& function, const Instruction& instruction) const;
    bool marks_alarm(const Function& function, const Instruction& instruction) const;
    bool is_mark(const Function& function, const Instruction& instruction) const;
    /// Whether the instruction's values are outputs, should its address prove to be a global one.
    bool may_store_output(const Function& function, const Instruction& instruction) const;

    Conventions conventions;

private:
    Context classify(const Module& module, uint32_t location) const;
    FileKind kind_of_file(uint32_t file) const;

    std::map<uint32_t, FileKind> files_;
    std::vector<Context> by_location_;
    Context unknown_;
};

/// Starts the names of the marks in a math call of a shadowed build; see math_wrappers.h.
constexpr std::string_view call_mark_stem = "nancast_call_";

/// Whether it is a move to a register whose name starts so.
bool moves_to(const Function& function, const Instruction& instruction, std::string_view stem);

/// False for a write that can only go to local, shared or parameter memory.
bool may_write_global(const Function& function, const Instruction& instruction);

/// The math call's name, else "add", "sqrt", "compare" and the like.
std::string operation_name(const Instruction& instruction, const Context& context);

/// One floating-point number. `contract` leaves no instruction on a pair of them.
constexpr bool is_real(Type type) {
    return type == Type::f32 || type == Type::f64 || type == Type::f16 || type == Type::bf16;
}

/// The bits of +Inf in a real type.
uint64_t infinity_bits(Type type);

/// For `bits` of a real type; false for any other.
bool is_nan(uint64_t bits, Type type);
bool is_inf(uint64_t bits, Type type);
/// The NaN of `NAN`, of either sign, as a float or a double. The compiler also puts it in the place
/// of an undefined value.
inline bool is_default_nan(uint64_t bits, Type type) {
    return size_of(type) == 8 ? bits << 1 == 0xfffULL << 52 : (bits & 0x7fffffff) == 0x7fc00000;
}
inline bool is_nan_or_inf(uint64_t bits, Type type) {
    return is_nan(bits, type) || is_inf(bits, type);
}

/// Arithmetic whose result is NaN whenever an operand is.
bool passes_nan(const Instruction& instruction);

/// A comparison, min, max, clamp, `copysign` or cast to an integer.
bool swallows_nan(const Instruction& instruction);

}  // namespace nancast::ptx
