// What went wrong in a workload, as data.
#pragma once

#include "launch/subject.h"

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
    race,
    unexplained,
    lost_precision,
    self_intersection,
    hole,
};

/// One of the causes of an output that is wrong and finite.
constexpr bool is_of_precision(Cause cause) {
    return cause >= Cause::lost_precision;
}

/// As in JSON: "invalid-operation".
std::string_view name_of(Cause cause);

/// The count that a finding's elements belong to. A rejected input, a race and a stopped kernel
/// have none.
enum class Symptom { none, nan, inf, hidden, uninitialised };

struct CodeLine {
    std::string file;
    uint32_t line = 0;     ///< From 1; 0 where there is none.
    std::string function;  ///< Without its parameters; may be empty.
    std::string text;      ///< The line itself, if the file can be read.
    bool is_users = false;
};

struct LoopTurn {
    std::string file;  ///< Of the loop; empty if that is the step's own.
    uint32_t line;
    uint32_t number;  ///< From 0.
    bool operator==(const LoopTurn&) const = default;
};

/// One link in a chain of causes.
struct Link {
    /// A link that only says something about a place.
    static Link saying(std::string remark, std::vector<CodeLine> stack = {}) {
        return {"", {}, {}, std::move(remark), std::move(stack)};
    }

    std::string operation;  ///< "sqrt", "powf", "compare", "read".
    std::vector<Number> operands;
    std::optional<Number> result;
    std::string remark;                 ///< "overflows", "swallows the NaN"; may be empty.
    std::vector<CodeLine> stack;        ///< Innermost first. Empty for an input.
    std::vector<CodeLine> library{};    ///< A library's frames inside the stack's first; likewise.
    std::vector<LoopTurn> turns{};      ///< Outermost first. Empty where they are not known.
    std::optional<uint32_t> sample{};   ///< Only in a story, where a pixel has several.
    std::optional<ptx::Dim3> thread{};  ///< If another thread of the block ran it.
    std::optional<Thread> earlier{};    ///< If a thread of an earlier launch ran it.
    std::optional<uint64_t> address{};  ///< Of a value in global memory that it reads or leaves.
    std::vector<double> shadows{};  ///< In higher precision: its result, or a decision's operands.
    bool reads_special_value = false;  ///< It reads a NaN or an Inf there.
};

struct Finding {
    Cause cause = Cause::invalid_operation;
    CodeLine where;  ///< The innermost line of the user's code, or the place in a data file.
    std::string operation;
    std::vector<Number> operands;
    std::string variable;  ///< "h[2]", for an unwritten value or an overrun, where it is known.
    std::optional<double> digits_lost;  ///< Decimal ones, by the operation.
    std::optional<FileValue> input;     ///< The value of a data file that is to blame.

    bool hidden = false;    ///< It left no NaN or Inf among the outputs.
    bool inferred = false;  ///< Its line or its cause is from another build or a rule.
    /// No arithmetic touched the value on its way to an output, so it may be no number at all.
    bool is_only_copied = false;
    Symptom symptom = Symptom::none;
    uint64_t elements = 0;
    Rgb8 color{};  ///< In the `origin` view.

    // The example, which the operands and the chain are from. A rejected input has none.
    std::optional<Thread> thread;
    std::string kernel;
    std::optional<Point> pixel;  ///< Where there is a picture.
    /// Where the elements are threads and there is a picture too: how many of its pixels have it.
    std::optional<uint64_t> pixels;
    Label primitive;
    std::optional<uint32_t> sample;  ///< Where a pixel has several.
    Facts requests;  ///< Those of the subject's that the operands came from, such as rays.

    std::string summary;             ///< "sqrt of a negative number makes NaN"
    std::vector<Link> chain;         ///< From where the trouble began to where it ended.
    std::vector<std::string> notes;  ///< Why it depends on the variant, and the like.
    std::string fix;                 ///< The usual one; may be empty.
};

/// Far from each other, from the grey of the model, and from the magenta and cyan of a highlight.
Rgb8 origin_color(size_t index);

/// Whether one finding is to stand for both.
bool is_same_fault(const Finding& a, const Finding& b);

/// Those that reach an output first, then by size.
bool comes_first(const Finding& a, const Finding& b);

/// "mine.cu:14: sqrt of a negative number makes NaN", for a legend or a list.
std::string headline(const Finding& finding);

/// "sqrt(-4.1e-10) = nan"
std::string formula(const Link& link);

/// "with x = -1, in turn 3 of the loop at line 5"; empty if none of that is known.
std::string circumstances(const Link& link);

/// A line for each finding that has elements: its colour, its count and its headline.
std::string legend_text(const std::vector<Finding>& findings);

nlohmann::ordered_json findings_json(const std::vector<Finding>& findings);

}  // namespace nancast
