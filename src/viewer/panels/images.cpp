#include "viewer/images/image_session.h"
#include "viewer/panels/panels.h"

namespace nancast::viewer {

void images_panel(ImageSession& session, UiState& ui) {
    for (size_t side = 0; side < side_count; ++side) {
        const Path& file = session.file(side);
        // The first can be replaced, but not closed.
        const FileClick click = file_field(
            side == 0 ? "A" : "B", side == 0 ? Path() : file,
            side == 0 ? file.filename().string() : "none",
            "Open an image. It is read again whenever it changes. One that is dropped on "
            "the window becomes B.");
        if (click == FileClick::close) session.open(side, {});
        if (click != FileClick::open) continue;
        ui.dialog.ask(
            {"Open an image",
             FileQuestion::Use::open,
             {".exr", ".hdr", ".npy", ".png"},
             [&session, side](const Path& chosen, const auto&) { session.open(side, chosen); }});
    }
    if (session.is_comparing() && session.picture(0).size() == session.picture(1).size())
        blend_buttons(session.controls);
}

}  // namespace nancast::viewer
