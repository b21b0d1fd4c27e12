#include "programdebug/report.h"

#include <algorithm>

#include "base/demangle.h"
#include "base/error.h"
#include "base/text.h"

namespace nancast::program {
namespace {

uint8_t byte_of(float value) {
    return static_cast<uint8_t>(value > 0 ? std::lrint(std::min(value, 1.0F) * 255) : 0);
}

}  // namespace

std::string run_text(const DebuggedProgram& debugged) {
    const ProgramRun& run = debugged.run();
    std::string text =
        fmt::format("{}, {}: {}; the program {}\n", run.program.on_gpu ? "gpu" : "emulator",
                    variant_name(run.program.variant),
                    counted(run.journal.launches, "launch", "launches"), end_text(run));
    if (run.saved)
        text += fmt::format("The capture has {}, and nothing is known here of any other.\n",
                            saved_launches_text(run));
    for (const std::string& line : unchecked_lines(debugged.unchecked()))
        text += "Not checked: " + line + "\n";
    return text;
}

nlohmann::ordered_json run_json(const DebuggedProgram& debugged) {
    using Json = nlohmann::ordered_json;
    const ProgramRun& run = debugged.run();
    Json unchecked = Json::array();
    for (const auto& [kernel, launches, reason] : debugged.unchecked())
        unchecked.push_back({{"kernel", kernel}, {"launches", launches}, {"reason", reason}});
    constexpr std::string_view ends[] = {"exited", "killed", "timed-out", "interrupted"};
    Json json{{"exit_status", run.end.status()},
              {"end", ends[static_cast<size_t>(run.end.kind)]},
              {"launches", run.journal.launches},
              {"unchecked", unchecked}};
    if (run.saved) json["saved_launches"] = run.journal.captures;
    return json;
}

nlohmann::ordered_json picture_json(const MarkedPicture& marked) {
    using Json = nlohmann::ordered_json;
    const Picture& picture = marked.picture;
    const std::vector<Symptom>& symptoms = marked.symptoms.pixels;
    return {
        {"launch", picture.subject->capture->launch},
        {"kernel", plain_function_name(picture.subject->capture->kernel)},
        {"buffer", picture.is_grid() ? Json() : Json(picture.subject->name_of(*picture.memory))},
        {"format", picture.is_grid() ? Json() : Json(picture.format.name())},
        {"size", {picture.size.width, picture.size.height}},
        {"nan", std::ranges::count(symptoms, Symptom::nan)},
        {"inf", std::ranges::count(symptoms, Symptom::inf)}};
}

Image<Rgb8> display_image(const MarkedPicture& marked, bool highlight) {
    Image<Rgb8> image(marked.colors.size);
    for (size_t i = 0; i < image.pixels.size(); ++i) {
        const auto [r, g, b] = marked.colors.pixels[i];
        const Symptom symptom = highlight ? marked.symptoms.pixels[i] : Symptom::none;
        image.pixels[i] = symptom == Symptom::nan   ? nan_color
                          : symptom == Symptom::inf ? inf_color
                                                    : Rgb8{byte_of(r), byte_of(g), byte_of(b)};
    }
    return image;
}

Image<Rgb8> origin_image(const MarkedPicture& marked, const std::vector<Finding>& findings) {
    Image<Rgb8> image = display_image(marked, false);
    for (size_t i = 0; i < image.pixels.size(); ++i) {
        Rgb8& color = image.pixels[i];
        const auto grey = static_cast<uint8_t>((color.r + color.g + color.b) / 6);
        const size_t origin = marked.origins.pixels[i];
        color = origin == 0 ? Rgb8{grey, grey, grey} : findings[origin - 1].color;
    }
    return image;
}

}  // namespace nancast::program
