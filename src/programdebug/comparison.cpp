#include "programdebug/comparison.h"

#include <thread>

#include "base/demangle.h"
#include "base/recent.h"
#include "base/text.h"
#include "program/flags.h"
#include "programdebug/debugged_program.h"

namespace nancast::program {
namespace {

uint64_t count_gap(uint64_t a, uint64_t b) {
    return a > b ? a - b : b - a;
}

/// The last launch of each kernel, and as many of the sampled ones as are cheap to save again.
std::set<uint64_t> launches_to_compare(const ProgramRun& run) {
    constexpr uint64_t most_bytes = 64 << 20;
    std::set<uint64_t> launches = last_launches(run.journal);
    uint64_t bytes = 0;
    for (const uint64_t launch : run.journal.captures) {
        bytes += run.capture(launch)->data.bytes().size();
        if (bytes <= most_bytes) launches.insert(launch);
    }
    return launches;
}

/// The watch also flags what is meant or harmless: an Inf as a sentinel, or a NaN that the
/// optimiser computed ahead and dropped. Only findings tell those apart.
Counts confirmed_counts(const Counts& watched, const std::vector<Finding>& findings) {
    Counts counts;
    for (const Finding& finding : findings) {
        if (finding.symptom == Symptom::nan) counts.nan = watched.nan;
        if (finding.symptom == Symptom::inf) counts.inf += finding.elements;
        if (finding.symptom == Symptom::hidden) counts.hidden += finding.elements;
    }
    counts.inf = std::min(counts.inf, watched.inf);
    counts.hidden = std::min(counts.hidden, watched.hidden);
    return counts;
}

class ProgramRunner final : public VariantRunner {
public:
    ProgramRunner(const ProgramRun& first, std::optional<SheetRequest> sheet)
        : program_(first.program),
          sheet_(std::move(sheet)),
          launches_(launches_to_compare(first)) {}

    bool can_flip(const Switch& row) const override { return row.is_compiler_flag; }

    bool is_timed_on_host() const override { return false; }

    void prepare(const Variant& variant) override { ptx_of(variant); }

    Measurement measure_baseline() override {
        baseline_.emplace(program_, launches_);
        baseline_end_ = std::chrono::steady_clock::now();
        return measured_ = measurement_of(*baseline_);
    }

    Measurement measure(const Variant& variant, bool /*may_crop*/) override {
        Program program = program_;
        program.variant = variant;
        ComparedRun run(program, launches_);
        Measurement result = measurement_of(run);
        const Counts &was = measured_.counts, &is = result.counts;
        if (was.nan == 0 && is.nan == 0) result.nan_moved = 0;
        result.nan_moved = std::max(
            {result.nan_moved, count_gap(was.nan, is.nan), count_gap(was.hidden, is.hidden)});
        return result;
    }

    /// ptxas contracts too, so equal PTX is not enough.
    bool runs_alike(const Variant& a, const Variant& b) const override {
        return a.fmad == b.fmad && ptx_of(a) == ptx_of(b);
    }

    bool leaves_user_code_alone(const Variant& variant) const override {
        return ptx_of(variant) == ptx_of(program_.variant);
    }

    /// A program that is seeded by `time` repeats itself within a second, so this waits one out.
    Measurement measure_baseline_again() {
        std::this_thread::sleep_until(baseline_end_ + std::chrono::milliseconds(1050));
        return measure(program_.variant, false);
    }

    std::stop_source interruption;

private:
    std::string ptx_of(const Variant& variant) const {
        // Only a run would tell, so each variant counts as other code.
        if (program_.form == Program::Form::command) return variant_name(variant);
        return ptx_.get(variant_name(variant), [&] {
            // The build leaves the PTX in the cache.
            build_program(program_.sources, variant, program_.arch);
            std::string keys;
            for (const Code& unit : compile_units(program_.sources, variant, program_.arch))
                keys += unit.key;
            return keys;
        });
    }

    Measurement measurement_of(ComparedRun& run) {
        const ChildEnd::Kind end = run.run().end.kind;
        if (end == ChildEnd::Kind::interrupted) interruption.request_stop();
        // A slow variant is no failing one.
        if (end == ChildEnd::Kind::interrupted || end == ChildEnd::Kind::timed_out)
            fail("the program {}", end_text(run.run()));
        Measurement result = run.against(*baseline_);
        result.counts = counts_of(run);
        const bool is_baseline = &run == &*baseline_;
        if (sheet_ && (is_baseline || !measured_.picture.pixels.empty())) {
            result.picture = run.thumbnail(
                *sheet_, is_baseline ? std::nullopt : std::optional(measured_.picture.size));
        }
        return result;
    }

    /// An analysis takes another build, so one serves all runs in which the watch saw as much.
    Counts counts_of(const ComparedRun& run) {
        const Counts watched = run.watched_counts();
        if (watched.troubled() == 0) return watched;
        for (const auto& [known, confirmed] : counts_) {
            if (known == watched) return confirmed;
        }
        return counts_
            .emplace_back(watched, confirmed_counts(watched, RunAnalysis(run.run()).findings))
            .second;
    }

