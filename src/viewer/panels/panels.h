// The window's parts. They read the session and set its controls.
#pragma once

#include <set>
#include "viewer/panels/panel_sizes.h"
#include "viewer/panels/widgets.h"
#include "viewer/session.h"

namespace nancast::viewer {

class ImageSession;
class ProgramSession;
class SceneSession;

struct FileQuestion {
    enum class Use { open, save, append };

    std::string title;
    Use use = Use::open;
    std::vector<std::string> extensions;  ///< Those listed, as ".ply".

    /// If it throws an Error, the dialog shows that and stays open.
    std::function<void(const Path& file, const std::string& detail)> answer;

    std::string name{};          ///< The name that the dialog starts with.
    std::string detail_label{};  ///< If not empty, the label of a second field.
    std::string detail{};
};

class FileDialog {
public:
    void ask(FileQuestion question);
    bool is_open() const { return question_.answer != nullptr; }
    void close() { question_ = {}; }
    void draw();

private:
    struct Entry {
        bool is_file;
        std::string name;
    };

    void enter(const Path& folder);
    bool draw_entries();
    void confirm();

    FileQuestion question_;
    Path folder_;
    std::vector<Entry> entries_;
    std::string error_;
    Path to_replace_;  ///< The user has been warned that this exists.
    bool wants_focus_ = false;
};

/// A part of the stage, and the picture in it. Two pictures beside each other have one each.
struct Pane {
    Pane(const Presentation& presentation, size_t first_side);

    Presentation shown;
    size_t side;  ///< That of `shown.a`.

    // The rest is in the window.
    ImVec2 corner, end;  ///< Of the whole picture.
    ImRect room;
    ImVec2 pixel;  ///< The size of one of the picture's pixels.
    float split;   ///< The x at which B starts.

    ImVec2 point(double x, double y) const { return corner + ImVec2(float(x), float(y)) * pixel; }
    size_t side_at(float x) const { return shown.blend == Blend::split && x >= split ? 1 : side; }
};

/// A mouse button that is held down on the picture.
struct Drag {
    enum class Effect { orbit, move_camera, move_picture };

    ImVec2 reached;
    Pane pane;
    Effect effect;
};

/// What only the panels need to remember.
struct UiState {
    FileDialog dialog;
    bool help = false;
    PanelSizes sizes = PanelSizes::remembered();
    bool magnifier = true;
    bool hovers_middle = false;  ///< For `--measure`, in place of the mouse.
    int params_shown = 2;
    std::set<std::string> tabs_to_raise;
    bool had_selection = false;
    bool wants_quit = false;
    bool wants_restart = false;

    Bounds stage{};  ///< The room for the picture.
    std::optional<Drag> drag;
    std::optional<PixelPosition> hovered;
    size_t hovered_side = 0;
    std::vector<std::string> readings;  ///< The lines of text under the magnifier.

    std::optional<CodeLine> marked_line;  ///< In the source; unset for the finding's own.
    std::string scrolled_to;              ///< The line that the source was last moved to.
    int frames_to_scroll = 0;
    std::optional<uint64_t> listed_launch;  ///< The one that the list was last moved to.
    std::optional<Path> png_to_save;        ///< Once the picture is finished.
};

/// Lays out and runs every panel. The picture's marks come later, when the picture is known.
void draw_panels(Session& session, UiState& ui);
void press_key(Session& session, UiState& ui, char32_t pressed);

/// Says so if they can't be stored.
void store_sizes(Session& session, const UiState& ui);

void menu_bar(Session& session, UiState& ui);
void scene_panel(SceneSession& session, UiState& ui);
void images_panel(ImageSession& session, UiState& ui);
void program_panel(ProgramSession& session);
void launches_panel(ProgramSession& session, UiState& ui);
void output_panel(const ProgramSession& session);
void variants_panel(Session& session);
std::vector<Preset> presets_for(const Session& session);
void blend_buttons(Controls& controls);
void display_panel(SceneSession& session, UiState& ui);
void values_panel(Session& session, UiState& ui);
void findings_panel(Session& session, UiState& ui);
void explanation_panel(Session& session, UiState& ui);
void source_panel(const Session& session, UiState& ui);
void status_bar(const Session& session);
void help_panel(UiState& ui);

/// Takes the mouse over the picture.
void stage_panel(Session& session, UiState& ui);

/// Needs no frame of Dear ImGui's, so the picture can be rendered while the panels are laid out.
void follow_drag(Session& session, UiState& ui, ImVec2 mouse);

/// None until there is a picture.
std::vector<Pane> panes_of(const Session& session, const UiState& ui);

/// Until the selected pixel is in the middle, and large enough to show its values.
void zoom_to_selection(Session& session, const UiState& ui);

void draw_marks(Session& session, UiState& ui);
void draw_pixel_values(ImDrawList& canvas, const Session& session, const Pane& pane);
void draw_magnifier(Session& session, UiState& ui, Presenter& presenter);

/// The selected pixel's triangle and rays, as the camera sees them now.
void draw_ray_path(ImDrawList& canvas, const Inspected& inspected, const Job& job,
                   const Pane& pane);

/// Whether the spot is too small to be seen without a marker.
bool needs_marker(const Spot& spot, const Pane& pane);

/// The innermost line of the user's, or else the innermost; null if there is none.
const CodeLine* line_of(const Link& link);

/// That of a NaN or an Inf, or else `otherwise`.
ImU32 ink_of_number(const Number& number, ImU32 otherwise = ink::text);

/// A file's name as a button that opens another, and a cross that closes it.
enum class FileClick { none, open, close };
FileClick file_field(const std::string& label, const Path& file, const std::string& otherwise,
                     const std::string& help);

/// "mine.cu:14", with no folders.
std::string short_place(const CodeLine& place);

/// The colour that stands for the gravest of `flags`.
ImU32 ink_of_flags(U32 flags);

// What a button and a key both do.

void ask_for_mesh(SceneSession& session, UiState& ui);
void ask_for_kernel(SceneSession& session, UiState& ui);

/// Runs the export that has this key, if any does. Each needs a picture, and says so without one.
void run_export(Session& session, UiState& ui, char32_t pressed);

/// Saves `ui.png_to_save`, if the picture has been finished since.
void save_waiting_png(Session& session, UiState& ui, Presenter& presenter);

}  // namespace nancast::viewer
