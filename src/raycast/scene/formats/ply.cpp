#include <algorithm>
#include <atomic>

#include "base/pages.h"
#include "base/parallel.h"
#include "base/text.h"
#include "raycast/scene/formats/ply_file.h"

namespace nancast {
namespace {

/// The properties that hold a vector's components; empty unless the element has them all.
using PlyColumns = std::vector<size_t>;

PlyColumns find_columns(const PlyElement& element,
                        std::initializer_list<std::initializer_list<std::string_view>> components) {
    PlyColumns columns;
    for (const auto& names : components) {
        const auto found = element.find(names, false);
        if (!found) return {};
        columns.push_back(*found);
    }
    return columns;
}

PlyColumns find_ply_uv(const PlyElement& element) {
    return find_columns(
        element, {{"s", "u", "texture_u", "texture_s"}, {"t", "v", "texture_v", "texture_t"}});
}

PlyColumns find_ply_color(const PlyElement& element) {
    return find_columns(element, {{"red", "r", "diffuse_red"},
                                  {"green", "g", "diffuse_green"},
                                  {"blue", "b", "diffuse_blue"}});
}

void linearize_ply_colors(std::vector<Vec3>& colors, const PlyElement& element) {
    if (colors.empty()) return;
    const ScalarType type = element.properties[find_ply_color(element)[0]].type;
    const float of_integers = type == ScalarType::u16 ? 65535 : 255;
    linearize_colors(colors, is_real(type) ? guess_full_scale(colors) : of_integers);
}

void read_ply_vertices(const PlyElement& element, PlyFile& file, MeshDraft& draft) {
    const PlyColumns position = find_columns(element, {{"x"}, {"y"}, {"z"}});
    const PlyColumns normal =
        find_columns(element, {{"nx", "normal_x"}, {"ny", "normal_y"}, {"nz", "normal_z"}});
    const PlyColumns color = find_ply_color(element), uv = find_ply_uv(element);
    if (position.empty()) draft.refuse(element.place, "the vertices have no x, y and z");

    // Binary floats need no doubles, but text may have more digits than its declared type.
    const std::optional<PlyTable> table = file.peek_table(element, 0);
    const auto is_f32 = [&](size_t i) { return element.properties[i].type == ScalarType::f32; };
    const bool precise = !table || !std::ranges::all_of(position, is_f32);

    Mesh& mesh = draft.mesh;
    const auto resize = [&](size_t count) {
        precise ? draft.precise_positions.resize(count) : mesh.positions.resize(count);
        if (!normal.empty()) mesh.normals.values.resize(count);
        if (!color.empty()) mesh.colors.values.resize(count);
        if (!uv.empty()) mesh.uvs.values.resize(count);
    };
    const auto store = [&](size_t i, const auto& value_of) {
        const auto vector = [&](const PlyColumns& c) {
            return Vec3d{value_of(c[0]), value_of(c[1]), value_of(c[2])};
        };
        if (precise) {
            draft.precise_positions[i] = vector(position);
        } else {
            mesh.positions[i] = Vec3(vector(position));
        }
        if (!normal.empty()) mesh.normals.values[i] = Vec3(vector(normal));
        if (!color.empty()) mesh.colors.values[i] = Vec3(vector(color));
        if (!uv.empty()) mesh.uvs.values[i] = {float(value_of(uv[0])), float(value_of(uv[1]))};
    };

    if (!table) {
        for (size_t i = 0; i < element.count; ++i) {
            const PlyRecord& record = file.read(element, i);
            resize(i + 1);
            store(i, [&](size_t column) { return record.scalar(column); });
            mesh.position_places.append(record.place);
        }
        return;
    }
    precise ? reserve_large(draft.precise_positions, element.count)
            : reserve_large(mesh.positions, element.count);
    resize(element.count);
    parallel_ranges(element.count, 1 << 15, [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
            store(i, [&](size_t column) {
                return table->load(i, table->offsets[column], element.properties[column].type);
            });
        }
    });
    mesh.position_places.append(table->place, {element.count, table->stride});
    file.pass(*table, element.count);
}

/// Reads a `face` or a `tristrips` element.
class PlyFaceReader {
public:
    PlyFaceReader(const PlyElement& element, const PlyElement& vertices, PlyFile& file,
                  MeshDraft& draft)
        : element_(element),
          vertex_count_(vertices.count),
          file_(file),
          draft_(draft),
          mesh_(draft.mesh),
          color_(find_ply_color(element)) {
        const auto list =
            element.find({"vertex_indices", "vertex_index", "vertex_ids", "indices"}, true);
        if (!list) draft.refuse(element.place, "the faces have no list named vertex_indices");
        indices_ = *list;
        if (find_ply_uv(vertices).empty()) uvs_ = element.find({"texcoord"}, true);
    }

