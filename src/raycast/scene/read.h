#pragma once

#include <string>

#include "base/file.h"
#include "raycast/scene/mesh.h"

namespace nancast {

struct ReadOptions {
    /// Leaves out a face with a bad index, or the cut-off end of a file, with a warning.
    bool skip_bad = false;
    /// Lets a file name buffers and textures outside its own folder.
    bool allow_outside = false;
    bool textures = true;
};

/// Reads OBJ, PLY, STL, glTF or GLB. Every index in the result is in range. A file with points
/// alone gives a mesh with no faces, and a warning: see `require_faces`.
Mesh read_mesh(const Path& path, const ReadOptions& options = {});

/// The same from memory. `name` gives the format, and the folder of the files that it names.
Mesh parse_mesh(std::string bytes, const Path& name, const ReadOptions& options = {});

/// Fails, saying what the file holds instead, if there is nothing to draw.
void require_faces(const Mesh& mesh);

}  // namespace nancast
