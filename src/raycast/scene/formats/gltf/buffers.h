// The binary data of a glTF file: its buffers, their views, and the accessors that read them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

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

/// The parts of a file. The binary chunk of a GLB file points into its bytes.
struct GltfContainer {
    std::string json;
    Place json_place{Place::Unit::line, 1};
    std::optional<GltfBytes> binary{};
};

GltfContainer open_glb(std::string_view bytes, const MeshDraft& draft);

/// The bytes behind buffer views. A buffer is read when it is first needed.
class GltfBuffers {
public:
    GltfBuffers(std::optional<GltfBytes> glb_chunk, MeshDraft& draft)
        : glb_chunk_(glb_chunk), draft_(draft) {}

    /// `reference` is the index of a buffer view. Undoes meshopt compression.
    GltfBytes view(const GltfValue& reference);

    /// The bytes of an element of `images`, which are an image file's.
    std::string image(const GltfValue& image);

private:
    struct Stored {
        std::string owned;
        std::optional<GltfBytes> bytes;
        std::optional<Error> error;

        /// Loads once. An error is thrown again each time, since it may have been only a note.
        template <class Load>
        GltfBytes get(const Load& load);
    };

    GltfBytes buffer(const GltfValue& reference);
    GltfBytes load_buffer(const GltfValue& reference, std::string& owned);
    GltfBytes slice(const GltfValue& view);

    std::optional<GltfBytes> glb_chunk_;
    MeshDraft& draft_;
    std::map<uint64_t, Stored> buffers_, expanded_views_;
};

/// An accessor's elements. Doubles hold every component type exactly.
struct GltfArray {
    size_t width = 1;  ///< Components in an element.
    std::vector<double> values;
    PlaceTable places;

    size_t size() const { return values.size() / width; }
    const double* at(size_t element) const { return &values[element * width]; }
    Vec3d vector(size_t element) const { return {at(element)[0], at(element)[1], at(element)[2]}; }
};

/// Fails unless the accessor's type has `least` to `most` components.
size_t accessor_width(const GltfValue& accessor, size_t least, size_t most);

/// Maps the integers of a normalised accessor to [0, 1] or [-1, 1].
void normalize_components(const GltfValue& accessor, GltfArray& array);

/// `reference` is the index of an accessor. The array is short if the file was truncated.
GltfArray read_accessor(const GltfValue& reference, size_t least_width, size_t most_width,
                        GltfBuffers& buffers);

}  // namespace nancast
