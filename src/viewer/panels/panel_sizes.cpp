#include "viewer/panels/panel_sizes.h"

#include <nlohmann/json.hpp>

#include "base/file.h"

namespace nancast::viewer {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PanelSize, ems, is_folded)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PanelSizes, controls, findings, source)

namespace {

Path settings_folder() {
    return folder_from_environment({{"XDG_CONFIG_HOME", "/nancast"}, {"HOME", "/.config/nancast"}});
}

constexpr const char* sizes_file = "panels.json";

}  // namespace

PanelSizes PanelSizes::remembered() {
    try {
        return nlohmann::json::parse(read_file(settings_folder() / sizes_file));
    } catch (const std::exception&) {
        return {};
    }
}

void PanelSizes::store() const {
    const Path folder = settings_folder();
    if (folder.empty()) return;
    make_folder(folder);
    write_file(folder / sizes_file, nlohmann::json(*this).dump(2) + "\n");
}

void PanelSizes::fold_or_unfold() {
    controls.is_folded = findings.is_folded = source.is_folded =
        !(controls.is_folded && findings.is_folded && source.is_folded);
}

}  // namespace nancast::viewer
