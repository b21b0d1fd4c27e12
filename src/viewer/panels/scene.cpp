#include "base/text.h"
#include "raycast/request/examples.h"
#include "raycast/request/options.h"
#include "viewer/panels/panels.h"
#include "viewer/scene/scene_session.h"

namespace nancast::viewer {
namespace {

void device_field(SceneSession& session) {
    field("Device", 4);
    const std::optional<DeviceKind> current = session.loader.wanted().device;
    const auto label = [](std::optional<DeviceKind> kind) {
        return std::string(kind ? device_name(*kind) : "auto");
    };
    if (!begin_combo("device", label(current))) return;
    for (const auto kind : std::initializer_list<std::optional<DeviceKind>>{
             std::nullopt, DeviceKind::gpu, DeviceKind::cpu, DeviceKind::emulator}) {
        if (combo_item(label(kind), kind == current)) session.use_device(kind);
    }
    ImGui::EndCombo();
}

/// Which of its functions are the user's, and how large the mesh is.
std::string scene_summary(const Setup& setup) {
    std::string summary = counted(setup.job.model->mesh().faces.size(), "triangle");
    if (setup.job.rays) summary += ", rays of " + setup.request.rays.filename().string();
    if (setup.compiled == nullptr) return summary;
    const KernelCode& kernel = *setup.compiled;
    return summary + (!kernel.user_intersect ? "; its own shade"
                      : kernel.user_shade    ? "; its own shade and intersect"
                                             : "; its own intersect");
}

void example_note(SceneSession& session, const Example& example) {
    paragraph(example.summary);
    constexpr std::string_view suffix = "-fixed";
    const std::string twin = example.is_fixed
                                 ? example.name.substr(0, example.name.size() - suffix.size())
                                 : example.name + std::string(suffix);
    if (button(example.is_fixed ? "Back to the fault" : "See it fixed", -FLT_MIN, "twin"))
        session.change(&Request::example, twin);
}

}  // namespace

void ask_for_mesh(SceneSession& session, UiState& ui) {
    const auto open = [&session](const Path& file, const auto&) { session.open_file(file); };
    ui.dialog.ask(
        {"Open a mesh", FileQuestion::Use::open, {".obj", ".ply", ".stl", ".gltf", ".glb"}, open});
}

void ask_for_kernel(SceneSession& session, UiState& ui) {
    const auto open = [&session](const Path& file, const auto&) {
        session.change(&Request::kernel, file);
    };
    ui.dialog.ask({"Open a kernel", FileQuestion::Use::open, {".cu", ".cuh"}, open});
}

void scene_panel(SceneSession& session, UiState& ui) {
    const Request wanted = session.loader.wanted();
    const Example* example = find_example(wanted.example);
    const Shot& shot = session.picture().shot;

    const FileClick mesh =
        file_field("Mesh", wanted.mesh, example != nullptr ? example->name : "demo scene",
                   "Open an OBJ, PLY, STL, glTF or GLB file, or drop one on the window");
    if (mesh == FileClick::open) ask_for_mesh(session, ui);
    if (mesh == FileClick::close) session.open_mesh({});

    const bool runs_example = example != nullptr && shot && shot.job.kernel;
    const FileClick kernel =
        file_field("Kernel", wanted.kernel,
                   runs_example ? Path(shot.job.kernel->name).filename().string() : "built-in",
                   "Open a .cu file that defines shade or intersect, or drop one on the window. "
                   "It is reloaded whenever you save it.");
    if (kernel == FileClick::open) ask_for_kernel(session, ui);
    if (kernel == FileClick::close) session.change(&Request::kernel, {});

    device_field(session);
    if (shot) paragraph(scene_summary(*shot.setup), ink::dim);
    if (example != nullptr) example_note(session, *example);
}

}  // namespace nancast::viewer
