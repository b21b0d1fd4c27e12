// The values of `--set`, fitted to the variables of the user's kernel.
#pragma once

#include "launch/subject.h"
#include "raycast/job.h"
#include "raycast/values/encoding.h"

namespace nancast {

struct BoundValue {
    const GivenValue* given = nullptr;
    std::string variable;  ///< As the source has it, with its namespaces.
    size_t offset = 0;     ///< In the variable.
    /// Those of the variable from there on; or, if it `is_indirect`, those that it points to.
    std::string bytes{};
    bool is_indirect = false;
    std::optional<ptx::Texture> texture{};
    ptx::Declaration declaration{};
    ElementType type{};
};

struct BoundValues {
    std::shared_ptr<const std::vector<GivenValue>> given;
    ptx::DebugInfo types;
    std::vector<BoundValue> values;
};

/// The job must have values. Fails unless each fits its variable, whose type comes from the -G
/// build. Cheap when repeated.
std::shared_ptr<const BoundValues> bind_values(const Job& job);

/// The symbol that a variable has in this code; empty if the compiler dropped it.
std::string symbol_of(const Code& code, std::string_view variable);

/// Gives the last launch the job's values, if it has any. A buffer has the name that was given.
void add_bound_values(const Job& job, Workload& workload);

/// On the variables that the code reads and nothing sets, and on values that it never reads.
std::vector<std::string> notes_on_variables(const Job& job, const Code& code);

/// For a value that a replay read from a variable, or from memory that the user gave.
std::optional<NamedInput> given_value_at(const Job& job, const Replayed& replay, uint64_t address,
                                         const Number& value);

}  // namespace nancast
