#include "diagnose/compare.h"

#include <atomic>
#include <thread>

#include "base/activity.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "launch/executor.h"

namespace nancast {
namespace {

class Comparer {
public:
    Comparer(VariantRunner& runner, std::stop_token abandon)
        : runner_(runner), abandon_(std::move(abandon)) {}

    /// Starts them in their order, and returns at once unless that would distort the runner's
    /// times.
    void compile_ahead(std::vector<Variant> variants) {
        compiler_ = std::jthread([this, all = std::move(variants)](const std::stop_token& stop) {
            std::atomic<size_t> next = 0;
            parallel_for(all.size(), [&](size_t) {
                if (!stop.stop_requested() && !abandon_.stop_requested()) compile(all[next++]);
            });
        });
        if (runner_.is_timed_on_host()) compiler_.join();
        fail_if_abandoned(abandon_);
    }

    VariantResult start(const Variant& baseline) {
        runner_.prepare(baseline);
        done_.push_back({{variant_name(baseline), baseline}, runner_.measure_baseline()});
        return done_.back();
    }

    VariantResult run(const NamedVariant& named, bool may_crop) {
        VariantResult result{named, {}};
        try {
            static_cast<Measurement&>(result) = measurement(named.variant, may_crop);
            result.same_user_code = runner_.leaves_user_code_alone(named.variant);
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::device_lost) {
                throw Error(error.kind(), fmt::format("under {}: {}", named.name, error.what()));
            }
            result.error = error;
        }
        fail_if_abandoned(abandon_);
        return done_.emplace_back(std::move(result));
    }

    Flip flip(const Switch& row, const Variant& variant) {
        Flip flip{run({row.setting_in(variant), variant}, true), &row};
        flip.changes_nan = flip.nan_moved > 0;
        flip.changes_values = flip.value_moved > flip.counts.hit / values_for_each_stray;
        flip.changes_ending = !flip.error && flip.ending != done_.front().ending;
        return flip;
    }

private:
    void compile(const Variant& variant) noexcept {
        try {
            runner_.prepare(variant);
            runner_.leaves_user_code_alone(variant);
        } catch (const std::exception&) {
            // The variant's own run meets the error again, and reports it.
            return;
        }
    }

    Measurement measurement(const Variant& variant, bool may_crop) {
        runner_.prepare(variant);
        for (const VariantResult& earlier : done_) {
            if (!earlier.error && runner_.runs_alike(earlier.variant, variant)) return earlier;
        }
        return runner_.measure(variant, may_crop);
    }

    VariantRunner& runner_;
    std::stop_token abandon_;
    std::vector<VariantResult> done_;
    std::jthread compiler_;
};

std::vector<std::string> switches_that(const std::vector<Flip>& flips,
                                       const std::function<bool(const Flip&)>& effect) {
    std::vector<std::string> names;
    for (const Flip& flip : flips) {
        if (effect(flip) && (names.empty() || names.back() != flip.flipped->name)) {
            names.emplace_back(flip.flipped->name);
        }
    }
    return names;
}

void add_notes_on(const VariantResult& result, std::vector<std::string>& notes) {
    if (result.error) {
        notes.push_back(fmt::format("{} did not run: {}", result.name, result.error->what()));
    }
    if (const std::optional<Rect>& part = result.part) {
        notes.push_back(fmt::format("{} is slow, so it was tried on the {}x{} pixels from {},{}",
                                    result.name, part->width, part->height, part->x, part->y));
    }
}

}  // namespace

std::vector<std::string> Comparison::responsible() const {
    return switches_that(flips, &Flip::is_responsible);
}

std::vector<std::string> Comparison::changes_values() const {
    return switches_that(flips, &Flip::changes_values);
}

void compare_variants(Comparison& comparison, VariantRunner& runner, const Variant& baseline,
                      const std::vector<NamedVariant>& variants, const std::stop_token& abandon,
                      const RowListener& on_row) {
    std::vector<std::pair<const Switch*, Variant>> flips;
    std::vector<Variant> all{baseline};
    for (const NamedVariant& named : variants) all.push_back(named.variant);
    for (const Switch& row : switches()) {
        if (!runner.can_flip(row)) continue;
        for (const Variant& variant : row.flips_of(baseline)) {
            flips.emplace_back(&row, all.emplace_back(variant));
        }
    }

    // Where nothing may compile during a run, the rows don't wait for the flips to compile.
    const auto later = runner.is_timed_on_host() ? all.end() - std::ssize(flips) : all.end();
    Comparer comparer(runner, abandon);
    comparer.compile_ahead({all.begin(), later});
    comparison.baseline = comparer.start(baseline);
    for (const NamedVariant& named : variants) comparison.variants.push_back({named, {}});
    for (size_t row = 0; row < variants.size(); ++row) {
        add_notes_on(comparison.variants[row] = comparer.run(variants[row], false),
                     comparison.notes);
        if (on_row) on_row(comparison, row);
    }

    const Activity activity("flipping each switch");
    if (later != all.end()) comparer.compile_ahead({later, all.end()});
    Progress progress("Flipping switches", flips.size());
    for (const auto& [row, variant] : flips) {
        add_notes_on(comparison.flips.emplace_back(comparer.flip(*row, variant)), comparison.notes);
        progress.advance();
    }
}

}  // namespace nancast
