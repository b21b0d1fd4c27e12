// What a button and a key both do.
#pragma once

#include "viewer/panels/panels.h"

namespace nancast::viewer {

void ask_for_mesh(Session& session, UiState& ui);
void ask_for_kernel(Session& session, UiState& ui);

// Each of these needs a picture, and says so if there is none.
void ask_to_save_png(Session& session, UiState& ui);
void ask_to_export_reproducer(Session& session, UiState& ui);
void ask_to_add_test(Session& session, UiState& ui);
void copy_render_command(Session& session);

/// Saves `ui.png_to_save`, if the picture has been finished since.
void save_waiting_png(Session& session, UiState& ui, Presenter& presenter);

/// Starts a comparison with the variant most likely to differ, or ends one.
void toggle_comparison(Controls& controls);

}  // namespace nancast::viewer
