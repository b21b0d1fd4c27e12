// The ray caster's names for values that came into a kernel: those of the mesh, the params, and
// what was set.
#include <algorithm>
#include <cstddef>
#include <map>

#include "base/error.h"
#include "base/text.h"
#include "raycast/subject.h"
#include "raycast/values/binding.h"

namespace nancast {
namespace {

NamedInput mesh_value(const Mesh& mesh, const std::string& kind, Place place, size_t position,
                      const std::vector<Number>& values) {
    const uint32_t vertex = mesh.position_places.at(position).item;
    const std::string name =
        kind == "base-color" ? "the base colour"
        : kind == "position"
            ? fmt::format("vertex {}", vertex)
            : fmt::format("the {} of vertex {}", kind == "color" ? "colour" : kind, vertex);
    FileValue origin{kind, mesh.file_of(place), 0, std::nullopt, {"vertex", vertex}};
    if (origin.file.empty()) origin.file = mesh.name;
    if (place.unit == Place::Unit::line) origin.line = static_cast<uint32_t>(place.number);
    if (place.unit == Place::Unit::byte) origin.byte = place.number;
    return {fmt::format("{} is ({})", name, decimals(values)), values, std::move(origin),
            kind == "normal"
                ? "Recompute the mesh's normals, or remove them. `nancast info` lists the bad ones."
                : "Correct the value in the file. `nancast info` lists all that are bad."};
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
std::optional<size_t> index_at(const std::vector<T>& values, uint64_t address) {
    const uint64_t index = (address - reinterpret_cast<uintptr_t>(values.data())) / sizeof(T);
    return index < values.size() ? std::optional<size_t>(index) : std::nullopt;
}

template <class T>
std::optional<NamedInput> attribute_at(const Mesh& mesh, const Attribute<T>& attribute,
                                       const std::string& kind, uint64_t address, size_t face) {
    const std::optional<size_t> index = index_at(attribute.values, address);
    if (!index) return std::nullopt;
    NamedInput input = mesh_value(mesh, kind, attribute.places.at(*index),
                                  vertex_with(mesh, attribute, *index, face),
                                  numbers_of(attribute.values[*index]));
    if constexpr (std::is_same_v<T, Vec3>) {
        const auto is_bad = [is_normal = kind == "normal"](Vec3 value) {
            return !vector::is_finite(value) || (is_normal && value == Vec3{0, 0, 0});
        };
        const auto count =
            is_bad(attribute.values[*index]) ? std::ranges::count_if(attribute.values, is_bad) : 0;
        if (count > 1) {
            input.notes.push_back(fmt::format(
                "The file has {} such values, and these pixels may be those of several.",
                with_commas(static_cast<uint64_t>(count))));
        }
    }
    return input;
}

std::optional<NamedInput> mesh_value_at(const Mesh& mesh, uint64_t address, size_t face) {
    if (auto normal = attribute_at(mesh, mesh.normals, "normal", address, face)) return normal;
    if (auto color = attribute_at(mesh, mesh.colors, "color", address, face)) return color;
    if (auto uv = attribute_at(mesh, mesh.uvs, "uv", address, face)) return uv;
    const std::optional<size_t> index = index_at(mesh.face_colors, address);
    if (!index) return std::nullopt;
    return mesh_value(mesh, "base-color", mesh.face_color_places.at(*index),
                      mesh.faces[*index].index[0], numbers_of(mesh.face_colors[*index]));
}

/// Which param an event read. In the kernel's argument its address tells. Passed any other way, a
/// param is known only by its value, and only if that is a NaN or an Inf.
std::optional<size_t> param_read(const Job& job, const Replayed& replay, const ptx::Event& event,
                                 const Number& value) {
    const std::vector<ptx::Extent>& parameters = replay.history.kernel_parameters;
    if (event.memory.space == ptx::Space::param && parameters.size() > 1) {
        const uint64_t start = parameters[1].address + offsetof(FrameSettings, params);
        const uint64_t index = (event.memory.address - start) / sizeof(float);
        return index < job.params.size() ? std::optional<size_t>(index) : std::nullopt;
    }
    const ParamPassing passing = replay.scope.variant.params;
    const bool may_be_param = event.kind == ptx::Event::Kind::literal
                                  ? passing == ParamPassing::literal
                                  : passing != ParamPassing::argument;
    if (!may_be_param || std::isfinite(value.value())) return std::nullopt;
    for (size_t i = 0; i < job.params.size(); ++i) {
        if (same_float(job.params[i], static_cast<float>(value.value()))) return i;
    }
    return std::nullopt;
}

}  // namespace

const LeafTriangle* triangle_at_address(const Job& job, uint64_t address) {
    const auto& triangles = job.model->host_tree().triangles;
    const std::optional<size_t> index = index_at(triangles, address);
    return index ? &triangles[*index] : nullptr;
}

bool is_face_at_address(const Job& job, uint64_t address) {
    return index_at(job.model->mesh().faces, address).has_value();
}

std::optional<NamedInput> FrameSubject::input(const Replayed& replay, ptx::EventId id,
                                              const Number& value) const {
    const ptx::Event& event = replay.history.events[id];
    if (const std::optional<size_t> index = param_read(job_, replay, event, value)) {
        return NamedInput{fmt::format("param {} is {}", *index, value.decimal()), {value}};
    }
    if (event.kind == ptx::Event::Kind::literal) return std::nullopt;
    if (event.memory.space == ptx::Space::global || event.memory.space == ptx::Space::constant) {
        if (auto given = given_value_at(job_, replay, event.memory.address, value)) return given;
    }
    const int64_t face = std::max<int64_t>(primitive(replay, id, false).number, 0);
    return mesh_value_at(job_.model->mesh(), event.memory.address, static_cast<size_t>(face));
}

/// One for each of the first few vertices that are not finite.
std::vector<NamedInput> FrameSubject::rejected_inputs() const {
    constexpr size_t most_listed = 5;
    const Mesh& mesh = job_.model->mesh();
    std::map<uint32_t, std::vector<uint32_t>> faces_of;
    for (const uint32_t face : job_.model->undrawable_faces()) {
        const auto is_bad = [&](U32 vertex) { return !vector::is_finite(mesh.positions[vertex]); };
        faces_of[*std::ranges::find_if(mesh.faces[face].index, is_bad)].push_back(face);
    }
    std::vector<NamedInput> inputs;
    for (const auto& [vertex, faces] : faces_of) {
        if (inputs.size() == most_listed) {
            const size_t more = faces_of.size() - most_listed;
            inputs.back().notes.push_back(fmt::format(
                "Faces are left out for {} too.", counted(more, "other vertex", "other vertices")));
            break;
        }
        NamedInput& input =
            inputs.emplace_back(mesh_value(mesh, "position", mesh.position_places.at(vertex),
                                           vertex, numbers_of(mesh.positions[vertex])));
        input.description +=
            fmt::format(", so {} left out", counted(faces.size(), "face is", "faces are"));
        input.primitive = {"triangle", faces[0]};
        if (const std::string place = mesh.describe(mesh.face_places.at(faces[0]));
            !place.empty()) {
            input.notes.push_back(fmt::format("Triangle {} is at {}.", faces[0], place));
        }
    }
    return inputs;
}

}  // namespace nancast
