#include "raycast/scene/formats/gltf/shape.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "raycast/scene/formats/gltf/material.h"
#include "raycast/scene/formats/gltf/primitive.h"
#include "raycast/scene/formats/scalar.h"

namespace nancast {
namespace {

/// Modes below these are points and lines.
enum GltfMode : uint64_t { triangle_list = 4, triangle_strip = 5, triangle_fan = 6 };

uint64_t mode_of(const GltfValue& primitive) {
    const uint64_t mode = primitive["mode"].whole_or(triangle_list);
    if (mode > triangle_fan) primitive["mode"].refuse("is {}, which is no mode", mode);
    return mode;
}

uint64_t count_triangles(uint64_t mode, uint64_t indices) {
    if (mode < triangle_list || indices < 3) return 0;
    return mode == triangle_list ? indices / 3 : indices - 2;
}

/// Which of the primitive's indices make triangle `i`, in the order that the specification gives.
std::array<size_t, 3> triangle_of(uint64_t mode, size_t i) {
    if (mode == triangle_strip) return {i, i + 1 + i % 2, i + 2 - i % 2};
    if (mode == triangle_fan) return {i + 1, i + 2, 0};
    return {3 * i, 3 * i + 1, 3 * i + 2};
}

class GltfShapeReader {
public:
    GltfShapeReader(const GltfPose& pose, GltfBuffers& buffers, MeshDraft& draft)
        : pose_(pose), buffers_(buffers), draft_(draft) {}

    GltfShape shape;

    void add(const GltfValue& description) {
        const GltfValue attributes = description["attributes"];
        if (!attributes) attributes.refuse("is missing");
        if (!attributes["POSITION"]) return;
        const GltfPrimitive primitive(description, pose_, buffers_);
        Mesh& mesh = shape.mesh;
        const auto range_of = [&](std::string_view name, auto& values, PlaceTable& places) {
            return append_values(primitive, attributes[name], name, values, places);
        };
        const auto read_positions = [&] {
            return range_of("POSITION", shape.positions, mesh.position_places);
        };
        const uint64_t mode = primitive.is_compressed() ? triangle_list : mode_of(description);
        if (mode < triangle_list) return draft_.omit_on_error("this primitive", read_positions);
        const Range positions = read_positions();
        const auto other = [&](std::string_view name, auto& attribute,
                               std::string_view of_primitive, std::string_view of_face) {
            Other read{{}, &attribute.corners, of_face};
            draft_.omit_on_error(of_primitive, [&] {
                read.range = range_of(name, attribute.values, attribute.places);
            });
            return read;
        };
        const std::array others{
            other("NORMAL", mesh.normals, "the normals of this primitive",
                  "the normals of this face"),
            other("COLOR_0", mesh.colors, "the colours of this primitive",
                  "the colours of this face"),
            other("TEXCOORD_0", mesh.uvs, "the uvs of this primitive", "the uvs of this face")};

        const size_t first_face = mesh.faces.size();
        for (const Corners face : read_faces(primitive.indices(), mode, positions)) {
            const U32 highest = std::max({face.index[0], face.index[1], face.index[2]});
            for (const auto& [range, corners, of_face] : others) {
                if (!range.present) continue;
                if (highest >= range.size) {
                    draft_.omit(of_face, mesh.face_places.at(mesh.faces.size()),
                                "vertex {} is past the end of an attribute", highest);
                    continue;
                }
                corners->resize(mesh.faces.size(), no_corners);
                corners->push_back(shifted(face, range.first));
            }
            mesh.faces.push_back(shifted(face, positions.first));
        }
        if (!description["material"]) return;
        draft_.omit_on_error("the material of this primitive", [&] {
            const GltfValue material = description["material"].refers_to("materials");
            color_from(first_face, material);
            const GltfValue texture = base_color_texture(material);
            if (!texture || !draft_.options.textures) return;
            if (material["alphaMode"] && material["alphaMode"].text() != "OPAQUE")
                draft_.omit("the transparency of this primitive", material.place(),
                            "all faces are drawn opaque");
            draft_.omit_on_error("this texture", [&] {
                texture_from(first_face, positions, texture, primitive, attributes);
            });
        });
    }

private:
    /// Where an accessor's elements went.
    struct Range {
        bool present = false;
        size_t first = 0, size = 0;
        PlaceTable places{};
    };

