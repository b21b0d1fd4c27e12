#include "raycast/scene/formats/mtl.h"

#include <algorithm>
#include <optional>

#include "base/text.h"

namespace nancast {
namespace {

bool is_plain_file(const Path& path) {
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored);
}

Path library_path(std::string_view name, const Path& folder) {
    if (name.size() >= 2 && name.front() == '"' && name.back() == '"') {
        name = name.substr(1, name.size() - 2);
    }
    std::string portable(name);
    std::ranges::replace(portable, '\\', '/');
    return folder / portable;
}

/// Allows for what exporters write: another machine's folders, another case, or _ for a space.
std::optional<Path> find_library(const Path& named, const Path& folder) {
    if (is_plain_file(named)) return named;
    const auto key_of = [](const Path& path) {
        std::string key = to_lower(path.filename().string());
        std::ranges::replace(key, ' ', '_');
        return key;
    };
    std::error_code error;
    std::filesystem::directory_iterator entry(folder.empty() ? "." : folder, error);
    for (; !error && entry != std::filesystem::directory_iterator(); entry.increment(error)) {
        const std::string key = key_of(entry->path());
        if ((key == key_of(named) || key == key_of(named) + ".mtl") && is_plain_file(*entry)) {
            return folder / entry->path().filename();
        }
    }
    return std::nullopt;
}

/// False if the mesh has named the file before.
bool note_file(const Path& path, Mesh& mesh) {
    if (std::ranges::count(mesh.files, path) > 0) return false;
    mesh.files.push_back(path);
    return true;
}

std::vector<Path> find_libraries(std::string_view names, const Path& obj) {
    const Path folder = obj.parent_path();
    // The format allows several names on the line, but exporters write one name with spaces in it.
    if (const auto whole = find_library(library_path(names, folder), folder)) return {*whole};
    std::vector<Path> found;
    for (const std::string_view name : split(names, ' ')) {
        if (const auto path = find_library(library_path(name, folder), folder))
            found.push_back(*path);
    }
    return found;
}

}  // namespace

std::string read_obj_name(TextScanner& scanner) {
    // A name may hold #, as in 3ds Max's "Material #25".
    std::string name(scanner.rest_of_line());
    std::ranges::replace(name, '\t', ' ');
    return name;
}

void parse_mtl(std::string_view text, uint32_t file, MeshDraft& draft, ObjMaterials& materials) {
    TextScanner scanner(text, TextScanner::Syntax::wavefront, draft, file);
    ObjMaterial* material = nullptr;
    for (std::string_view keyword; !(keyword = scanner.next_word()).empty();) {
        if (is_keyword(keyword, "newmtl")) {
            material = &materials[read_obj_name(scanner)];
        } else if (is_keyword(keyword, "kd") && material != nullptr) {
            const Place place = scanner.place();
            const std::string_view first = scanner.word();
            if (first != "spectral" && first != "xyz") {
                const double red = scanner.to_number(first);
                const std::string_view green = scanner.word();
                *material = {green.empty() ? Vec3{red, red, red}
                                           : Vec3{red, scanner.to_number(green),
                                                  scanner.to_number(scanner.word())},
                             place};
            }
        }
        scanner.rest_of_line();
    }
}

void load_mtl(std::string_view names, Place statement, MeshDraft& draft, ObjMaterials& materials) {
    const Path obj = draft.mesh.files[0];
    std::vector<Path> libraries = find_libraries(names, obj);
    if (libraries.empty()) {
        if (!note_file(library_path(names, obj.parent_path()), draft.mesh)) return;
        // If the mesh and its library were renamed together, the mesh still names the old library.
        const auto twin = find_library(Path(obj).replace_extension(".mtl"), obj.parent_path());
        if (twin) libraries.push_back(*twin);
        draft.warn(statement, "the material file {} is missing; {}", quoted_excerpt(names),
                   twin ? "using " + twin->string() : "its faces are grey");
    }
    for (const Path& path : libraries) {
        if (!note_file(path, draft.mesh)) continue;
        try {
            const auto file = static_cast<uint32_t>(draft.mesh.files.size() - 1);
            parse_mtl(read_text(path), file, draft, materials);
        } catch (const Error& error) {
            draft.mesh.warnings.push_back(
                fmt::format("{}; the colours from there on are grey", error.what()));
        }
    }
}

}  // namespace nancast
