#include "diagnose/causes/inputs.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

#include "base/text.h"
#include "raycast/scene/inspect.h"

namespace nancast {
namespace {

template <class T>
std::vector<Number> components(const T& vector) {
    std::array<float, sizeof(T) / sizeof(float)> parts{};
    std::memcpy(parts.data(), &vector, sizeof(T));
    std::vector<Number> numbers(parts.size());
    std::ranges::transform(parts, numbers.begin(), Number::of);
    return numbers;
}

OutsideValue mesh_value(const Mesh& mesh, const std::string& kind, Place place, size_t position,
                        std::vector<Number> values) {
    const uint32_t vertex = mesh.position_places.at(position).item;
    std::vector<std::string> texts(values.size());
    std::ranges::transform(values, texts.begin(), &Number::decimal);
    const std::string subject =
        kind == "base-color" ? "the base colour"
        : kind == "position"
            ? fmt::format("vertex {}", vertex)
            : fmt::format("the {} of vertex {}", kind == "color" ? "colour" : kind, vertex);
    return {fmt::format("{} is ({})", subject, join(texts, ", ")),
            MeshItem{kind, mesh.file_of(place), place, vertex}, std::move(values)};
}

/// The vertex that has the value: a corner of `face` if one does.
template <class T>
size_t vertex_with(const Mesh& mesh, const Attribute<T>& attribute, size_t value, size_t face) {
    for (size_t step = 0; step < mesh.faces.size(); ++step) {
        const size_t at = (face + step) % mesh.faces.size();
        const Corners corners = mesh.corners_of(attribute, at);
        for (int corner = 0; corner < 3; ++corner) {
            if (corners.index[corner] == value) return mesh.faces[at].index[corner];
        }
    }
    return value;
}

template <class T>
std::optional<size_t> element_at(const std::vector<T>& values, uint64_t address) {
    const uint64_t index = (address - reinterpret_cast<uintptr_t>(values.data())) / sizeof(T);
    return index < values.size() ? std::optional<size_t>(index) : std::nullopt;
}

std::optional<OutsideValue> read_of_mesh(const Mesh& mesh, uint64_t address, size_t face) {
    std::optional<OutsideValue> found;
    const auto look_in = [&](const auto& attribute, const char* kind) {
        if (const auto index = element_at(attribute.values, address)) {
            found = mesh_value(mesh, kind, attribute.places.at(*index),
                               vertex_with(mesh, attribute, *index, face),
                               components(attribute.values[*index]));
        }
    };
    look_in(mesh.normals, "normal");
    look_in(mesh.colors, "color");
    look_in(mesh.uvs, "uv");
    if (const auto index = element_at(mesh.face_colors, address)) {
        found = mesh_value(mesh, "base-color", mesh.face_color_places.at(*index),
                           mesh.faces[*index].index[0], components(mesh.face_colors[*index]));
    }
    return found;
}

size_t bad_value_count(const Mesh& mesh, const std::string& kind) {
    const auto is_bad = [&](Vec3 value) {
        return !vector::is_finite(value) || (kind == "normal" && value == Vec3{0, 0, 0});
    };
    if (kind != "normal" && kind != "color") return 0;
    return static_cast<size_t>(
        std::ranges::count_if((kind == "normal" ? mesh.normals : mesh.colors).values, is_bad));
}

/// By its address where it is in the kernel's argument, else by its bits.
std::optional<size_t> param_read(const Replay& replay, EventId id) {
    const Event& event = replay.event(id);
    const std::vector<ptx::Extent>& parameters = replay.history.kernel_parameters;
    const auto& params = replay.job.params;
    if (event.memory.space == ptx::Space::param && parameters.size() > 1) {
        const uint64_t start = parameters[1].address + offsetof(FrameSettings, params);
        const uint64_t index = (event.memory.address - start) / sizeof(float);
        return index < params.size() ? std::optional<size_t>(index) : std::nullopt;
    }
    const ParamPassing passing = replay.job.variant.params;
    if (passing == ParamPassing::argument) return std::nullopt;
    if (event.kind == Event::Kind::literal && passing != ParamPassing::literal) return std::nullopt;
    const Number value = replay.result(id);
    if (!value.is_nan() && !value.is_inf()) return std::nullopt;
    for (size_t i = 0; i < params.size(); ++i) {
        if (same_bits(params[i], static_cast<float>(value.value()))) return i;
    }
    return std::nullopt;
}

}  // namespace

std::optional<OutsideValue> outside_value(const Replay& replay, EventId id) {
    const Event& event = replay.event(id);
    if (event.kind != Event::Kind::input && event.kind != Event::Kind::literal) return std::nullopt;
    const Number value = replay.result(id);
    if (const std::optional<size_t> index = param_read(replay, id)) {
        return OutsideValue{fmt::format("param {} is {}", *index, value.decimal()), {}, {value}};
    }
    if (event.kind == Event::Kind::literal) return std::nullopt;
    const auto face = static_cast<size_t>(std::max(replay.output.hit.triangle, 0));
    const Mesh& mesh = replay.job.model->mesh();
    if (auto found = read_of_mesh(mesh, event.memory.address, face)) return found;
    return OutsideValue{
        fmt::format("a value read from memory is {}", value.decimal()), {}, {value}};
}

void blame_input(Finding& finding, const OutsideValue& input, const Mesh& mesh) {
    finding.cause = Cause::bad_input;
    finding.summary = input.description;
    finding.item = input.item;
    finding.operands = input.values;
    finding.operation = input.item ? input.item->kind : "read";
    finding.fix = "Pass a finite value.";
    if (!input.item) return;
    if (const size_t count = bad_value_count(mesh, input.item->kind); count > 1) {
        finding.notes.push_back(
            fmt::format("The file has {} such values, and these pixels may be those of several.",
                        with_commas(count)));
    }
    const Place& place = input.item->place;
    const auto line = static_cast<uint32_t>(place.unit == Place::Unit::line ? place.number : 0);
    finding.where = {input.item->file.empty() ? mesh.name : input.item->file, line, "", "", false};
    finding.fix =
        input.item->kind == "normal"
            ? "Recompute the mesh's normals, or remove them. `nancast info` lists the bad ones."
            : "Correct the value in the file. `nancast info` lists all that are bad.";
}

std::vector<Finding> left_out_faces(const Mesh& mesh) {
    constexpr size_t most_listed = 5;
    std::map<uint32_t, std::vector<uint32_t>> faces_of;
    for (const uint32_t face : non_finite_faces(mesh)) {
        const auto& corners = mesh.faces[face].index;
        const auto is_bad = [&](U32 vertex) { return !vector::is_finite(mesh.positions[vertex]); };
        faces_of[*std::ranges::find_if(corners, is_bad)].push_back(face);
    }
    std::vector<Finding> findings;
    for (const auto& [vertex, faces] : faces_of) {
        if (findings.size() == most_listed) {
            findings.back().notes.push_back(fmt::format(
                "Faces are left out for {} too.",
                counted(faces_of.size() - most_listed, "other vertex", "other vertices")));
            break;
        }
        Finding& finding = findings.emplace_back();
        blame_input(finding,
                    mesh_value(mesh, "position", mesh.position_places.at(vertex), vertex,
                               components(mesh.positions[vertex])),
                    mesh);
        finding.summary +=
            fmt::format(", so {} left out", counted(faces.size(), "face is", "faces are"));
        finding.triangle = static_cast<int>(faces[0]);
        const std::string place = mesh.describe(mesh.face_places.at(faces[0]));
        if (!place.empty())
            finding.notes.push_back(fmt::format("Triangle {} is at {}.", faces[0], place));
    }
    return findings;
}

}  // namespace nancast
