#include <algorithm>
#include <array>
#include <optional>

#include "base/text.h"
#include "raycast/scene/formats/mtl.h"
#include "raycast/scene/formats/scanner.h"

namespace nancast {
namespace {

class ObjReader {
public:
    ObjReader(std::string_view text, MeshDraft& draft)
        : text_(text),
          scanner_(text, TextScanner::Syntax::wavefront, draft),
          draft_(draft),
          mesh_(draft.mesh) {}

    void read_statements() {
        for (std::string_view keyword; !(keyword = next_keyword(scanner_)).empty();) {
            statement_ = scanner_.place();
            if (is_keyword(keyword, "v")) {
                read_vertex();
            } else if (is_keyword(keyword, "f") || is_keyword(keyword, "fo")) {
                read_face();
            } else if (is_keyword(keyword, "vn")) {
                const Vec3d v = read_detail(Detail::normal, mesh_.normals.values.size());
                append(mesh_.normals, Vec3(v));
            } else if (is_keyword(keyword, "vt")) {
                const Vec3d v = read_detail(Detail::uv, mesh_.uvs.values.size());
                append(mesh_.uvs, Vec2{static_cast<float>(v.x), static_cast<float>(v.y)});
            } else if (is_keyword(keyword, "usemtl")) {
                material_uses_.emplace_back(mesh_.faces.size(), read_name());
            } else if (is_keyword(keyword, "mtllib")) {
                load_mtl(read_name(), statement_, draft_, materials_);
            } else {
                skip_statement(keyword);
            }
        }
        if (draft_.precise_positions.empty()) draft_.refuse({}, "no vertices; is it an OBJ file?");
    }

    /// Must be called even if the file was truncated.
    void finish() {
        apply_materials();
        std::vector<Vec3>& colors = mesh_.colors.values;
        if (!colors.empty()) {
            linearize_colors(colors, guess_full_scale(colors));
            for (const size_t vertex : uncolored_) colors[vertex] = plain_color;
            mesh_.colors.places = mesh_.position_places;
        }
        unshare_corners(mesh_.normals);
        unshare_corners(mesh_.uvs);
    }

private:
    enum Kind : size_t { position, uv, normal };

    /// The rest of a line. `fault` is empty if all of its words are numbers.
    struct Numbers {
        Vec3d first{0, 0, 0};
        size_t count = 0;
        std::string fault;
    };

    /// Files joined with `cat` have BOMs inside.
    static std::string_view next_keyword(TextScanner& scanner) {
        constexpr std::string_view bom = "\xef\xbb\xbf";
        std::string_view keyword = scanner.next_word();
        while (keyword == bom) keyword = scanner.next_word();
        return keyword.substr(keyword.starts_with(bom) ? bom.size() : 0);
    }

    /// A bad word that ends in a keyword shows a lost line end. Going past it would lose a
    /// statement.
    void refuse_joined_lines(std::string_view word) const {
        if (is_mesh_statement(word.substr(word.find_last_of("0123456789.") + 1))) {
            scanner_.refuse("{}; is a line end missing?", not_a_number(word));
        }
    }

    /// A fault that is otherwise a note stays an error where the file may have been cut.
    void refuse_if_cut(std::string_view fault) const {
        if (scanner_.may_be_cut()) scanner_.refuse("{}", fault);
    }

    Numbers read_numbers() {
        Numbers numbers;
        for (std::string_view word; !(word = scanner_.word()).empty(); ++numbers.count) {
            if (const std::optional<double> value = scanner_.try_number(word)) {
                if (numbers.count < 3) numbers.first[static_cast<int>(numbers.count)] = *value;
            } else {
                refuse_joined_lines(word);
                if (numbers.fault.empty()) numbers.fault = not_a_number(word);
            }
        }
        return numbers;
    }

    /// A normal or a uv. The stand-in for a bad one is no problem that `info` would count.
    Vec3d read_detail(Detail detail, size_t index) {
        auto [value, count, fault] = read_numbers();
        const bool is_uv = detail == Detail::uv;
        if (fault.empty()) {
            if (count == 3 || (is_uv && count > 0 && count < 3)) return value;
            fault = fmt::format("a {} has {}", is_uv ? "uv" : "normal", counted(count, "number"));
        }
        refuse_if_cut(fault);
        draft_.omit_value(detail, index, statement_, fault);
        return {0, 0, 1};
    }

    Place place_of_item(size_t index) const {
        draft_.check_limits(0, index + 1, statement_);
        return statement_.with_item(index + 1);
    }

