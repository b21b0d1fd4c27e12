#include "diagnose/compare.h"

#include <algorithm>
#include <cmath>

#include "base/parallel.h"
#include "base/progress.h"
#include "base/text.h"
#include "diagnose/compare/measure.h"
#include "diagnose/compare/thumbnail.h"
#include "diagnose/watch.h"
#include "raycast/code/compile.h"
#include "raycast/code/kernel_report.h"

namespace nancast {
namespace {

/// About how many ray-triangle tests a device does in a second or two.
double all_pairs_budget(DeviceKind kind) {
    return kind == DeviceKind::gpu ? 2e10 : kind == DeviceKind::cpu ? 1e8 : 5e6;
}

class Comparer {
public:
    Comparer(Device& device, const Job& job, const CompareOptions& options)
        : device_(device), job_(job), options_(options) {}

    /// Errors are left for `run` to meet again.
    void compile_all(const std::vector<Variant>& variants, Progress& progress) {
        parallel_for(variants.size(), [&](size_t i) {
            fail_if_abandoned(options_.abandon);
            try {
                prepare_watch(device_, with_variant(variants[i]), {.unwritten = false});
                if (job_.kernel) leaves_user_code_alone(job_, variants[i]);
            } catch (const Error& error) {
                if (error.kind() == ErrorKind::device_lost) throw;
            }
            progress.advance();
        });
    }

    Trial start() {
        baseline_ =
            render_checked(device_, job_, {options_.find_unwritten, options_.abandon}).frame;
        Job built_in = with_variant(parse_variant("reference"));
        built_in.kernel = nullptr;
        built_in.ao = 0;
        built_in.show = Show::shaded;
        reference_ = device_.render(built_in);
        return done_.emplace_back(
            measured({variant_name(job_.variant), job_.variant}, baseline_, baseline_, reference_));
    }

    Trial run(const NamedVariant& named, std::optional<Region> part = std::nullopt) {
        Trial trial;
        try {
            trial = outcome(named, part);
            trial.same_user_code = job_.kernel && leaves_user_code_alone(job_, named.variant);
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::device_lost) {
                throw Error(error.kind(), fmt::format("under {}: {}", named.name, error.what()));
            }
            trial.error = error;
        }
        fail_if_abandoned(options_.abandon);
        static_cast<NamedVariant&>(trial) = named;
        return done_.emplace_back(std::move(trial));
    }

    Flip flip(const Switch& row, const Variant& variant) {
        const bool brings_all_pairs =
            variant.accel != job_.variant.accel && variant.accel == Accel::all_pairs;
        Flip flip{run({row.setting_in(variant), variant},
                      brings_all_pairs ? affordable_part() : std::nullopt),
                  &row};
        flip.changes_nan = flip.nan_moved > 0;
        flip.changes_values = is_more_than_rounding(flip, flip.counts);
        return flip;
    }

private:
    Job with_variant(const Variant& variant) const {
        Job job = job_;
        job.variant = variant;
        return job;
    }

    /// Whether the two would run the very same program, so that one frame does for both.
    bool runs_alike(const Variant& a, const Variant& b) const {
        if (a == b) return true;
        if (!job_.kernel) {
            Variant rest = a;
            rest.scratch = b.scratch;
            return rest == b;
        }
        return compile_kernel(with_variant(a), Entry::plain, Stage::ptx)->ptx ==
                   compile_kernel(with_variant(b), Entry::plain, Stage::ptx)->ptx &&
               a.order == b.order && a.fmad == b.fmad;
    }

    Trial outcome(const NamedVariant& named, std::optional<Region> part) {
        for (const Trial& earlier : done_) {
            if (!earlier.error && runs_alike(earlier.variant, named.variant)) return earlier;
        }
        Job job = with_variant(named.variant);
        job.part = part;
        const Frame frame = render_checked(device_, job, {false, options_.abandon}).frame;
        if (!part) return measured(named, frame, baseline_, reference_);
        Trial trial = measured(named, frame, cropped(baseline_, *part), cropped(reference_, *part));
        trial.part = part;
        return trial;
    }

    Trial measured(const NamedVariant& named, const Frame& frame, const Frame& baseline,
                   const Frame& reference) const {
        return {named,
                measure_changes(baseline, frame, job_.rays == nullptr),
                measure_geometry(reference, frame),
                std::nullopt,
                frame.counts,
                frame.milliseconds,
                std::nullopt,
                false,
                thumbnail(frame, reference, options_.look)};
    }

