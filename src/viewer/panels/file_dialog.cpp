#include <imgui.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <cstdlib>
#include <tuple>

#include "base/error.h"
#include "viewer/panels/panels.h"

namespace nancast::viewer {

void FileDialog::ask(FileQuestion question) {
    question_ = std::move(question);
    std::error_code unknown;
    enter(folder_.empty() ? std::filesystem::current_path(unknown) : folder_);
}

void FileDialog::enter(const Path& folder) {
    std::error_code failure;
    folder_ = std::filesystem::weakly_canonical(folder, failure);
    if (failure) folder_ = folder;
    entries_.clear();
    if (folder_.has_relative_path()) entries_.push_back({false, ".."});
    for (std::filesystem::directory_iterator it(folder_, failure), end; !failure && it != end;
         it.increment(failure)) {
        const std::string name = it->path().filename();
        std::error_code unreadable;
        const bool is_file = !it->is_directory(unreadable);
        const bool wanted = std::ranges::count(question_.extensions, extension_of(name)) > 0;
        if (name.front() != '.' && (wanted || !is_file)) entries_.push_back({is_file, name});
    }
    std::ranges::sort(entries_, {},
                      [](const Entry& entry) { return std::tie(entry.is_file, entry.name); });
    error_ = failure ? failure.message() : "";
    to_replace_.clear();
    wants_focus_ = true;
}

/// True on a double click on a file.
bool FileDialog::draw_entries() {
    bool chosen = false;
    Path opened;
    ImGui::PushStyleColor(ImGuiCol_ChildBg, ink::well);
    ImGui::BeginChild("entries", {0, std::min(em(15), ImGui::GetIO().DisplaySize.y * 0.4F)}, true);
    ImGuiListClipper clipper;
    clipper.Begin(int(entries_.size()));
    while (clipper.Step()) {
        for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
            const Entry& entry = entries_[size_t(i)];
            ImGui::PushID(i);
            if (ImGui::Selectable(
                    "", entry.name == question_.name,
                    ImGuiSelectableFlags_AllowDoubleClick | ImGuiSelectableFlags_DontClosePopups)) {
                if (entry.is_file) question_.name = entry.name;
                if (!entry.is_file) opened = folder_ / entry.name;
                chosen = entry.is_file && ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
            }
            name_widget("entry " + entry.name);
            ImGui::PopID();
            ImGui::SameLine(em(0.5F));
            text(entry.is_file ? entry.name : entry.name + "/",
                 entry.is_file ? ink::text : ink::link);
        }
    }
    ImGui::EndChild();
    ImGui::PopStyleColor();
    if (!opened.empty()) enter(opened);
    return chosen;
}

void FileDialog::confirm() {
    const std::string& name = question_.name;
    const char* home = std::getenv("HOME");
    const Path file =
        name.starts_with("~/") && home != nullptr ? Path(home) / name.substr(2) : folder_ / name;
    std::error_code missing;
    if (std::filesystem::is_directory(file, missing)) {
        question_.name.clear();
        return enter(file);
    }
    wants_focus_ = true;
    const bool exists = std::filesystem::exists(file, missing);
    if (question_.use == FileQuestion::Use::open && !exists) {
        error_ = "There is no such file.";
    } else if (question_.use == FileQuestion::Use::save && exists && file != to_replace_) {
        to_replace_ = file;
        error_ = file.filename().string() + " exists. Save again to replace it.";
    } else {
        try {
            question_.answer(file.lexically_normal(), question_.detail);
            close();
        } catch (const Error& error) {
            error_ = error.what();
        }
    }
}

void FileDialog::draw() {
    if (!begin_modal("file", is_open(), 34)) return;
    heading(question_.title);
    text(tail_that_fits(folder_, ImGui::GetContentRegionAvail().x), ink::dim);
    bool confirmed = draw_entries();

    constexpr auto flags = ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll;
    field("File");
    if (wants_focus_) ImGui::SetKeyboardFocusHere();
    confirmed |=
        ImGui::InputTextWithHint("##file", "a name, or a whole path", &question_.name, flags);
    if (ImGui::IsItemActive()) wants_focus_ = false;
    name_widget("file name");
    if (!question_.detail_label.empty()) {
        field(question_.detail_label);
        confirmed |= ImGui::InputText("##detail", &question_.detail, flags);
        name_widget("detail");
    }
    if (!error_.empty()) {
        paragraph(error_, ink::error);
        name_widget("dialog error");
    }
    constexpr const char* verbs[] = {"Open", "Save", "Add"};
    confirmed |= choice_button(verbs[int(question_.use)], true, em(6));
    ImGui::SameLine();
    if (button("Cancel", em(6))) {
        close();
    } else if (confirmed) {
        confirm();
    }
    ImGui::EndPopup();
}

FileClick file_field(const std::string& label, const Path& file, const std::string& otherwise,
                     const std::string& help) {
    field(label, 4);
    const ImGuiStyle& style = ImGui::GetStyle();
    const float cross = file.empty() ? 0 : ImGui::GetFrameHeight() + style.ItemInnerSpacing.x;
    const float width = std::max(em(1), ImGui::GetContentRegionAvail().x - cross);
    const ImVec2 at = ImGui::GetCursorScreenPos();
    FileClick click = button("", width, label) ? FileClick::open : FileClick::none;
    tooltip(help);
    const std::string name = tail_that_fits(file.empty() ? otherwise : file.filename().string(),
                                            width - 2 * style.FramePadding.x);
    ImGui::GetWindowDrawList()->AddText(at + style.FramePadding, ink::text, name.c_str());
    if (file.empty()) return click;
    ImGui::SameLine(0, style.ItemInnerSpacing.x);
    if (button("×", ImGui::GetFrameHeight(), "close " + label)) click = FileClick::close;
    tooltip("Close this file");
    return click;
}

}  // namespace nancast::viewer
