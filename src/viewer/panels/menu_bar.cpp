// The menu bar, and the exports that it offers.
#include <algorithm>
#include <utility>

#include "base/text.h"
#include "golden/suite.h"
#include "image/png.h"
#include "raycast/request/examples.h"
#include "raycast/request/options.h"
#include "raydebug/reproducer.h"
#include "viewer/gl/window.h"
#include "viewer/panels/panels.h"
#include "viewer/program/program_session.h"
#include "viewer/scene/scene_session.h"

namespace nancast::viewer {
namespace {

void examples_menu(SceneSession& session) {
    if (button("Examples ▾", 0, "Examples")) ImGui::OpenPopup("examples");
    const ImVec2 window = ImGui::GetIO().DisplaySize;
    const ImVec2 corner{ImGui::GetItemRectMin().x, ImGui::GetItemRectMax().y + em(0.25F)};
    const float width = std::min(em(46), window.x - corner.x);
    ImGui::SetNextWindowPos(corner);
    ImGui::SetNextWindowSizeConstraints({width, 0}, {width, window.y - corner.y});
    if (!ImGui::BeginPopup("examples")) return;
    const float indent = em(10.5F);
    for (const Example& example : examples()) {
        if (example.is_fixed) continue;
        const float room = ImGui::GetContentRegionAvail().x - indent;
        const float height = ImGui::CalcTextSize(example.summary.c_str(), nullptr, false, room).y;
        const float start = ImGui::GetCursorPosX();
        if (ImGui::Selectable(example.name.c_str(), session.loader.wanted().example == example.name,
                              0, {0, height})) {
            // The fault shows only under the example's own variant.
            session.controls.variant =
                parse_variant(example.variant.empty() ? "default" : example.variant);
            session.open_example(example.name);
        }
        name_widget(example.name);
        ImGui::SameLine(start + indent);
        paragraph(example.summary, ink::dim);
        ImGui::Spacing();
    }
    ImGui::Separator();
    if (ImGui::Selectable("Back to the demo scene")) session.open_example("");
    name_widget("demo scene");
    ImGui::EndPopup();
}

using Use = FileQuestion::Use;

/// For the names of files.
std::string subject_of(const Session& session) {
    if (const auto* program = session.as<ProgramSession>())
        return fmt::format("launch-{}", program->view()->choice.launch.value());
    if (!session.picture().shot) return "picture";
    const Request& request = session.picture().shot.setup->request;
    if (!request.example.empty()) return request.example;
    const Path& file = request.kernel.empty() ? request.mesh : request.kernel;
    return file.empty() ? "demo" : file.stem().string();
}

void require_extension(const Path& file, std::string_view extension) {
    if (extension_of(file) != extension) fail("The name must end in {}.", extension);
}

void require_output(const Path& file, std::string_view extension) {
    require_extension(file, extension);
    require_writable(file);
}

void ask_to_save_png(Session& session, UiState& ui) {
    const auto save = [&ui](const Path& file, const std::string&) {
        require_output(file, ".png");
        ui.png_to_save = file;
    };
    const std::string name = subject_of(session) + ".png";
    ui.dialog.ask({"Save the picture", Use::save, {".png"}, save, name});
}

/// Gives what writes the selected pixel's reproducer into a file.
std::function<std::string(const Path&)> reproducer_writer(Session& session) {
    if (const auto* program = session.as<ProgramSession>()) {
        return [run = program->run(session.selection->side), thread = program->selected_thread()](
                   const Path& file) { return run->save_reproducer(file, thread); };
    }
    SceneSession& scene = *session.as<SceneSession>();
    const Shot shot = scene.selected_shot() ? scene.selected_shot() : scene.picture().shot;
    return [&scene, shot, pixel = session.selection->pixel](const Path& file) {
        const auto [device, job] = diagnosis_of(scene.workspace, shot);
        const Reproducer made = make_reproducer(device, job, pixel, file.filename());
        write_file(file, made.source);
        return reproducer_notice(file, made.notes);
    };
}

void ask_to_export_reproducer(Session& session, UiState& ui) {
    if (!session.selection && !session.spots().empty()) session.select_next_spot(false);
    if (!session.selection) fail("Click the pixel to reproduce first.");
    const auto save = [&session, write = reproducer_writer(session)](const Path& file,
                                                                     const auto&) {
        require_output(file, ".cu");
        session.save(std::bind_front(write, file));
    };
    ui.dialog.ask({"Export the selected pixel as one file for nvcc",
                   Use::save,
                   {".cu"},
                   save,
                   subject_of(session) + "-repro.cu"});
}

void ask_to_save_capture(Session& session, UiState& ui) {
    const ProgramSession& program = *session.as<ProgramSession>();
    const auto save = [&session, run = program.run(),
                       launch = program.view()->choice.launch.value()](const Path& file,
                                                                       const auto&) {
        require_output(file, ".nancap");
        session.save([=] { return run->save_capture(file, launch); });
    };
    ui.dialog.ask({"Save this launch, with its code and data",
                   Use::save,
                   {".nancap"},
                   save,
                   subject_of(session) + ".nancap"});
}

Request request_on_show(const Session& session) {
    return session.as<SceneSession>()->request_for(session.picture(session.front_side()).shot);
}

void ask_to_add_test(Session& session, UiState& ui) {
    const Request request = request_on_show(session);
    const auto add = [&session, request](const Path& suite, const std::string& name) {
        // The suite is added to and not replaced, so it may well be an input.
        require_extension(suite, ".toml");
        add_test(suite, name, request);
        session.tell(fmt::format("Added. `nancast test {} --update` makes its golden",
                                 shell_quote(suite.string())));
    };
    const char* title = "Add this view to a golden suite";
    const std::string name = subject_of(session);
    ui.dialog.ask({title, Use::append, {".toml"}, add, "suite.toml", "Test name", name});
}

void copy_render_command(Session& session, UiState&) {
    const Request request = request_on_show(session);
    const std::string command = fmt::format("{} -o {}", command_line("render", request),
                                            shell_quote(subject_of(session) + ".png"));
    ImGui::SetClipboardText(command.c_str());
    const Controls& controls = session.controls;
    session.tell(controls.exposure == 0 && controls.low == 0 && controls.high == 1 &&
                         controls.channel == Channel::all
                     ? "Copied the render command"
                     : "Copied the render command, which has no channel, range or exposure");
}

struct Export {
    const char* label;
    char letter;  ///< Its key, with Ctrl.
    void (*run)(Session&, UiState&);
    const char* help;
};

std::vector<Export> exports_of(const Session& session) {
    constexpr Export png{"Save PNG", 's', ask_to_save_png,
                         "The whole picture as it is shown, with no markers (Ctrl+S)"};
    constexpr Export reproducer{
        "Export reproducer", 'e', ask_to_export_reproducer,
        "One .cu file that needs only nvcc, and shows the selected pixel's fault (Ctrl+E)"};
    constexpr Export command{"Copy command", 'c', copy_render_command,
                             "The `nancast render` command for this very picture (Ctrl+C)"};
    constexpr Export test{"Add to suite", 't', ask_to_add_test,
                          "Make this view a golden-image test (Ctrl+T)"};
    constexpr Export capture{"Save capture", 't', ask_to_save_capture,
                             "This launch, as a file that opens on any machine (Ctrl+T)"};
    if (session.as<SceneSession>() != nullptr) return {png, reproducer, command, test};
    const auto* program = session.as<ProgramSession>();
    if (program == nullptr || program->is_capture()) return {png};
    if (program->form() == program::Program::Form::command) return {png, capture};
    return {png, reproducer, capture};
}

/// Buttons if they fit into `room`, else a menu.
void export_buttons(Session& session, UiState& ui, float room) {
    const ImGuiStyle& style = ImGui::GetStyle();
    const std::vector<Export> exports = exports_of(session);
    for (const Export& each : exports)
        room -= ImGui::CalcTextSize(each.label).x + 2 * style.FramePadding.x + style.ItemSpacing.x;
    const bool is_menu = room < 0;
    if (is_menu) {
        if (button("Export ▾", 0, "Export")) ImGui::OpenPopup("exports");
        ImGui::SetNextWindowPos({ImGui::GetItemRectMin().x, ImGui::GetItemRectMax().y + em(0.25F)});
        if (!ImGui::BeginPopup("exports")) return;
    }
    for (const Export& each : exports) {
        if (!is_menu && &each != exports.data()) ImGui::SameLine();
        if (is_menu ? ImGui::Selectable(each.label) : button(each.label))
            run_export(session, ui, key::control(each.letter));
        name_widget(each.label);
        tooltip(each.help);
    }
    if (is_menu) ImGui::EndPopup();
}

}  // namespace

void run_export(Session& session, UiState& ui, char32_t pressed) {
    try {
        for (const Export& each : exports_of(session)) {
            if (pressed != key::control(each.letter)) continue;
            if (!session.picture()) fail("There is no picture yet.");
            each.run(session, ui);
        }
    } catch (const Error& error) {
        session.tell(error.what(), true);
    }
}

void save_waiting_png(Session& session, UiState& ui, Presenter& presenter) {
    if (!ui.png_to_save || !session.picture()) return;
    const Presentation shown = panes_of(session, ui)[0].shown;
    const auto* scene = session.as<SceneSession>();
    if (!shown.finished()) {
        if (!scene->has_stopped()) return;
        ui.png_to_save.reset();
        return session.tell("The picture can't be finished, so it wasn't saved.", true);
    }
    if (scene != nullptr && session.controls.needs_marks() && scene->analyser.busy()) return;
    const Path file = *std::exchange(ui.png_to_save, std::nullopt);
    session.save([file, image = presenter.capture(shown)] {
        write_file(file, encode_png(image));
        return "Saved " + file.string();
    });
}

void menu_bar(Session& session, UiState& ui) {
    ImGui::AlignTextToFramePadding();
    text("nan", ink::nan, Face::bold);
    ImGui::SameLine(0, 0);
    text("cast", ink::text, Face::bold);
    ImGui::SameLine(0, em(1.2F));
    if (auto* scene = session.as<SceneSession>()) {
        examples_menu(*scene);
        ImGui::SameLine();
        if (button("Frame mesh")) press_key(session, ui, 'f');
        tooltip("Bring the whole mesh into view (F)");
        ImGui::SameLine(0, em(1.6F));
    }
    const float help_width = em(5.5F);
    export_buttons(session, ui, ImGui::GetContentRegionAvail().x - help_width);
    ImGui::SameLine();
    const float rest = ImGui::GetContentRegionAvail().x - help_width;
    if (rest > 0) ImGui::SetCursorPosX(ImGui::GetCursorPosX() + rest);
    if (button("Help (F1)", help_width, "Help")) ui.help = true;
}

}  // namespace nancast::viewer