    template <class T>
    void append(Attribute<T>& attribute, T value) {
        attribute.places.append(place_of_item(attribute.values.size()));
        attribute.values.push_back(value);
    }

    /// x y z, then a weight that only curves use, or r g b, or r g b a.
    void read_vertex() {
        Vec3d point{0, 0, 0};
        for (int axis = 0; axis < 3; ++axis) {
            const std::string_view word = scanner_.word();
            if (word.empty()) {
                scanner_.refuse("a vertex has {}, and needs 3",
                                counted(static_cast<size_t>(axis), "number"));
            }
            point[axis] = scanner_.to_number(word);
        }
        auto [color, count, fault] = read_numbers();
        if (fault.empty() && (count == 2 || count > 4)) {
            fault = fmt::format("a vertex has {} numbers: x y z needs 3, and a colour 3 or 4 more",
                                count + 3);
        }
        if (!fault.empty()) {
            refuse_if_cut(fault);
            draft_.omit("the colour of this vertex", statement_, "{}", fault);
        }
        const size_t index = draft_.precise_positions.size();
        mesh_.position_places.append(place_of_item(index));
        draft_.precise_positions.push_back(point);
        const bool has_color = count >= 3 && fault.empty();
        std::vector<Vec3>& colors = mesh_.colors.values;
        if (!has_color && colors.empty()) return;
        for (; colors.size() < index + (has_color ? 0 : 1); colors.emplace_back(0, 0, 0)) {
            uncolored_.push_back(colors.size());
        }
        if (has_color) colors.emplace_back(color);
    }

    /// How many of a kind the whole file has. A face may come before its vertices.
    size_t total(Kind kind) {
        if (!totals_) {
            totals_.emplace();
            TextScanner scanner(text_, TextScanner::Syntax::wavefront, draft_);
            for (std::string_view keyword; !(keyword = next_keyword(scanner)).empty();) {
                if (is_keyword(keyword, "v")) ++(*totals_)[position];
                if (is_keyword(keyword, "vt")) ++(*totals_)[uv];
                if (is_keyword(keyword, "vn")) ++(*totals_)[normal];
                if (is_keyword(keyword, "usemtl") || is_keyword(keyword, "mtllib")) {
                    scanner.rest_of_line();
                }
                while (!scanner.word().empty()) continue;
            }
        }
        return (*totals_)[kind];
    }

    /// `no_index` if it is out of range or can't be read; `faults_` then says so.
    U32 resolve(std::string_view word, Kind kind) {
        const auto so_far = static_cast<int64_t>(kind == position ? draft_.precise_positions.size()
                                                 : kind == uv     ? mesh_.uvs.values.size()
                                                                  : mesh_.normals.values.size());
        const std::optional<int64_t> read = TextScanner::try_integer(word);
        if (!read && kind != position && word.find('/') == std::string_view::npos) {
            refuse_joined_lines(word);
            faults_[kind] = quoted_excerpt(word) + " is not a whole number";
            return no_index;
        }
        const int64_t number = read ? *read : scanner_.to_integer(word);
        const int64_t index = number < 0 ? so_far + number : number - 1;
        if (index >= 0 && (index < so_far || index < static_cast<int64_t>(total(kind)))) {
            return static_cast<U32>(index);
        }
        if (!faults_[kind].empty()) return no_index;
        constexpr std::array nouns{"vertex", "uv", "normal"};
        const std::string reason =
            number == 0 ? "OBJ counts from 1"
            : number < 0
                ? fmt::format("only {} come before it", with_commas(static_cast<uint64_t>(so_far)))
                : fmt::format("the file has {}", with_commas(total(kind)));
        faults_[kind] = fmt::format("{} index {} is out of range: {}", nouns[kind], number, reason);
        return no_index;
    }

    void read_face() {
        corners_.clear();
        for (std::string& fault : faults_) fault.clear();
        for (std::string_view word; !(word = scanner_.word()).empty();) {
            std::array<U32, 3> indices{no_index, no_index, no_index};
            for (const Kind kind : {position, uv, normal}) {
                const size_t slash = kind == normal ? std::string_view::npos : word.find('/');
                const std::string_view part = word.substr(0, slash);
                if (kind == position || !part.empty()) indices[kind] = resolve(part, kind);
                if (slash == std::string_view::npos) break;
                word.remove_prefix(slash + 1);
            }
            corners_.push_back({indices[position], indices[normal], indices[uv]});
        }
        if (corners_.size() < 3) {
            refuse_if_cut(fmt::format("a face has only {}", counted(corners_.size(), "corner")));
        } else if (!faults_[position].empty()) {
            return draft_.reject_face(statement_, "{}", faults_[position]);
        } else {
            for (const Kind kind : {uv, normal}) {
                if (faults_[kind].empty()) continue;
                draft_.omit(kind == uv ? "the uvs of this face" : "the normals of this face",
                            statement_, "{}", faults_[kind]);
            }
        }
        draft_.add_polygon(corners_, statement_);
    }