    void read() {
        const bool strips = element_.name == "tristrips";
        if (!strips && read_plain_triangles()) return;
        for (uint64_t i = 0; i < element_.count; ++i) {
            const PlyRecord& record = file_.read(element_, i);
            const size_t first_face = mesh_.faces.size();
            strips ? add_strips(record) : add_face(record);
            if (color_.empty()) continue;
            const Vec3 color{record.scalar(color_[0]), record.scalar(color_[1]),
                             record.scalar(color_[2])};
            color_faces(mesh_, first_face, mesh_.faces.size(), color, record.place);
        }
    }

private:
    /// The fast path, on all cores, for a binary file of plain triangles. Returns false, with
    /// nothing read, if any face needs the general path.
    bool read_plain_triangles() {
        const std::optional<PlyTable> table = file_.peek_table(element_, 3);
        const PlyProperty& list = element_.properties[indices_];
        const auto is_list = [](const PlyProperty& p) { return p.length_type.has_value(); };
        const bool has_other_lists = std::ranges::count_if(element_.properties, is_list) > 1;
        if (!table || !list.length_type || has_other_lists) return false;
        if (!color_.empty() || !mesh_.faces.empty()) return false;
        const ScalarType length_type = *list.length_type;
        const size_t length_at = table->offsets[indices_];
        const size_t first_at = length_at + size_of(length_type);
        const size_t step = size_of(list.type);
        reserve_large(mesh_.faces, element_.count);
        mesh_.faces.resize(element_.count);
        const bool as_in_memory =
            table->order == std::endian::native && step == 4 && !is_real(list.type);
        std::atomic<bool> plain = true;
        parallel_ranges(element_.count, 1 << 15, [&](size_t begin, size_t end) {
            bool good = plain;
            for (size_t i = begin; i < end && good; ++i) {
                Corners& face = mesh_.faces[i];
                if (as_in_memory)
                    face = load_number<Corners>(table->data + i * table->stride + first_at);
                for (size_t k = 0; k < 3 && !as_in_memory; ++k) {
                    const double index = table->load(i, first_at + k * step, list.type);
                    face.index[k] =
                        is_index(index, vertex_count_) ? static_cast<U32>(index) : no_index;
                }
                good = table->load(i, length_at, length_type) == 3 &&
                       std::max({face.index[0], face.index[1], face.index[2]}) < vertex_count_;
            }
            if (!good) plain = false;
        });
        if (!plain) {
            mesh_.faces.clear();
            return false;
        }
        mesh_.face_places.append(table->place, {element_.count, table->stride});
        file_.pass(*table, element_.count);
        return true;
    }

    /// Sets `corners_`, or rejects the face.
    bool take_corners(std::span<const double> indices, Place place) {
        corners_.clear();
        for (const double index : indices) {
            if (!is_index(index, vertex_count_)) {
                draft_.reject_face(
                    place, "vertex index {} is out of range: the file has {}, counted from 0",
                    index, with_commas(vertex_count_));
                return false;
            }
            corners_.push_back({static_cast<U32>(index)});
        }
        return true;
    }

