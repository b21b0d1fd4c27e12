#include "raycast/scene/read.h"

#include "base/text.h"
#include "raycast/scene/formats/draft.h"

namespace nancast {
namespace {

using MeshReader = void (*)(std::string, MeshDraft&);

/// A signature outranks the extension.
MeshReader choose_reader(std::string_view bytes, const Path& name) {
    if (bytes.empty()) fail("{}: the file is empty", name.string());
    if (bytes.starts_with("version https://git-lfs")) {
        fail("{}: this is a Git LFS pointer, not the mesh; run `git lfs pull`", name.string());
    }
    if (bytes.starts_with("\x1f\x8b\x08") || bytes.starts_with("PK\x03\x04")) {
        fail("{}: this is a compressed archive; unpack it first", name.string());
    }
    const std::string extension = extension_of(name);
    if (extension == ".stl") return read_stl;  // Its header may start with anything.
    if (bytes.starts_with("ply\n") || bytes.starts_with("ply\r")) return read_ply;
    if (bytes.starts_with("glTF") || extension == ".gltf" || extension == ".glb") return read_gltf;
    if (extension == ".ply") return read_ply;
    if (extension == ".obj") return read_obj;
    fail("{}: unknown mesh format; the name must end in .obj, .ply, .stl, .gltf or .glb",
         name.string());
}

std::string what_there_is(const Mesh& mesh) {
    if (mesh.positions.empty()) return fmt::format("{}: the file has no faces", mesh.name);
    return fmt::format("{}: the file has {} and no faces", mesh.name,
                       counted(mesh.positions.size(), "point"));
}

}  // namespace

Mesh read_mesh(const Path& path, const ReadOptions& options) {
    return parse_mesh(read_file(path), path, options);
}

Mesh parse_mesh(std::string bytes, const Path& name, const ReadOptions& options) {
    const MeshReader reader = choose_reader(bytes, name);
    MeshDraft draft(name, options);
    reader(std::move(bytes), draft);
    Mesh mesh = draft.finish();
    if (mesh.faces.empty()) mesh.warnings.push_back(what_there_is(mesh));
    return mesh;
}

void require_faces(const Mesh& mesh) {
    if (mesh.faces.empty()) fail("{}, so there is nothing to draw", what_there_is(mesh));
}

}  // namespace nancast