    /// An attribute other than the positions, and what a note calls it.
    struct Other {
        Range range;
        std::vector<Corners>* corners;
        std::string_view of_face;
    };

    template <class T>
    Range append_values(const GltfPrimitive& primitive, const GltfValue& reference,
                        std::string_view name, std::vector<T>& values, PlaceTable& places) {
        if (!reference) return {};
        const std::pair key(name, reference.whole());
        if (primitive.is_plain() && shared_.contains(key)) return shared_[key];
        constexpr size_t width = std::is_same_v<T, Vec2> ? 2 : 3;
        const GltfArray array = primitive.attribute(name, width, name == "COLOR_0" ? 4 : width);
        draft_.check_limits(0, values.size() + array.size(), {});
        Range range{true, values.size(), array.size(), array.places};
        for (size_t i = 0; i < array.size(); ++i) {
            if constexpr (width == 2) {
                values.push_back({float(array.at(i)[0]), float(array.at(i)[1])});
            } else {
                values.emplace_back(array.vector(i));
            }
        }
        places.append(array.places);
        if (primitive.is_plain()) shared_[key] = range;
        return range;
    }

    /// Also appends their places.
    std::vector<Corners> read_faces(const std::optional<GltfArray>& indices, uint64_t mode,
                                    const Range& positions) {
        const size_t count = indices ? indices->size() : positions.size;
        const PlaceTable& places = indices ? indices->places : positions.places;
        if (mode == triangle_list && count % 3 != 0) {
            draft_.reject_face(places.at(count - count % 3),
                               "a list of triangles has {} corners, which is no multiple of 3",
                               with_commas(count));
        }
        const auto is_vertex = [&](double index) { return is_index(index, positions.size); };
        std::vector<Corners> faces;
        for (size_t i = 0; i < count_triangles(mode, count); ++i) {
            const std::array<size_t, 3> slots = triangle_of(mode, i);
            const Place place = places.at(slots[0]).with_item(i);
            const auto corner = [&](size_t slot) {
                return indices ? indices->values[slot] : double(slot);
            };
            const std::array face{corner(slots[0]), corner(slots[1]), corner(slots[2])};
            const auto bad = std::ranges::find_if_not(face, is_vertex);
            if (bad != face.end()) {
                draft_.reject_face(
                    place, "vertex index {} is out of range: the primitive has {}, counted from 0",
                    *bad, with_commas(positions.size));
                continue;
            }
            faces.push_back({{U32(face[0]), U32(face[1]), U32(face[2])}});
            shape.mesh.face_places.append(place);
        }
        return faces;
    }

    void color_from(size_t first_face, const GltfValue& material) {
        GltfValue factor =
            material.extension("KHR_materials_pbrSpecularGlossiness")["diffuseFactor"];
        if (!factor) factor = material["pbrMetallicRoughness"]["baseColorFactor"];
        const std::vector<double> rgba =
            factor.numbers_or(std::vector<double>(factor.size() == 3 ? 3 : 4, 1));
        color_faces(shape.mesh, first_face, shape.mesh.faces.size(), {rgba[0], rgba[1], rgba[2]},
                    factor.place());
    }

    void texture_from(size_t first_face, const Range& positions, const GltfValue& texture,
                      const GltfPrimitive& primitive, const GltfValue& attributes) {
        const std::string name = uv_attribute_of(texture);
        if (!attributes[name]) attributes.refuse("has no {} for its texture", name);
        const GltfArray array = primitive.attribute(name, 2, 2);
        if (array.size() < positions.size) attributes[name].refuse("is shorter than the positions");
        std::vector<Vec2> uvs;
        for (size_t i = 0; i < array.size(); ++i)
            uvs.push_back({float(array.at(i)[0]), float(array.at(i)[1])});
        const TextureUse use = load_gltf_texture(texture, buffers_, draft_);
        std::vector<mesh_texture::Face>& faces = shape.mesh.textures.faces;
        faces.resize(first_face, untextured_face);
        for (Corners corners : std::span(shape.mesh.faces).subspan(first_face)) {
            for (U32& index : corners.index) index -= static_cast<U32>(positions.first);
            faces.push_back(use.on_face(uvs, corners));
        }
    }

