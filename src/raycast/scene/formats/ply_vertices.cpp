#include "raycast/scene/formats/ply_vertices.h"

#include <algorithm>

#include "base/pages.h"
#include "base/parallel.h"
#include "raycast/scene/formats/colors.h"

namespace nancast {
namespace {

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

class PlyVertexStore {
public:
    PlyVertexStore(const PlyElement& element, MeshDraft& draft)
        : element_(element),
          draft_(draft),
          mesh_(draft.mesh),
          position_(find_columns(element, {{"x"}, {"y"}, {"z"}})),
          normal_(
              find_columns(element, {{"nx", "normal_x"}, {"ny", "normal_y"}, {"nz", "normal_z"}})),
          color_(find_ply_color(element)),
          uv_(find_ply_uv(element)) {
        if (position_.empty()) draft.refuse(element.place, "the vertices have no x, y and z");
    }

    /// Binary floats need no doubles, but text may have more digits than its declared type.
    void choose_precision(bool binary) {
        precise_ = !binary || std::any_of(position_.begin(), position_.end(), [&](size_t column) {
            return element_.properties[column].type != ScalarType::f32;
        });
    }

    void reserve_positions(size_t count) {
        precise_ ? reserve_large(draft_.precise_positions, count)
                 : reserve_large(mesh_.positions, count);
    }

    void resize(size_t count) {
        precise_ ? draft_.precise_positions.resize(count) : mesh_.positions.resize(count);
        if (!normal_.empty()) mesh_.normals.values.resize(count);
        if (!color_.empty()) mesh_.colors.values.resize(count);
        if (!uv_.empty()) mesh_.uvs.values.resize(count);
    }

    template <class ValueOf>
    void store(size_t index, const ValueOf& value_of) {
        const auto vector = [&](const PlyColumns& c) {
            return Vec3d{value_of(c[0]), value_of(c[1]), value_of(c[2])};
        };
        if (precise_) {
            draft_.precise_positions[index] = vector(position_);
        } else {
            mesh_.positions[index] = Vec3(vector(position_));
        }
        if (!normal_.empty()) mesh_.normals.values[index] = Vec3(vector(normal_));
        if (!color_.empty()) mesh_.colors.values[index] = Vec3(vector(color_));
        if (!uv_.empty()) {
            mesh_.uvs.values[index] = {static_cast<float>(value_of(uv_[0])),
                                       static_cast<float>(value_of(uv_[1]))};
        }
    }

    void finish() {
        if (!normal_.empty()) mesh_.normals.places = mesh_.position_places;
        if (!color_.empty()) mesh_.colors.places = mesh_.position_places;
        if (!uv_.empty()) mesh_.uvs.places = mesh_.position_places;
        linearize_ply_colors(mesh_.colors.values, element_, color_);
    }

private:
    const PlyElement& element_;
    MeshDraft& draft_;
    Mesh& mesh_;
    PlyColumns position_, normal_, color_, uv_;
    bool precise_ = true;
};

}  // namespace

PlyColumns find_ply_color(const PlyElement& element) {
    return find_columns(element, {{"red", "r", "diffuse_red"},
                                  {"green", "g", "diffuse_green"},
                                  {"blue", "b", "diffuse_blue"}});
}

void linearize_ply_colors(std::vector<Vec3>& colors, const PlyElement& element,
                          const PlyColumns& columns) {
    if (columns.empty()) return;
    const ScalarType type = element.properties[columns[0]].type;
    const float of_integers = type == ScalarType::u16 ? 65535 : 255;
    linearize_colors(colors, is_real(type) ? guess_full_scale(colors) : of_integers);
}

bool has_ply_vertex_uvs(const PlyElement& element) {
    return !find_ply_uv(element).empty();
}

void read_ply_vertices(const PlyElement& element, PlyBody& body, MeshDraft& draft) {
    PlyVertexStore vertices(element, draft);
    const std::optional<PlyTable> table = body.peek_table(element, 0);
    vertices.choose_precision(table.has_value());
    if (table) {
        vertices.reserve_positions(element.count);
        vertices.resize(element.count);
        parallel_ranges(element.count, 1 << 15, [&](size_t begin, size_t end) {
            for (size_t i = begin; i < end; ++i) {
                vertices.store(i, [&](size_t column) {
                    return table->load(i, table->offsets[column], element.properties[column].type);
                });
            }
        });
        draft.mesh.position_places.append(table->place, {element.count, table->stride});
        body.pass(*table, element.count);
        return vertices.finish();
    }
    try {
        for (size_t i = 0; i < element.count; ++i) {
            const PlyRecord& record = body.read(element, i);
            vertices.resize(i + 1);
            vertices.store(i, [&](size_t column) { return record.scalar(column); });
            draft.mesh.position_places.append(record.place);
        }
    } catch (const Truncation&) {
        vertices.finish();  // The faces read so far may use only these vertices.
        throw;
    }
    vertices.finish();
}

}  // namespace nancast
