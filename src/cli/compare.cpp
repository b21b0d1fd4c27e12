#include "raydebug/compare.h"

#include <csignal>
#include <nlohmann/json.hpp>

#include "base/inputs.h"
#include "base/text.h"
#include "cli/programs.h"
#include "image/png.h"
#include "programdebug/comparison.h"
#include "raycast/request/options.h"

namespace nancast {
namespace {

/// Some twenty frames are rendered, and the emulator is slow at them.
constexpr Size emulated_comparison_size{320, 240};

Json result_json(const Comparison& comparison, const VariantResult& result) {
    if (result.error) return {{"name", result.name}, {"error", result.error->what()}};
    Json row{{"name", result.name},
             {"nan", result.counts.nan},
             {"inf", result.counts.inf},
             {"differing", result.differing},
             {"hidden", result.counts.hidden}};
    for (size_t i = 0; i < result.defects.size(); ++i)
        row[comparison.defects[i].key] = result.defects[i];
    if (comparison.is_of_program) {
        row["ending"] = result.ending;
        row["output_differs"] = !result.output_example.empty();
    } else {
        row["time_ms"] = result.milliseconds;
    }
    row["same_user_code"] = result.same_user_code;
    return row;
}

Json flip_json(const Comparison& comparison, const Flip& flip) {
    Json row = result_json(comparison, flip);
    if (flip.error) return row;
    row["nan_moved"] = flip.nan_moved;
    row["value_moved"] = flip.value_moved;
    if (const auto& part = flip.part) row["part"] = {part->x, part->y, part->width, part->height};
    return row;
}

/// The keys that a frame and a program share.
Json comparison_json(const Comparison& comparison) {
    Json variants = Json::array(), flips = variants;
    for (const VariantResult& result : comparison.variants)
        variants.push_back(result_json(comparison, result));
    for (const Flip& flip : comparison.flips) flips.push_back(flip_json(comparison, flip));
    return {{"variants", variants},
            {"responsible", comparison.responsible()},
            {"changes_values", comparison.changes_values()},
            {"flips", flips}};
}

void print_comparison_json(const Comparison& comparison, const Device& device, const Job& job,
                           const KernelReport& kernel) {
    Json json{{"device", device_name(device.kind())},
              {"variant", comparison.baseline.name},
              {"size", {job.size.width, job.size.height}}};
    json.update(comparison_json(comparison));
    json.update(Json{{"kernel", kernel_json(kernel)}, {"notes", job.notes}});
    print_json(json);
}

/// The first with something to explain.
std::optional<Variant> troubled_variant(const Comparison& comparison) {
    std::vector<const VariantResult*> results{&comparison.baseline};
    for (const VariantResult& result : comparison.variants) results.push_back(&result);
    for (const VariantResult& flip : comparison.flips) results.push_back(&flip);
    for (const VariantResult* result : results) {
        if (result->counts.troubled() > 0 || result->has_failed) return result->variant;
    }
    return std::nullopt;
}

/// `title` goes before the first row, so that a run which fails sooner prints nothing.
RowListener row_printer(const Invocation& call, std::string title) {
    if (call.json) return {};
    return [title = std::move(title)](const Comparison& comparison, size_t row) {
        fmt::print("{}{}", row == 0 ? title + "\n" : "", comparison_row(comparison, row));
        std::fflush(stdout);
    };
}

void print_comparison_summary(const Comparison& comparison, Request request) {
    fmt::print("{}", comparison_summary(comparison));
    if (const std::optional<Variant> variant = troubled_variant(comparison)) {
        request.variant = *variant;
        fmt::print("\nTo see why: {}\n", command_line("explain", request));
    }
}

std::optional<std::string> requested_sheet(const Invocation& call) {
    std::optional<std::string> output = call.value("output");
    if (output && extension_of(*output) != ".png") fail("{}: the sheet must be a .png", *output);
    if (output) require_writable(*output);
    return output;
}

std::vector<NamedVariant> requested_variants(const Invocation& call) {
    std::vector<NamedVariant> variants;
    for (const std::string& spec : call.values("variants")) {
        variants.push_back({spec, parse_variant(spec)});
    }
    return variants;
}

/// `found` are the bits of `flag` that the baseline has beyond its counts.
int comparison_status(const Request& request, const Comparison& comparison, U32 found) {
    for (const VariantResult& result : comparison.variants) {
        if (result.error) return result.error->exit_status();
        found |= result.has_failed ? ~0U : flags_of(result.counts);
    }
    return fail_on_status(request, found);
}

int run_compare(Invocation& call) {
    const std::optional<std::string> output = requested_sheet(call);
    std::vector<NamedVariant> variants = requested_variants(call);

    Request& request = call.request;
    Job job = call.workspace.job_for(request);
    Device& device = call.workspace.device_for(request, job, true);
    if (device.kind() == DeviceKind::emulator && !request.size && !job.rays) {
        request.size = job.size = emulated_comparison_size;
    }
    if (variants.empty()) variants = usual_variants(device, job);
    const std::string title = fmt::format("{} ({}), {}x{}\n", device_name(device.kind()),
                                          device.description(), job.size.width, job.size.height);
    const Comparison comparison = compare_frames(
        device, job, variants,
        {.look = output ? std::optional(Look{job.show, request.highlight}) : std::nullopt,
         .find_unwritten = (request.fail_on.value_or(0) & flag::uninitialised) != 0,
         .on_row = row_printer(call, title)});
    if (output) write_output(*output, encode_png(contact_sheet(comparison)));

    const KernelReport kernel = report_on_kernel(job);
    for (const auto& notes : {kernel.notes, comparison.notes}) {
        job.notes.insert(job.notes.end(), notes.begin(), notes.end());
    }
    print_warnings(kernel);
    print_notes(job.notes);
    if (call.json) {
        print_comparison_json(comparison, device, job, kernel);
    } else {
        print_comparison_summary(comparison, request);
    }

    return comparison_status(request, comparison,
                             flags_of(comparison.baseline.counts) & flag::uninitialised);
}

int compare_program(Invocation& call) {
    const std::optional<std::string> output = requested_sheet(call);
    const program::Program program = requested_program(call);
    const std::vector<NamedVariant> variants =
        program::program_variants(program, requested_variants(call));
    const program::SheetRequest sheet{requested_picture(call), call.request.highlight};
    if (program.form == program::Program::Form::capture)
        fail("a capture holds one build of its program, so there is nothing to compare");
    print_build_warnings(program);

    const program::DebuggedProgram baseline(program, {ChildStreams::none}, std::nullopt);
    const std::optional<Comparison> comparison = program::compare_runs(
        baseline.run(), variants, output ? std::optional(sheet) : std::nullopt, {},
        row_printer(call, run_text(baseline)));
    if (!comparison) return 128 + SIGINT;
    if (output) write_output(*output, encode_png(contact_sheet(*comparison)));

    print_notes(comparison->notes);
    if (call.json) {
        Json json = program_json(baseline);
        json.update(comparison_json(*comparison));
        json["differs_from_itself"] = !comparison->unsteadiness.empty();
        json["notes"] = comparison->notes;
        print_json(json);
    } else {
        fmt::print("{}", comparison_summary(*comparison));
        if (const std::optional<Variant> variant = troubled_variant(*comparison))
            fmt::print("\nTo see why: {}\n", program_command_line("explain", call, *variant));
    }
    return comparison_status(call.request, *comparison,
                             flags_of(baseline.explanation()) & (flag::uninitialised | flag::race));
}

std::vector<CommandOption> options_for_compared_programs() {
    std::vector<CommandOption> options = options_for_programs();
    std::erase_if(options, [](const CommandOption& option) {
        return option.name == "launch" || option.name == "check-all" || option.name == "capture";
    });
    return options;
}

const CommandRegistration compare_command(
    {"compare",
     "Run a frame or a program under many variants, and name the switch responsible for a "
     "difference",
     subject_operand,
     SharedOptions::all,
     {{"variants", 0, "SPEC", "The rows of the table; the presets without it", true},
      {"output", 'o', "SHEET.png", "A labelled contact sheet"}},
     "nancast compare tracer.cu -- --samples 4\n"
     "nancast compare --example fused-root -o sheet.png\n"
     "nancast compare bunny.ply --kernel mine.cu --variants default debug default,fmad=off\n"
     "nancast compare bunny.ply --kernel mine.cu --variant fast-math --json",
     run_compare,
     options_for_compared_programs(),
     compare_program});

}  // namespace
}  // namespace nancast