    const GltfPose& pose_;
    GltfBuffers& buffers_;
    MeshDraft& draft_;
    std::map<std::pair<std::string_view, uint64_t>, Range> shared_;
};

/// A mirroring transform reverses the winding, so two corners are swapped to restore it.
void append_placed_corners(std::vector<Corners>& list, const std::vector<Corners>& added,
                           size_t first_face, size_t first_value, bool mirrors) {
    if (added.empty()) return;
    list.resize(first_face, no_corners);
    for (Corners corners : added) {
        if (mirrors) std::swap(corners.index[1], corners.index[2]);
        list.push_back(corners.index[0] == no_index ? corners : shifted(corners, first_value));
    }
}

template <class T>
void append_placed_attribute(Attribute<T>& attribute, const Attribute<T>& added, size_t first_face,
                             bool mirrors) {
    append_placed_corners(attribute.corners, added.corners, first_face, attribute.values.size(),
                          mirrors);
    attribute.values.insert(attribute.values.end(), added.values.begin(), added.values.end());
    attribute.places.append(added.places);
}

}  // namespace

GltfCounts count_gltf_mesh(const GltfValue& mesh) {
    const auto count_of = [](const GltfValue& reference) {
        return reference.refers_to("accessors")["count"].whole();
    };
    GltfCounts counts;
    std::set<uint64_t> seen;
    const GltfValue primitives = mesh["primitives"];
    for (size_t i = 0; i < primitives.size(); ++i) {
        const GltfValue positions = primitives[i]["attributes"]["POSITION"];
        if (!positions) continue;
        const GltfValue indices = primitives[i]["indices"];
        const uint64_t mode = mode_of(primitives[i]);
        try {
            if (seen.insert(positions.whole()).second)
                counts.vertices += static_cast<double>(count_of(positions));
            counts.triangles +=
                static_cast<double>(count_triangles(mode, count_of(indices ? indices : positions)));
        } catch (const Error&) {
            // Points and lines are not drawn, so a fault in them is no reason to refuse the file.
            if (mode >= triangle_list) throw;
        }
        ++counts.instances;
    }
    return counts;
}

GltfShape read_gltf_shape(const GltfValue& mesh, const GltfPose& pose, GltfBuffers& buffers,
                          MeshDraft& draft) {
    GltfShapeReader reader(pose, buffers, draft);
    const GltfValue primitives = mesh["primitives"];
    for (size_t i = 0; i < primitives.size(); ++i) reader.add(primitives[i]);
    return std::move(reader.shape);
}

void place_gltf_shape(const GltfShape& shape, const Transform& transform, MeshDraft& draft) {
    Mesh& mesh = draft.mesh;
    const Mesh& added = shape.mesh;
    const size_t first_face = mesh.faces.size();
    const size_t first_position = draft.precise_positions.size();
    const size_t first_normal = mesh.normals.values.size();
    draft.check_limits(first_face + added.faces.size(),
                       std::max({first_position + shape.positions.size(),
                                 first_normal + added.normals.values.size(),
                                 mesh.colors.values.size() + added.colors.values.size(),
                                 mesh.uvs.values.size() + added.uvs.values.size()}),
                       {});

    const bool mirrors = transform.mirrors();
    append_placed_corners(mesh.faces, added.faces, first_face, first_position, mirrors);
    append_placed_attribute(mesh.normals, added.normals, first_face, mirrors);
    append_placed_attribute(mesh.colors, added.colors, first_face, mirrors);
    append_placed_attribute(mesh.uvs, added.uvs, first_face, mirrors);
    mesh.face_places.append(added.face_places);
    mesh.position_places.append(added.position_places);
    if (!added.face_colors.empty()) {
        pad_face_colors(mesh, first_face);
        mesh.face_colors.insert(mesh.face_colors.end(), added.face_colors.begin(),
                                added.face_colors.end());
        mesh.face_color_places.append(added.face_color_places);
    }

    if (!added.textures.faces.empty()) mesh.textures.faces.resize(first_face, untextured_face);
    for (mesh_texture::Face face : added.textures.faces) {
        if (mirrors) std::swap(face.uvs[1], face.uvs[2]);
        mesh.textures.faces.push_back(face);
    }

    // The identity is not applied, since multiplying by it would turn Inf into NaN, and -0 into 0.
    const bool moves = transform != Transform{};
    for (const Vec3d position : shape.positions) {
        draft.precise_positions.push_back(moves ? transform.point(position) : position);
    }
    if (transform.axes == Transform{}.axes) return;
    for (Vec3& normal : std::span(mesh.normals.values).subspan(first_normal)) {
        normal = Vec3(transform.normal(Vec3d(normal)));
    }
}

}  // namespace nancast
