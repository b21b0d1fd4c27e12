#include "viewer/gl/interface.h"

#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <imgui_internal.h>

#include <algorithm>
#include <cmath>

#include "base/error.h"
#include "viewer/panels/theme.h"

namespace nancast::viewer {

Interface::Interface(Window& window, std::optional<float> scale)
    : window_(window), fixed_scale_(scale) {
    IMGUI_CHECKVERSION();
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui::GetIO().LogFilename = nullptr;
    ImGui_ImplGlfw_InitForOpenGL(window.handle(), true);
    if (!ImGui_ImplOpenGL3_Init("#version 330 core")) fail_device("Dear ImGui can't use OpenGL");
    ImGui_ImplOpenGL3_CreateDeviceObjects();
}

Interface::~Interface() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
}

void Interface::begin_frame() {
    // X11 measures a window in pixels and has a content scale; Wayland has denser pixels instead.
    const float density = std::max(1.0F, std::round(float(window_.framebuffer_size().width) /
                                                    float(std::max(window_.size().width, 1))));
    const float scale = fixed_scale_.value_or(window_.content_scale() / density);
    if (scale != scale_ || density != density_) {
        scale_ = scale;
        density_ = density;
#if IMGUI_VERSION_NUM >= 19200
        // These releases draw glyphs on demand, at the framebuffer's density.
        apply_theme(scale, 1);
#else
        apply_theme(scale, density);
        ImGui_ImplOpenGL3_DestroyFontsTexture();
        ImGui_ImplOpenGL3_CreateFontsTexture();
#endif
    }
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();
    ImGui::NewFrame();
}

bool Interface::has_waiting_events() {
#if IMGUI_VERSION_NUM >= 18700
    return !ImGui::GetCurrentContext()->InputEventsQueue.empty();
#else
    return false;
#endif
}

void Interface::end_frame() {
    ImGui::Render();
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

}  // namespace nancast::viewer
