#include "raydebug/compare.h"

#include <algorithm>
#include <cmath>

#include "raycast/code/kernel_code.h"
#include "raycast/code/kernel_report.h"
#include "raydebug/frames.h"
#include "raydebug/measure.h"

namespace nancast {
namespace {

/// About how many ray-triangle tests a device does in a second or two.
double all_pairs_budget(DeviceKind kind) {
    return kind == DeviceKind::gpu ? 2e10 : kind == DeviceKind::cpu ? 1e8 : 5e6;
}

/// What holes and wrong triangles are measured against.
Job reference_job(Job job) {
    job.variant = parse_variant("reference");
    job.kernel = nullptr;
    job.values = nullptr;
    job.tolerance.reset();
    job.ao = 0;
    job.samples = 1;
    job.show = Show::shaded;
    return job;
}

class FrameRunner final : public VariantRunner {
public:
    FrameRunner(Device& device, const Job& job, const CompareOptions& options)
        : device_(device), job_(job), options_(options) {}

    bool can_flip(const Switch& row) const override {
        return device_.kind() != DeviceKind::cpu || !row.is_compiler_flag;
    }

    bool is_timed_on_host() const override { return device_.kind() != DeviceKind::gpu; }

    void prepare(const Variant& variant) override {
        if (differs_only_in_unused_scratch(job_.variant, variant)) return;
        // The cores are all busy, and a cubin brings the PTX with it, except under -G.
        if (!variant.debug) device_.prepare(with_variant(variant));
        prepare_watch(device_, with_variant(variant), {.unwritten = false});
    }

    Measurement measure_baseline() override {
        baseline_ =
            render_checked(device_, job_, {options_.find_unwritten, options_.abandon}).frame;
        reference_ = device_.render(reference_job(job_));
        return measured(baseline_, baseline_, reference_);
    }

    Measurement measure(const Variant& variant, bool may_crop) override {
        Job job = with_variant(variant);
        const bool brings_all_pairs =
            variant.accel == Accel::all_pairs && job_.variant.accel != Accel::all_pairs;
        job.part = may_crop && brings_all_pairs ? affordable_part() : std::nullopt;
        const Frame frame = render_checked(device_, job, {false, options_.abandon}).frame;
        if (!job.part) return measured(frame, baseline_, reference_);
        const Region part = *job.part;
        Measurement result = measured(frame, cropped(baseline_, part), cropped(reference_, part));
        result.part = {part.x, part.y, part.width, part.height};
        return result;
    }

    bool runs_alike(const Variant& a, const Variant& b) const override {
        if (a == b || differs_only_in_unused_scratch(a, b)) return true;
        if (!job_.kernel || differs_only_in_unused_scratch(job_.variant, a)) return false;
        return compile_kernel(with_variant(a), Entry::plain, Stage::ptx)->ptx ==
                   compile_kernel(with_variant(b), Entry::plain, Stage::ptx)->ptx &&
               a.order == b.order && a.fmad == b.fmad;
    }

    bool leaves_user_code_alone(const Variant& variant) const override {
        return job_.kernel && nancast::leaves_user_code_alone(job_, variant);
    }

private:
    Job with_variant(const Variant& variant) const {
        Job job = job_;
        job.variant = variant;
        job.tolerance.reset();
        return job;
    }

    /// Only the user's code has scratch arrays, and that alone is quick to compile.
    bool differs_only_in_unused_scratch(const Variant& a, const Variant& b) const {
        Variant rest = a;
        rest.scratch = b.scratch;
        return a != b && rest == b &&
               (!job_.kernel || nancast::leaves_user_code_alone(with_variant(a), b));
    }

    Measurement measured(const Frame& frame, const Frame& baseline, const Frame& reference) const {
        const GeometryErrors errors = measure_geometry(reference, frame);
        return {measure_changes(baseline, frame, job_.rays == nullptr),
                frame.counts,
                {errors.holes, errors.wrong_triangles},
                frame.milliseconds,
                std::nullopt,
                options_.look ? thumbnail(frame, reference, *options_.look) : Image<Rgb8>()};
    }

    /// None if all-pairs can do the whole frame; else a window on the first NaN, or the centre.
    std::optional<Region> affordable_part() const {
        const Size size = job_.size;
        const auto tests_per_pixel =
            double(job_.model->mesh().faces.size() + 1) * (2 + job_.ao) * job_.samples;
        const double pixels = std::max(1.0, all_pairs_budget(device_.kind()) / tests_per_pixel);
        if (pixels >= double(size.area())) return std::nullopt;
        const int height = std::min(size.height, int(std::sqrt(pixels)));
        const int width = std::min(size.width, int(pixels) / height);

        const std::vector<Pixel>& all = baseline_.pixels.pixels;
        const auto first = std::ranges::find_if(
            all, [](const Pixel& pixel) { return (pixel.flags & flag::trouble) != 0; });
        const auto index = static_cast<int>(first - all.begin());
        const Point centre = first == all.end() ? Point{size.width / 2, size.height / 2}
                                                : Point{index % size.width, index / size.width};
        return Region{std::clamp(centre.x - width / 2, 0, size.width - width),
                      std::clamp(centre.y - height / 2, 0, size.height - height), width, height};
    }

    Device& device_;
    const Job& job_;
    const CompareOptions& options_;
    Frame baseline_, reference_;
};

}  // namespace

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

Comparison compare_frames(Device& device, const Job& job, const std::vector<NamedVariant>& variants,
                          const CompareOptions& options) {
    // A kernel that doesn't compile should say so once, and at once.
    if (job.kernel) compile_kernel(job, Entry::user_only, Stage::ptx);
    FrameRunner runner(device, job, options);
    Comparison comparison;
    comparison.defects = {
        {"holes", "holes", "in holes", "hole", hole_color},
        {"wrong_triangles", "wrong", "wrong", "wrong triangle", wrong_triangle_color}};
    comparison.defects_note =
        "holes and wrong triangles are against the built-in test in reference";
    if (device.kind() == DeviceKind::cpu) {
        comparison.notes.emplace_back(
            "the cpu device compiles nothing and never contracts, so no compiler flag was flipped");
    }
    compare_variants(comparison, runner, job.variant, variants, options.abandon, options.on_row);
    return comparison;
}

}  // namespace nancast
