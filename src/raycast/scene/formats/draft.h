#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "raycast/scene/formats/textures.h"
#include "raycast/scene/read.h"

namespace nancast {

/// The limits on a mesh, after triangulation and instancing.
constexpr uint64_t max_triangles = 250'000'000;
constexpr uint64_t max_vertices = 3 * max_triangles;
constexpr uint64_t max_polygon_corners = 1'000'000;

/// Of glTF: how deep nodes nest, and how many nodes and placed primitives a scene has in all.
constexpr int max_node_depth = 1024;
constexpr uint64_t max_instances = 16'000'000;

/// Elements of a glTF accessor that has no data behind it, and so stands for zeros.
constexpr uint64_t max_implied_elements = 4'000'000;

constexpr Corners no_corners{{no_index, no_index, no_index}};

inline Corners shifted(Corners corners, size_t offset) {
    for (U32& index : corners.index) index += static_cast<U32>(offset);
    return corners;
}

/// Marks an attribute as having indices of its own even if no face uses it, since an empty list of
/// corners means that it shares the faces' indices.
template <class T>
void unshare_corners(Attribute<T>& attribute) {
    if (attribute.corners.empty()) attribute.corners.push_back(no_corners);
}

/// For a face or a vertex with no colour, among others that have one.
constexpr Vec3 plain_color{0.8F, 0.8F, 0.8F};

/// Gives the plain colour to the faces before `end` that have none yet.
void pad_face_colors(Mesh& mesh, size_t end);

/// Colours the faces from `first` up to `end`. Calls come in the order of the faces.
void color_faces(Mesh& mesh, size_t first, size_t end, Vec3 color, Place place);

/// The value of full brightness among colours whose file doesn't say: 255 if they are all whole
/// numbers and some exceed 1, else 1.
float guess_full_scale(const std::vector<Vec3>& colors);

float decode_srgb(float value);

/// From sRGB, as scanners and modellers write vertex colours. NaN and Inf stay.
void linearize_colors(std::vector<Vec3>& colors, float full_scale);

/// One corner of a polygon. A reader has checked the indices.
struct PolygonCorner {
    U32 position;
    U32 normal = no_index;
    U32 uv = no_index;
};

/// A kind of value that the picture can do without.
enum class Detail : uint8_t { normal, uv, color, face_color };

/// The file ended early. A reader throws it between whole records, so that the draft is sound.
class Truncation : public Error {
    using Error::Error;
};

/// A mesh while it is being read: what the readers of all formats have in common.
class MeshDraft {
public:
    MeshDraft(const Path& path, const ReadOptions& read_options);

    Mesh mesh;
    const ReadOptions options;

    /// Takes the place of `mesh.positions` where the file holds more than floats do.
    std::vector<Vec3d> precise_positions;

    TextureLoader textures{mesh.textures};

    /// Gives the faces from `first` up to `end` a texture at their own uvs, once polygons are cut.
    void texture_faces(size_t first, size_t end, const TextureUse& use) {
        textured_.push_back({first, end, use});
    }

    /// Adds n - 2 triangles. A concave polygon is cut properly in `finish`. Fewer than three
    /// corners have no surface, and are left out with a note.
    void add_polygon(std::span<const PolygonCorner> corners, Place place);

    /// Fails if the mesh would have more than the limits allow.
    void check_limits(uint64_t triangles, uint64_t vertices, Place place) const;

    // These put the file and the place before their text: "mesh.obj: line 7: ".
    template <class... Args>
    [[noreturn]] void refuse(Place place, fmt::format_string<Args...> cause, Args&&... args) const {
        fail("{}", message(place, fmt::format(cause, std::forward<Args>(args)...)));
    }
    template <class... Args>
    void warn(Place place, fmt::format_string<Args...> text, Args&&... args) {
        mesh.warnings.push_back(message(place, fmt::format(text, std::forward<Args>(args)...)));
    }
    template <class... Args>
    Truncation truncation(Place place, fmt::format_string<Args...> cause, Args&&... args) const {
        return {ErrorKind::input, message(place, fmt::format(cause, std::forward<Args>(args)...))};
    }

    /// A fault that `skip_bad` turns into a warning; the caller then leaves the face out.
    template <class... Args>
    void reject_face(Place place, fmt::format_string<Args...> cause, Args&&... args) {
        reject(place, fmt::format(cause, std::forward<Args>(args)...));
    }

    /// Notes a fault in something that the picture can do without, which the caller leaves out.
    /// `what` is a literal such as "the uvs of this face". Its faults share one note.
    template <class... Args>
    void omit(std::string_view what, Place place, fmt::format_string<Args...> cause,
              Args&&... args) {
        Faults& faults = omissions_of(what);
        if (faults.count++ > 0) return;
        faults.first = message(place, fmt::format(cause, std::forward<Args>(args)...));
    }
    /// Runs `read`, and notes its error as `omit` does. It must leave the draft sound if it fails.
    template <class Read>
    void omit_on_error(std::string_view what, const Read& read) {
        try {
            read();
        } catch (const Error& error) {
            Faults& faults = omissions_of(what);
            if (faults.count++ == 0) faults.first = error.what();
        }
    }
    /// Notes a value that can't be read. The caller stores a stand-in, so that later values keep
    /// their indices, and no face gets that stand-in. The indices of one kind must not decrease.
    void omit_value(Detail detail, size_t index, Place place, std::string_view cause);

    /// Keeps what was read before a truncation, if `skip_bad` allows it.
    void accept(const Truncation& truncation);

    Mesh finish();

private:
    struct Faults {
        size_t count = 0;
        std::string first;
    };
    struct Polygon {
        U32 first_face, triangles;
    };

    struct TexturedFaces {
        size_t first, end;
        TextureUse use;
    };

    std::string message(Place place, std::string_view text) const;
    void reject(Place place, const std::string& cause);
    Faults& omissions_of(std::string_view what);
    void drop_unread_values();
    void report_faults();
    void cut_concave_polygons();
    void apply_textures();

    std::vector<Polygon> polygons_;
    std::vector<TexturedFaces> textured_;
    Faults rejected_faces_;
    std::vector<std::pair<std::string_view, Faults>> omissions_;
    std::array<std::vector<U32>, 4> unread_values_;  // By `Detail`.
};

/// Binary STL has no signature, but its count of facets fits its size.
bool has_binary_stl_size(std::string_view bytes);

/// The readers. Each fills the draft, or throws.
void read_obj(std::string bytes, MeshDraft& draft);
void read_ply(std::string bytes, MeshDraft& draft);
void read_stl(std::string bytes, MeshDraft& draft);
void read_gltf(std::string bytes, MeshDraft& draft);

}  // namespace nancast
