// Every rule by which nancast decides that a value was never written. PTX does not say so, and each
// of these rests on how the compiler is seen to treat such values. The pass, replay and the causes
// all ask here, so that they agree.
#pragma once

#include "ptx/debug/debug_info.h"
#include "ptx/shadow/history.h"

namespace nancast::ptx {

/// Whether it is the array in which -G keeps a function's local variables.
bool is_depot(const Variable& variable);

/// The local variable whose address the instruction takes, or null.
const Declaration* addressed_variable(const Function& function, const Instruction& instruction,
                                      const DebugInfo& debug);

}  // namespace nancast::ptx

namespace nancast::ptx::unwritten {

// ---- What is looked at ----

/// The user's variables are tracked, and those that other code may leave for the user's to write.
/// Filling the rest with a pattern would only slow the pass.
bool is_tracked(const Contexts& contexts, const Declaration& variable);

/// A copy is no use: programs copy half-written structs all the time, and harmlessly.
bool is_copy(const Instruction& instruction);

/// The registers that an instruction uses. A load or store uses its address and not its value.
/// Writing a bit field reads the word around it and clears the field with an `and`, which is no use
/// of that word either.
std::vector<uint32_t> registers_used(const Contexts& contexts, const Function& function,
                                     const Instruction& instruction);

/// Whether the instruction computes with what it finds in memory. Every atomic does but an
/// exchange, which only copies it.
bool uses_memory(const Instruction& instruction);

/// Whether the pass tests a use. Each test slows ptxas, so outside the user's code it tests only
/// the outputs and the floats that the framework uses, or built-in code that the user called: all
/// else shows in one of those.
bool is_checked(const Contexts& contexts, const Function& function, const Instruction& use,
                bool is_float);

// ---- Values that the compiler folded away ----

/// A warning that a scalar is used before it is set.
struct UnsetWarning {
    std::string file;
    uint32_t line;
    std::string variable;
};

using StatementAt = std::function<std::string(const std::string& file, uint32_t line)>;

/// Even -G folds a scalar that is never written into a NaN literal. This puts an unwritten register
/// back in the place of such a literal. The literal is taken for a variable that the compiler
/// warned of if its statement names that variable, or else if the warning came earlier in the file
/// and the statement does not ask for a NaN.
void unfold(Module& module, const Contexts& contexts, std::span<const UnsetWarning> warnings,
            const StatementAt& statement_at);

/// The variable that a register of `unfold` stands for; empty for any other register.
std::string unfolded_variable(const Register& reg);

/// Whether a NaN literal of the optimised build may stand for an unwritten value, given that the -G
/// build has no NaN in its place. One that the user wrote, or that arithmetic makes, would be there
/// too. If no NaN at all is left under -G, it is the compiler's, whatever its bits. Otherwise only
/// the bits that the compiler gives an undefined value count.
bool may_be_folded(const Event& literal, bool debug_has_other_nan);

// ---- Variables that are declared in a loop (unwritten_turns.cpp) ----

/// Each turn of a loop has new variables, but the compiler gives them the registers and the bytes
/// of the turn before, so they would count as written. This copies an unwritten register over them
/// at the head of the loop. A variable of the user's is the loop's own if its braces open in the
/// loop, which holds for the locals of an inlined call too, and never for a `for`'s counter. Where
/// they close says nothing, since the compiler lets them run on to the end of the line. A false
/// finding is worse than a miss, so a place that is shared with an outer variable is left alone.
void forget_at_each_turn(Module& module, const Contexts& contexts, const DebugInfo& debug);

/// In bytes. A larger variable stays written: forgetting it would cost more than the turn itself.
constexpr uint64_t largest_forgotten = 1024;

// ---- Which use to blame ----

/// The use that most likely explains a NaN which the optimised build can't account for: one on the
/// NaN's own line, else one that reaches an output, else the first.
std::optional<History::UnwrittenUse> likeliest_use(const History& debug,
                                                   const std::function<bool(EventId)>& is_on_line);

/// Whether an output or a handover was computed from the value, other than through a comparison.
bool reaches_output(const History& history, EventId value);

/// Equal for the values of one variable, or of one function's result. Only its first use is
/// reported, since the later ones follow from it. Empty if the value has no name.
std::string variable_key(const History& history, EventId value);

}  // namespace nancast::ptx::unwritten