    /// None if all-pairs can do the whole frame; else a window on the first NaN, or the centre.
    std::optional<Region> affordable_part() const {
        const Size size = job_.size;
        const auto tests_per_pixel = double(job_.model->mesh().faces.size() + 1) * (2 + job_.ao);
        const double pixels = std::max(1.0, all_pairs_budget(device_.kind()) / tests_per_pixel);
        if (pixels >= double(size.area())) return std::nullopt;
        const int height = std::min(size.height, int(std::sqrt(pixels)));
        const int width = std::min(size.width, int(pixels) / height);

        const std::vector<Pixel>& all = baseline_.pixels.pixels;
        const auto first = std::ranges::find_if(
            all, [](const Pixel& pixel) { return (pixel.flags & flag::trouble) != 0; });
        const auto index = static_cast<int>(first - all.begin());
        const PixelPosition centre = first == all.end()
                                         ? PixelPosition{size.width / 2, size.height / 2}
                                         : PixelPosition{index % size.width, index / size.width};
        return Region{std::clamp(centre.x - width / 2, 0, size.width - width),
                      std::clamp(centre.y - height / 2, 0, size.height - height), width, height};
    }

    Device& device_;
    const Job& job_;
    const CompareOptions& options_;
    Frame baseline_, reference_;
    std::vector<Trial> done_;
};

std::vector<std::string> switches_that(const std::vector<Flip>& flips, bool Flip::*effect) {
    std::vector<std::string> names;
    for (const Flip& flip : flips) {
        if (flip.*effect && (names.empty() || names.back() != flip.flipped->name)) {
            names.emplace_back(flip.flipped->name);
        }
    }
    return names;
}

void add_notes_on(const Trial& trial, std::vector<std::string>& notes) {
    if (trial.error)
        notes.push_back(fmt::format("{} did not run: {}", trial.name, trial.error->what()));
    if (const std::optional<Region>& part = trial.part) {
        notes.push_back(fmt::format("{} is slow, so it was tried on the {}x{} pixels from {},{}",
                                    trial.name, part->width, part->height, part->x, part->y));
    }
}

}  // namespace

std::vector<std::string> Comparison::responsible() const {
    return switches_that(flips, &Flip::changes_nan);
}

std::vector<std::string> Comparison::changes_values() const {
    return switches_that(flips, &Flip::changes_values);
}

std::vector<NamedVariant> usual_variants(const Device& device, const Job& job) {
    std::vector<NamedVariant> variants;
    for (const Preset& preset : presets()) {
        if (device.kind() != DeviceKind::cpu || host_variant(preset.variant) == preset.variant) {
            variants.push_back({std::string(preset.name), preset.variant});
        }
    }
    if (std::ranges::count(presets(), job.variant, &Preset::variant) == 0) {
        variants.insert(variants.begin(), {variant_name(job.variant), job.variant});
    }
    return variants;
}

Comparison compare_variants(Device& device, const Job& job,
                            const std::vector<NamedVariant>& variants,
                            const CompareOptions& options) {
    Comparison result;
    const bool compiles = device.kind() != DeviceKind::cpu;
    if (!compiles) {
        result.notes.emplace_back(
            "the cpu device compiles nothing and never contracts, so no compiler flag was flipped");
    }
    std::vector<std::pair<const Switch*, Variant>> flips;
    std::vector<Variant> all{job.variant};
    for (const NamedVariant& named : variants) all.push_back(named.variant);
    for (const Switch& row : switches()) {
        if (row.is_compiler_flag && !compiles) continue;
        for (const Variant& variant : row.flips_of(job.variant)) {
            flips.emplace_back(&row, all.emplace_back(variant));
        }
    }

    // A kernel that doesn't compile should say so once, and at once.
    device.prepare(job);
    Progress progress("Comparing", 2 * all.size() - 1);
    Comparer comparer(device, job, options);
    comparer.compile_all(all, progress);
    result.baseline = comparer.start();
    for (const NamedVariant& named : variants) {
        add_notes_on(result.variants.emplace_back(comparer.run(named)), result.notes);
        progress.advance();
    }
    for (const auto& [row, variant] : flips) {
        add_notes_on(result.flips.emplace_back(comparer.flip(*row, variant)), result.notes);
        progress.advance();
    }
    return result;
}

}  // namespace nancast
