#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "raycast/scene/formats/gltf/json.h"

namespace nancast {

struct GltfBytes {
    std::string_view data;  ///< Shorter than `length` only in a truncated file, with `skip_bad`.
    uint64_t length = 0;
    Place place{};
    /// Whether byte n stands at `place` + n. Not so for base64 and compressed data.
    bool in_place = false;

    Place place_at(uint64_t offset) const {
        return {place.unit, place.number + (in_place ? offset : 0), place.file};
    }
};

/// The bytes behind buffer views. A buffer is read when it is first needed.
class GltfBuffers {
public:
    GltfBuffers(std::optional<GltfBytes> glb_chunk, MeshDraft& draft)
        : glb_chunk_(glb_chunk), draft_(draft) {}

    /// `reference` is the index of a buffer view. Undoes meshopt compression.
    GltfBytes view(const GltfValue& reference);

private:
    struct Stored {
        std::string owned;
        GltfBytes bytes;
    };

    GltfBytes buffer(const GltfValue& reference);
    GltfBytes slice(const GltfValue& view);

    std::optional<GltfBytes> glb_chunk_;
    MeshDraft& draft_;
    std::map<uint64_t, Stored> buffers_, expanded_views_;
};

}  // namespace nancast
