#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "raycast/scene/formats/scanner.h"

namespace nancast {

struct ObjMaterial {
    Vec3 color = plain_color;
    Place place{};          ///< Of its Kd.
    std::string texture{};  ///< What follows its map_Kd: options, and a file's name.
    Place texture_place{};
};

using ObjMaterials = std::map<std::string, ObjMaterial, std::less<>>;

/// The rest of the line, as one name.
std::string read_obj_name(TextScanner& scanner);

/// Adds the materials in the text of `draft.mesh.files[file]`.
void parse_mtl(std::string_view text, uint32_t file, MeshDraft& draft, ObjMaterials& materials);

/// Adds those of the files that an `mtllib` statement names. A library that is missing or
/// broken costs only colours, so it is a warning.
void load_mtl(std::string_view names, Place statement, MeshDraft& draft, ObjMaterials& materials);

/// Reads the material's texture. Gives nothing if it has none; or, with a note, if that fails.
std::optional<TextureUse> load_texture(const ObjMaterial& material, MeshDraft& draft);

}  // namespace nancast
