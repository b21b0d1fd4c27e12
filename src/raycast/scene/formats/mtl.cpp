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

Path named_path(std::string_view name, const Path& folder) {
    if (name.size() >= 2 && name.front() == '"' && name.back() == '"') {
        name = name.substr(1, name.size() - 2);
    }
    std::string portable(name);
    std::ranges::replace(portable, '\\', '/');
    return folder / portable;
}

/// Allows for what exporters write: another machine's folders, another case, or _ for a space.
std::optional<Path> find_named_file(const Path& named, const Path& folder) {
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
    if (const auto whole = find_named_file(named_path(names, folder), folder)) return {*whole};
    std::vector<Path> found;
    for (const std::string_view name : split(names, ' ')) {
        if (const auto path = find_named_file(named_path(name, folder), folder))
            found.push_back(*path);
    }
    return found;
}

/// Takes the options off the front of a map_Kd statement, and leaves the file's name.
void read_map_options(std::string_view& text, UvTransform& transform,
                      mesh_texture::Sampler& sampler) {
    const auto first_word = [&] { return text.substr(0, text.find(' ')); };
    const auto take_word = [&] {
        const std::string_view word = first_word();
        text = trim(text.substr(word.size()));
        return word;
    };
    while (text.starts_with('-') && text != first_word()) {
        const std::string_view option = take_word();
        std::vector<double> numbers;
        while (text != first_word() && text_as<double>(first_word()))
            numbers.push_back(text_as<double>(take_word()).value_or(0));
        const std::string_view word = numbers.empty() ? take_word() : "";
        if (option == "-clamp" && word == "on")
            sampler.wrap_u = sampler.wrap_v = mesh_texture::Wrap::clamp;
        numbers.resize(2, option == "-s" ? 1 : 0);
        if (option == "-o") transform.offset = {numbers[0], 1 - numbers[1], 0};
        if (option == "-s") {
            transform.along_u.x = numbers[0];
            transform.along_v.y = -numbers[1];
        }
    }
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
                material->color = green.empty() ? Vec3{red, red, red}
                                                : Vec3{red, scanner.to_number(green),
                                                       scanner.to_number(scanner.word())};
                material->place = place;
            }
        } else if (is_keyword(keyword, "map_kd") && material != nullptr) {
            material->texture_place = scanner.place();
            material->texture = read_obj_name(scanner);
        }
        scanner.rest_of_line();
    }
}

void load_mtl(std::string_view names, Place statement, MeshDraft& draft, ObjMaterials& materials) {
    const Path obj = draft.mesh.files[0];
    std::vector<Path> libraries = find_libraries(names, obj);
    if (libraries.empty()) {
        if (!note_file(named_path(names, obj.parent_path()), draft.mesh)) return;
        // If the mesh and its library were renamed together, the mesh still names the old library.
        const auto twin = find_named_file(Path(obj).replace_extension(".mtl"), obj.parent_path());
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

std::optional<TextureUse> load_texture(const ObjMaterial& material, MeshDraft& draft) {
    if (material.texture.empty() || !draft.options.textures) return std::nullopt;
    // In OBJ, v runs from the bottom of the image up.
    UvTransform transform{{0, 1, 0}, {1, 0, 0}, {0, -1, 0}};
    mesh_texture::Sampler sampler{};
    std::string_view name = material.texture;
    read_map_options(name, transform, sampler);

    const Place place = material.texture_place;
    const Path folder = draft.mesh.files[place.file].parent_path();
    const std::optional<Path> found = find_named_file(named_path(name, folder), folder);
    const Path file = found.value_or(named_path(name, folder)).lexically_normal();
    std::optional<TextureUse> use;
    draft.omit_on_error("this texture", [&] {
        if (found && !draft.options.allow_outside &&
            !lies_within(file, draft.mesh.files[0].parent_path())) {
            draft.refuse(place, "{} is outside the mesh's folder (--allow-outside reads it)",
                         quoted_excerpt(name));
        }
        note_file(file, draft.mesh);
        if (!found) draft.refuse(place, "the image {} is missing", quoted_excerpt(name));
        use = {draft.textures.add(
                   file, [&] { return read_file(file); }, sampler),
               transform};
    });
    return use;
}

}  // namespace nancast
