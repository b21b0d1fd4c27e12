// Whose code an instruction is, and what it does to a NaN. Watch and replay agree through this.
#pragma once

#include <functional>

#include "ptx/module.h"

namespace nancast::ptx {

enum class FileKind {
    user,
    helper,    ///< Runs on its caller's behalf.
    math,      ///< As `helper`, and a call is one operation.
    built_in,  ///< May make a NaN, but none that it drops is a finding.
    search,    ///< Its own NaNs are no findings; it reads what the user's code should have written.
    trusted,   ///< Never looked at.
};

struct Context {
    /// Of the innermost frames that are no helpers: never `helper` or `math`.
    FileKind kind = FileKind::trusted;

    /// The location to name: the innermost of the user's, else of the built-in code.
    uint32_t blamed = no_index;
    bool blames_user = false;
    bool in_search = false;  ///< Some caller is `search`.

    /// The math function that it is a part of, unless that is one plain operation; else empty.
    std::string call;
    uint32_t call_site = no_index;
    std::string test;  ///< "isnan" and the like, for a part of one.

    bool is_watched() const { return kind == FileKind::user || kind == FileKind::built_in; }
    bool may_hide() const { return kind == FileKind::user && call.empty(); }
    bool same_call(const Context& other) const {
        return !call.empty() && call == other.call && call_site == other.call_site;
    }
};

using FileKinds = std::function<FileKind(std::string_view file)>;

class Contexts {
public:
    Contexts() = default;

    /// Also gives an instruction that has no line that of the next one to read its result.
    Contexts(Module& module, const FileKinds& kind_of);

    const Context& of(const Instruction& instruction) const {
        return instruction.location == no_index ? unknown_ : by_location_[instruction.location];
    }

    bool is_users(uint32_t file) const;

private:
    Context classify(const Module& module, uint32_t location) const;
    FileKind kind_of_file(uint32_t file) const;

    std::map<uint32_t, FileKind> files_;
    std::vector<Context> by_location_;
    Context unknown_;
};

/// "dot" for a mangled `geometry::dot<float>(Vec3, Vec3)`.
std::string plain_function_name(const std::string& mangled);

/// The math call's name, else "add", "sqrt", "compare" and the like.
std::string operation_name(const Instruction& instruction, const Context& context);

constexpr bool is_real(Type type) {
    return type == Type::f32 || type == Type::f64;
}

/// For `bits` of a real type; false for any other.
bool is_nan(uint64_t bits, Type type);
bool is_inf(uint64_t bits, Type type);

/// Arithmetic whose result is NaN whenever an operand is.
bool passes_nan(const Instruction& instruction);

/// A comparison, min, max, clamp or cast to an integer.
bool swallows_nan(const Instruction& instruction);

/// The marks of kernel/output.h: a move of one of a pixel's outputs, or of its record's address.
bool marks_output(const Function& function, const Instruction& instruction);
bool marks_record(const Function& function, const Instruction& instruction);

}  // namespace nancast::ptx
