// One subject under many variants, and the switches responsible for a difference.
#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <stop_token>

#include "base/error.h"
#include "compile/variant.h"
#include "image/image.h"
#include "launch/counts.h"

namespace nancast {

struct NamedVariant {
    std::string name;
    Variant variant;
};

/// A share of a value. Rounding moves one by 1e-7 of itself at each step, the fast intrinsics by
/// some 1e-6, and a highlight's high power multiplies that.
constexpr float rounding_share = 1e-3F;
/// A value this far below the typical one may be all cancellation.
constexpr float negligible_share = 1e-4F;
/// Rounding alone tips the odd shadow or ao ray, so a very few moved values don't count.
constexpr uint64_t values_for_each_stray = 2000;

template <std::floating_point Real>
bool are_close(Real a, Real b, float share, Real negligible = 0) {
    return std::abs(a - b) <= share * std::max(std::abs(a), std::abs(b)) + negligible;
}

/// Elements that are not as the baseline has them.
struct Changes {
    uint64_t differing = 0;    ///< In any bit.
    uint64_t nan_moved = 0;    ///< They have a NaN, hidden or not, in only one of the two.
    uint64_t value_moved = 0;  ///< Finite in both, and further apart than rounding puts them.
};

/// A kind of wrong element that a subject can tell without a NaN, such as a hole.
struct Defect {
    std::string key;      ///< In JSON.
    std::string heading;  ///< Of its column.
    std::string caption;  ///< After its count, on the contact sheet.
    std::string legend;
    Rgb8 color;
};

/// What a subject gave under one variant.
struct Measurement : Changes {
    Counts counts{};
    std::vector<uint64_t> defects{};  ///< As `Comparison::defects` lists them.
    double milliseconds = 0;
    std::optional<Rect> part{};  ///< All that was run, where the whole would take too long.
    Image<Rgb8> picture{};       ///< Small, with the defects marked.

    // Only a program has the rest.
    bool has_failed = false;       ///< A kernel stopped, or the status is not 0.
    std::string ending{};          ///< "exited with status 1, after a thread of scale stopped"
    std::string moved_example{};   ///< "sums[3] is 0, not 1e-40, after launch 2 (add)"
    std::string output_example{};  ///< Where its standard output first differs; empty if nowhere.
};

struct VariantResult : NamedVariant, Measurement {
    std::optional<Error> error{};  ///< Why it has no measurement.
    bool same_user_code = false;
};

struct Flip : VariantResult {
    const Switch* flipped = nullptr;
    bool changes_nan = false;
    bool changes_values = false;
    bool changes_ending = false;

    bool is_responsible() const { return changes_nan || changes_ending; }
};

struct Comparison {
    VariantResult baseline;
    std::vector<VariantResult> variants;
    std::vector<Flip> flips;  ///< Each other value of each switch.
    std::vector<Defect> defects;
    std::string defects_note;  ///< A clause that says what those are measured against.
    std::vector<std::string> notes;
    bool is_of_program = false;  ///< Its elements are threads, and its runs are not timed.
    /// How the baseline differed from itself in a second run. No flip is then blamed for anything.
    std::string unsteadiness;

    /// The names of switches, in the order of their table.
    std::vector<std::string> responsible() const;
    std::vector<std::string> changes_values() const;
};

/// Runs a subject under any variant. What counts as a change is the subject's to say.
class VariantRunner {
public:
    virtual ~VariantRunner() = default;

    /// False for a switch that would do nothing here.
    virtual bool can_flip(const Switch& row) const = 0;
    /// Whether other work on the host would distort a measurement's time.
    virtual bool is_timed_on_host() const = 0;
    /// Compiles ahead. Called from several threads at once, also while another variant is measured.
    virtual void prepare(const Variant& variant) = 0;

    /// Comes before any `measure`.
    virtual Measurement measure_baseline() = 0;
    /// With `may_crop`, a variant that is far slower than the baseline may run only a part.
    virtual Measurement measure(const Variant& variant, bool may_crop) = 0;

    /// Whether the two would run the very same program, so that one measurement does for both.
    virtual bool runs_alike(const Variant& a, const Variant& b) const = 0;
    /// Whether the user's own functions have the same instructions as in the baseline.
    virtual bool leaves_user_code_alone(const Variant& variant) const = 0;
};

/// Told of each row as soon as it is measured. The later rows have only their names yet.
using RowListener = std::function<void(const Comparison& comparison, size_t row)>;

/// Adds the results to `comparison`, in which the caller has named the defects. Fails if the
/// baseline does, if the GPU is lost, or once `abandon` is set. Other errors are kept in the
/// results.
void compare_variants(Comparison& comparison, VariantRunner& runner, const Variant& baseline,
                      const std::vector<NamedVariant>& variants, const std::stop_token& abandon,
                      const RowListener& on_row);

/// A line of the table; the first comes with the headings.
std::string comparison_row(const Comparison& comparison, size_t row);

/// What follows the table: what each responsible switch does.
std::string comparison_summary(const Comparison& comparison);

/// Labelled pictures of the variants, and of the flips that matter.
Image<Rgb8> contact_sheet(const Comparison& comparison);

}  // namespace nancast
