#include "diagnose/compare.h"

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "cli/command.h"
#include "cli/kernel_output.h"
#include "image/png.h"
#include "raycast/request/options.h"

namespace nancast {
namespace {

/// Some twenty frames are rendered, and the emulator is slow at them.
constexpr Size emulated_comparison_size{320, 240};

nlohmann::ordered_json trial_json(const Trial& trial) {
    if (trial.error) return {{"name", trial.name}, {"error", trial.error->what()}};
    return {{"name", trial.name},
            {"nan", trial.counts.nan},
            {"inf", trial.counts.inf},
            {"differing", trial.differing},
            {"hidden", trial.counts.hidden},
            {"holes", trial.holes},
            {"wrong_triangles", trial.wrong_triangles},
            {"time_ms", trial.milliseconds},
            {"same_user_code", trial.same_user_code}};
}

nlohmann::ordered_json flip_json(const Flip& flip) {
    nlohmann::ordered_json row = trial_json(flip);
    if (flip.error) return row;
    row["nan_moved"] = flip.nan_moved;
    row["value_moved"] = flip.value_moved;
    if (const auto& part = flip.part) row["part"] = {part->x, part->y, part->width, part->height};
    return row;
}

void print_comparison_json(const Comparison& comparison, const Device& device, const Job& job,
                           const KernelReport& kernel) {
    nlohmann::ordered_json variants = nlohmann::ordered_json::array(), flips = variants;
    for (const Trial& trial : comparison.variants) variants.push_back(trial_json(trial));
    for (const Flip& flip : comparison.flips) flips.push_back(flip_json(flip));
    print_json({{"device", device_name(device.kind())},
                {"variant", comparison.baseline.name},
                {"size", {job.size.width, job.size.height}},
                {"variants", variants},
                {"responsible", comparison.responsible()},
                {"changes_values", comparison.changes_values()},
                {"flips", flips},
                {"kernel", kernel_json(kernel)},
                {"notes", job.notes}});
}

void print_comparison(const Comparison& comparison, const Device& device, const Job& job,
                      Request request) {
    fmt::print("{} ({}), {}x{}\n\n{}", device_name(device.kind()), device.description(),
               job.size.width, job.size.height, comparison_text(comparison));
    std::vector<const Trial*> trials{&comparison.baseline};
    for (const Trial& trial : comparison.variants) trials.push_back(&trial);
    for (const Trial& flip : comparison.flips) trials.push_back(&flip);
    for (const Trial* trial : trials) {
        if ((trial->counts.flags() & flag::trouble) == 0) continue;
        request.variant = trial->variant;
        fmt::print("\nTo see why: {}\n", command_line("explain", request));
        return;
    }
}

int run_compare(Invocation& call) {
    const std::optional<std::string> output = call.value("output");
    if (output && extension_of(*output) != ".png") fail("{}: the sheet must be a .png", *output);
    if (output) require_writable(*output);
    std::vector<NamedVariant> variants;
    for (const std::string& spec : call.values("variants")) {
        variants.push_back({spec, parse_variant(spec)});
    }

    Request& request = call.request;
    Job job = call.workspace.job_for(request);
    Device& device = call.workspace.device_for(request, job, true);
    if (device.kind() == DeviceKind::emulator && !request.size && !job.rays) {
        request.size = job.size = emulated_comparison_size;
    }
    if (variants.empty()) variants = usual_variants(device, job);
    const Comparison comparison = compare_variants(
        device, job, variants,
        {{job.show, request.highlight}, (request.fail_on.value_or(0) & flag::uninitialised) != 0});
    if (output) write_file(*output, encode_png(contact_sheet(comparison)));

    const KernelReport kernel = report_on_kernel(job);
    for (const auto& notes : {kernel.notes, comparison.notes}) {
        job.notes.insert(job.notes.end(), notes.begin(), notes.end());
    }
    print_warnings(kernel);
    print_notes(job.notes);
    if (call.json) {
        print_comparison_json(comparison, device, job, kernel);
    } else {
        print_comparison(comparison, device, job, request);
    }

    U32 found = comparison.baseline.counts.flags() & flag::uninitialised;
    for (const Trial& trial : comparison.variants) {
        if (trial.error) return trial.error->exit_status();
        found |= trial.counts.flags();
    }
    return fail_on_status(request, found);
}

const CommandRegistration compare_command(
    {"compare",
     "Render one frame under many variants, and name the switch responsible for a difference",
     "MESH",
     "OBJ, PLY, STL, glTF or GLB; the demo scene without one",
     SharedOptions::all,
     {{"variants", 0, "SPEC", "The rows of the table; the presets without it", true},
      {"output", 'o', "SHEET.png", "A labelled contact sheet"}},
     "nancast compare --example fused-root -o sheet.png\n"
     "nancast compare bunny.ply --kernel mine.cu --variants default debug default,fmad=off\n"
     "nancast compare bunny.ply --kernel mine.cu --variant fast-math --json",
     run_compare});

}  // namespace
}  // namespace nancast