    /// Runs at the end, since `mtllib` may follow `usemtl`.
    void apply_materials() {
        std::map<std::string, std::optional<TextureUse>> textures;
        for (size_t i = 0; i < material_uses_.size(); ++i) {
            const auto& [first, name] = material_uses_[i];
            const auto found = materials_.find(name);
            if (found == materials_.end()) continue;
            const ObjMaterial& material = found->second;
            const bool is_last = i + 1 == material_uses_.size();
            const size_t end = is_last ? mesh_.faces.size() : material_uses_[i + 1].first;
            if (!textures.contains(name)) textures[name] = load_texture(material, draft_);
            const std::optional<TextureUse>& texture = textures[name];
            if (texture) draft_.texture_faces(first, end, *texture);
            // With no Kd, the texture alone gives the colour.
            const bool is_white = texture && material.place == Place{};
            color_faces(mesh_, first, end, is_white ? Vec3{1, 1, 1} : material.color,
                        material.place);
        }
    }

    void skip_statement(std::string_view keyword) {
        // A damaged `v` line must not be skipped as unknown: that would shift every index after it.
        const std::string name = to_lower(keyword);
        if (name.find_first_not_of("abcdefghijklmnopqrstuvwxyz_") != std::string::npos &&
            name != "curv2") {
            scanner_.refuse("{} is not an OBJ statement", quoted_excerpt(keyword));
        }
        constexpr std::array harmless{"g",     "o",        "s",        "l",          "p",
                                      "vp",    "mg",       "usemap",   "maplib",     "lod",
                                      "bevel", "c_interp", "d_interp", "shadow_obj", "trace_obj"};
        if (std::ranges::count(harmless, name) == 0 && !std::exchange(warned_of_statement_, true)) {
            draft_.warn(statement_,
                        "left out {} and any other statement that is not part of a polygon mesh",
                        quoted_excerpt(keyword));
        }
        std::string rest;
        for (std::string_view word; !(word = scanner_.word()).empty();) (rest += ' ') += word;
        warn_of_joined_vertex(rest);
    }

    std::string read_name() {
        std::string name(read_obj_name(scanner_));
        warn_of_joined_vertex(name);
        return name;
    }

    /// For free text, which may really end so.
    void warn_of_joined_vertex(std::string_view text) {
        std::vector<std::string_view> words = split(text, ' ');
        std::erase(words, "");
        const auto is_number = [&](std::string_view word) {
            return scanner_.try_number(word).has_value();
        };
        const auto last_word = std::find_if_not(words.rbegin(), words.rend(), is_number);
        if (last_word != words.rend() && last_word - words.rbegin() >= 3 &&
            last_word->ends_with('v'))
            draft_.warn(statement_,
                        "this line ends as a vertex does; if a line end is missing, all later "
                        "vertices have shifted");
    }

    std::string_view text_;
    TextScanner scanner_;
    MeshDraft& draft_;
    Mesh& mesh_;
    Place statement_;
    std::vector<PolygonCorner> corners_;
    std::array<std::string, 3> faults_;  // Of this face, by `Kind`.
    std::optional<std::array<size_t, 3>> totals_;
    std::vector<size_t> uncolored_;
    ObjMaterials materials_;
    std::vector<std::pair<size_t, std::string>> material_uses_;  // The first face, and the name.
    bool warned_of_statement_ = false;
};

/// The scanner takes NULs for blanks, but a block that a crash has zeroed may have held vertices.
void warn_of_zeroed_text(std::string_view text, MeshDraft& draft) {
    const size_t nul = text.find('\0');
    if (nul == std::string_view::npos) return;
    if (TextScanner(text.substr(nul), TextScanner::Syntax::plain, draft).next_word().empty())
        return;
    draft.warn({Place::Unit::byte, nul},
               "the text has NUL bytes; if they replaced vertices, the later faces are wrong");
}

}  // namespace

void read_obj(std::string bytes, MeshDraft& draft) {
    const std::string text = decode_text(std::move(bytes), draft.mesh.name);
    ObjReader reader(text, draft);
    try {
        reader.read_statements();
    } catch (const Truncation& truncation) {
        draft.accept(truncation);
    }
    reader.finish();
    warn_of_zeroed_text(text, draft);
}

}  // namespace nancast
