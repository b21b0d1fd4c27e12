#include <algorithm>
#include <atomic>
#include <cmath>

#include "base/pages.h"
#include "base/parallel.h"
#include "base/text.h"
#include "raycast/scene/formats/ply_vertices.h"

namespace nancast {
namespace {

/// Reads a `face` or a `tristrips` element.
class PlyFaceReader {
public:
    PlyFaceReader(const PlyElement& element, const PlyElement& vertices, PlyBody& body,
                  MeshDraft& draft)
        : element_(element),
          vertex_count_(vertices.count),
          body_(body),
          draft_(draft),
          mesh_(draft.mesh),
          color_(find_ply_color(element)) {
        const auto list =
            element.find({"vertex_indices", "vertex_index", "vertex_ids", "indices"}, true);
        if (!list) draft.refuse(element.place, "the faces have no list named vertex_indices");
        indices_ = *list;
        if (!has_ply_vertex_uvs(vertices)) uvs_ = element.find({"texcoord"}, true);
    }

    void read() {
        const bool strips = element_.name == "tristrips";
        if (!strips && read_plain_triangles()) return;
        for (uint64_t i = 0; i < element_.count; ++i) {
            const PlyRecord& record = body_.read(element_, i);
            const size_t first_face = mesh_.faces.size();
            strips ? add_strips(record) : add_face(record);
            if (color_.empty()) continue;
            const Vec3 color{record.scalar(color_[0]), record.scalar(color_[1]),
                             record.scalar(color_[2])};
            color_faces(mesh_, first_face, mesh_.faces.size(), color, record.place);
        }
    }

private:
    bool is_vertex(double index) const {
        return index >= 0 && index < static_cast<double>(vertex_count_) &&
               static_cast<U32>(index) == index;
    }

    /// The fast path, on all cores, for a binary file of plain triangles. Returns false, with
    /// nothing read, if any face needs the general path.
    bool read_plain_triangles() {
        const std::optional<PlyTable> table = body_.peek_table(element_, 3);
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
                    face.index[k] = is_vertex(index) ? static_cast<U32>(index) : no_index;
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
        body_.pass(*table, element_.count);
        return true;
    }

    /// Sets `corners_`, or rejects the face.
    bool take_corners(std::span<const double> indices, Place place) {
        corners_.clear();
        for (const double index : indices) {
            if (!is_vertex(index)) {
                const std::string cause =
                    fmt::format("vertex index {} is out of range: the file has {}, counted from 0",
                                index, with_commas(vertex_count_));
                draft_.reject_face(place, cause);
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
            Place place = record.place;
            place.item = static_cast<U32>(mesh_.uvs.values.size());
            mesh_.uvs.places.append(place, static_cast<U32>(corners_.size()));
            for (size_t i = 0; i < corners_.size(); ++i) {
                corners_[i].uv = static_cast<U32>(mesh_.uvs.values.size());
                mesh_.uvs.values.push_back(
                    {static_cast<float>(uv[2 * i]), static_cast<float>(uv[2 * i + 1])});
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
    PlyBody& body_;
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

void skip_ply_element(const PlyElement& element, PlyBody& body, MeshDraft& draft) {
    if (element.find({"vertex_indices", "vertex_index"}, true)) {
        const std::string note =
            fmt::format("left out the element {}: only 'face' and 'tristrips' are drawn",
                        quoted_excerpt(element.name));
        draft.warn(element.place, note);
    }
    if (const auto table = body.peek_table(element, 0)) return body.pass(*table, element.count);
    if (element.properties.empty()) return;
    for (uint64_t i = 0; i < element.count; ++i) body.read(element, i);
}

const PlyElement& find_vertex_element(const PlyHeader& header, const MeshDraft& draft) {
    const PlyElement* found = nullptr;
    for (const PlyElement& element : header.elements) {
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
    TextScanner scanner(contents, TextScanner::Syntax::plain, draft);
    const PlyHeader header = read_ply_header(contents, scanner, draft);
    const PlyElement& vertices = find_vertex_element(header, draft);
    for (const PlyElement& element : header.elements) {
        draft.check_limits(holds_faces(element) ? element.count : 0,
                           &element == &vertices ? element.count : 0, element.place);
    }

    PlyBody body(contents, header, scanner, draft);
    const PlyElement* colored_faces = nullptr;
    try {
        if (!draft.options.skip_bad) body.check_size(header);
        for (const PlyElement& element : header.elements) {
            if (element.count == 0) continue;
            if (&element == &vertices) {
                read_ply_vertices(element, body, draft);
            } else if (holds_faces(element)) {
                if (!find_ply_color(element).empty()) colored_faces = &element;
                PlyFaceReader(element, vertices, body, draft).read();
            } else {
                skip_ply_element(element, body, draft);
            }
        }
        body.check_end();
    } catch (const Truncation& truncation) {
        draft.accept(truncation);
    }
    if (colored_faces) {
        linearize_ply_colors(draft.mesh.face_colors, *colored_faces,
                             find_ply_color(*colored_faces));
    }
}

}  // namespace nancast