    void add_face(const PlyRecord& record) {
        if (!take_corners(record.list(indices_), record.place)) return;
        if (uvs_ && corners_.size() >= 3 && record.list(*uvs_).size() == 2 * corners_.size()) {
            const std::span<const double> uv = record.list(*uvs_);
            const Place place = record.place.with_item(mesh_.uvs.values.size());
            mesh_.uvs.places.append(place, static_cast<U32>(corners_.size()));
            for (size_t i = 0; i < corners_.size(); ++i) {
                corners_[i].uv = static_cast<U32>(mesh_.uvs.values.size());
                mesh_.uvs.values.push_back({float(uv[2 * i]), float(uv[2 * i + 1])});
            }
        }
        draft_.add_polygon(corners_, record.place);
    }

    /// -1 starts a new strip.
    void add_strips(const PlyRecord& record) {
        const std::span<const double> indices = record.list(indices_);
        size_t length = 0;
        for (size_t i = 0; i < indices.size(); ++i) {
            length = indices[i] == -1 ? 0 : length + 1;
            if (length < 3) continue;
            std::array triangle{indices[i - 2], indices[i - 1], indices[i]};
            if (length % 2 == 0) std::swap(triangle[0], triangle[1]);
            Place place = record.place;
            if (place.unit == Place::Unit::byte) {
                place.number =
                    record.bytes[indices_] + (i - 2) * size_of(element_.properties[indices_].type);
            }
            if (take_corners(triangle, place)) draft_.add_polygon(corners_, place);
        }
    }

    const PlyElement& element_;
    uint64_t vertex_count_;
    PlyFile& file_;
    MeshDraft& draft_;
    Mesh& mesh_;
    PlyColumns color_;
    size_t indices_ = 0;
    std::optional<size_t> uvs_;
    std::vector<PolygonCorner> corners_;
};

bool holds_faces(const PlyElement& element) {
    return element.name == "face" || element.name == "tristrips";
}

void skip_ply_element(const PlyElement& element, PlyFile& file, MeshDraft& draft) {
    if (element.find({"vertex_indices", "vertex_index"}, true)) {
        draft.warn(element.place, "left out the element {}: only 'face' and 'tristrips' are drawn",
                   quoted_excerpt(element.name));
    }
    if (const auto table = file.peek_table(element, 0)) return file.pass(*table, element.count);
    if (element.properties.empty()) return;
    for (uint64_t i = 0; i < element.count; ++i) file.read(element, i);
}

const PlyElement& find_vertex_element(const PlyFile& file, const MeshDraft& draft) {
    const PlyElement* found = nullptr;
    for (const PlyElement& element : file.elements()) {
        if (element.name != "vertex") continue;
        if (found) draft.refuse(element.place, "a second element is named 'vertex'");
        found = &element;
    }
    if (!found) draft.refuse({}, "the header has no element named 'vertex'");
    return *found;
}

}  // namespace

void read_ply(std::string bytes, MeshDraft& draft) {
    const std::string contents = decode_text(std::move(bytes), draft.mesh.name);
    PlyFile file(contents, draft);
    const PlyElement& vertices = find_vertex_element(file, draft);
    for (const PlyElement& element : file.elements()) {
        draft.check_limits(holds_faces(element) ? element.count : 0,
                           &element == &vertices ? element.count : 0, element.place);
    }

    const PlyElement* colored_faces = nullptr;
    try {
        if (!draft.options.skip_bad) file.check_size();
        for (const PlyElement& element : file.elements()) {
            if (element.count == 0) continue;
            if (&element == &vertices) {
                read_ply_vertices(element, file, draft);
            } else if (holds_faces(element)) {
                if (!find_ply_color(element).empty()) colored_faces = &element;
                PlyFaceReader(element, vertices, file, draft).read();
            } else {
                skip_ply_element(element, file, draft);
            }
        }
        file.check_end();
    } catch (const Truncation& truncation) {
        draft.accept(truncation);
    }

    Mesh& mesh = draft.mesh;
    if (!mesh.normals.values.empty()) mesh.normals.places = mesh.position_places;
    if (!mesh.colors.values.empty()) mesh.colors.places = mesh.position_places;
    if (!find_ply_uv(vertices).empty()) mesh.uvs.places = mesh.position_places;
    linearize_ply_colors(mesh.colors.values, vertices);
    if (colored_faces) linearize_ply_colors(mesh.face_colors, *colored_faces);
}

}  // namespace nancast
