// What went wrong in a frame, as data.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "image/image.h"
#include "raycast/kernel/frame.h"
#include "raycast/scene/place.h"

namespace nancast {

enum class Cause {
    invalid_operation,
    uninitialised,
    bad_input,
    overflow,
    divide_by_zero,
    out_of_bounds,
    assertion,
    endless_loop,
};

/// As in JSON: "invalid-operation".
std::string_view name_of(Cause cause);

/// A float or a double, with every bit.
struct Number {
    static Number of(float value);

    double value() const;
    bool is_nan() const;
    bool is_inf() const;

    /// The shortest that reads back the same: "-4.1e-10", "nan", "-inf".
    std::string decimal() const;
    std::string hex() const;  ///< "0xafe147ae"

    bool operator==(const Number&) const = default;

    uint64_t bits = 0;
    bool is_double = false;
    bool is_unwritten = false;  ///< The bits are then the zeros that replay reads.
};

struct CodeLine {
    std::string file;
    uint32_t line = 0;     ///< From 1; 0 where there is none.
    std::string function;  ///< Without its parameters; may be empty.
    std::string text;      ///< The line itself, if the file can be read.
    bool is_users = false;
};

/// One link in a chain of causes.
struct Link {
    std::string operation;  ///< "sqrt", "powf", "compare", "read".
    std::vector<Number> operands;
    std::optional<Number> result;
    std::string remark;           ///< "overflows", "swallows the NaN"; may be empty.
    std::vector<CodeLine> stack;  ///< Innermost first. Empty for an input.
};

/// A value of the mesh file.
struct MeshItem {
    std::string kind;  ///< "position", "normal", "color", "uv" or "base-color".
    std::string file;
    Place place;          ///< `place.item` is the file's own number for it.
    uint32_t vertex = 0;  ///< The file's own number for the vertex that has it.
};

struct Finding {
    Cause cause = Cause::invalid_operation;
    CodeLine where;  ///< The innermost line of the user's code, or the place in the mesh file.
    std::string operation;
    std::vector<Number> operands;
    std::string variable;  ///< "h[2]", for an unwritten value or an overrun, where it is known.
    std::optional<MeshItem> item;
    bool hidden = false;  ///< It left no NaN or Inf in the image.

    /// The bit of `flag` that its pixels have; 0 for left-out faces and for a stopped kernel.
    U32 flag = 0;
    uint64_t pixels = 0;
    std::optional<PixelPosition> example;  ///< The pixel that the operands and the chain are from.
    int triangle = no_triangle;            ///< Being tested or shaded at the time.
    Rgb8 color{};                          ///< In the `origin` view.

    std::string summary;             ///< "sqrt of a negative number makes NaN"
    std::vector<Link> chain;         ///< From where the trouble began to where it ended.
    std::vector<std::string> notes;  ///< Why it depends on the variant, and the like.
    std::string fix;                 ///< The usual one; may be empty.
};

/// "mine.cu:14: sqrt of a negative number makes NaN", for a legend or a list.
std::string headline(const Finding& finding);

/// "sqrt(-4.1e-10) = nan"
std::string formula(const Link& link);

/// The lines that `explain` prints for it.
std::string finding_text(const Finding& finding);

}  // namespace nancast