    const Program& program_;
    const std::optional<SheetRequest> sheet_;
    const std::set<uint64_t> launches_;
    std::optional<ComparedRun> baseline_;
    std::chrono::steady_clock::time_point baseline_end_;
    Measurement measured_;  ///< Of the baseline.
    std::vector<std::pair<Counts, Counts>> counts_;
    mutable Recent<std::string, std::string> ptx_{64};
};

/// Takes back whatever a second run of the baseline shows to be chance.
void check_steadiness(Comparison& comparison, ProgramRunner& runner) {
    const VariantResult& baseline = comparison.baseline;
    const auto differs = [&](const VariantResult& result) {
        return !result.error &&
               (result.differing > 0 || result.nan_moved > 0 || result.ending != baseline.ending ||
                !result.output_example.empty());
    };
    if (std::ranges::none_of(comparison.variants, differs) &&
        std::ranges::none_of(comparison.flips, differs))
        return;
    const Measurement again = runner.measure_baseline_again();
    if (again.ending != baseline.ending)
        comparison.unsteadiness = "it " + again.ending;
    else if (again.value_moved > 0)
        comparison.unsteadiness = again.moved_example;
    else if (again.nan_moved > 0)
        comparison.unsteadiness = "a NaN comes or goes in " + counted(again.nan_moved, "thread");
    if (!comparison.unsteadiness.empty()) {
        for (Flip& flip : comparison.flips)
            flip.changes_nan = flip.changes_values = flip.changes_ending = false;
    }
    if (again.output_example.empty()) return;
    comparison.notes.push_back(
        fmt::format("Standard output is not compared, since it differs between two runs of {}: {}.",
                    baseline.name, again.output_example));
    for (VariantResult& result : comparison.variants) result.output_example.clear();
    for (Flip& flip : comparison.flips) flip.output_example.clear();
}

/// Those that the user gave, or that the command's own build has.
std::set<std::string> users_nvcc_flags(const ProgramRun& run) {
    const std::vector<std::string>& given = run.program.sources.nvcc_flags;
    std::set<std::string> flags(given.begin(), given.end());
    if (!run.builds) return flags;
    for (const uint64_t launch : run.journal.captures) {
        for (const NvccCall& call : run.builds->calls_for(*run.capture(launch)))
            flags.insert(call.arguments.begin(), call.arguments.end());
    }
    return flags;
}

/// Fails if that is all of them.
std::vector<std::string> kernels_with_fixed_flags(const ProgramRun& run) {
    if (!run.builds) return {};
    std::set<std::string> fixed;
    bool has_compiled = false;
    for (const uint64_t launch : run.journal.captures) {
        const std::shared_ptr<const SavedCapture> capture = run.capture(launch);
        if (run.builds->has_compiled(*capture))
            has_compiled = true;
        else
            fixed.insert(plain_function_name(capture->kernel));
    }
    if (!has_compiled)
        fail(
            "the command compiled none of its kernels with nvcc or NVRTC, so no switch can be "
            "flipped; put its build into it: -- sh -c 'make && ./a.out'");
    return {fixed.begin(), fixed.end()};
}

void note_pinned_switches(const ProgramRun& run, std::vector<std::string>& notes) {
    for (const std::string& flag : users_nvcc_flags(run)) {
        const std::string_view name = split(flag, '=')[0];
        for (const char* option : {"-G", "-device-debug", "-use_fast_math", "-fmad", "-ftz",
                                   "-prec-div", "-prec-sqrt"}) {
            if (!name.ends_with(option)) continue;
            notes.push_back(fmt::format(
                "{} is in every build, and no flip undoes it. {} it as a --variant instead.", flag,
                run.builds ? "Take it out, and give" : "Give"));
        }
    }
}

}  // namespace

std::vector<NamedVariant> program_variants(const Program& program,
                                           std::vector<NamedVariant> asked) {
    for (const NamedVariant& named : asked) variant_flags(named.variant);
    if (!asked.empty()) return asked;
    if (std::ranges::count(presets(), program.variant, &Preset::variant) == 0)
        asked.push_back({variant_name(program.variant), program.variant});
    for (const Preset& preset : presets()) {
        if (sets_only_compiler_flags(preset.variant))
            asked.push_back({std::string(preset.name), preset.variant});
    }
    return asked;
}

std::optional<Comparison> compare_runs(const ProgramRun& first,
                                       const std::vector<NamedVariant>& variants,
                                       const std::optional<SheetRequest>& sheet,
                                       const std::stop_token& abandon, const RowListener& on_row) {
    if (first.end.kind == ChildEnd::Kind::interrupted) return std::nullopt;
    const std::vector<std::string> fixed = kernels_with_fixed_flags(first);
    ProgramRunner runner(first, sheet);
    const std::stop_callback on_abandon(abandon, [&] { runner.interruption.request_stop(); });
    try {
        Comparison comparison;
        comparison.is_of_program = true;
        compare_variants(comparison, runner, first.program.variant, variants,
                         runner.interruption.get_token(), on_row);
        comparison.defects_note =
            fmt::format("it counts the values stored by {} of {}. The rest count threads",
                        with_commas(launches_to_compare(first).size()),
                        counted(first.journal.launches, "launch", "launches"));
        check_steadiness(comparison, runner);
        note_pinned_switches(first, comparison.notes);
        if (!fixed.empty())
            comparison.notes.push_back(fmt::format(
                "No switch applies to {}, which the command did not compile with nvcc or NVRTC.",
                join(fixed, ", ")));
        return comparison;
    } catch (const Error&) {
        if (runner.interruption.stop_requested()) return std::nullopt;
        throw;
    }
}

}  // namespace nancast::program
