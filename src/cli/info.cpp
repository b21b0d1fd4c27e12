#include <nlohmann/json.hpp>

#include "base/activity.h"
#include "base/error.h"
#include "base/text.h"
#include "cli/command.h"
#include "raycast/request/examples.h"
#include "raycast/scene/inspect.h"
#include "raycast/scene/read.h"
#include "raycast/scene/shapes.h"

namespace nancast {
namespace {

constexpr size_t most_listed_in_json = 100;
constexpr size_t most_listed_as_text = 10;

struct ProblemWords {
    std::string_view count_key;  ///< In JSON.
    std::string_view one, many;
    std::string_view value;  ///< What the face's problem comes from; empty if the face itself.
    std::string_view consequence;
};

// In the order of ProblemKind.
constexpr std::array<ProblemWords, problem_kind_count> problem_words{{
    {"non_finite_vertices", "non-finite vertex", "non-finite vertices", "vertex",
     "their faces can't be drawn"},
    {"zero_area", "zero-area face", "zero-area faces", "",
     "normalising such a face's normal gives NaN"},
    {"zero_normals", "zero normal", "zero normals", "normal", "normalising one gives NaN"},
    {"non_finite_normals", "non-finite normal", "non-finite normals", "normal",
     "shading with one gives NaN"},
    {"non_finite_colors", "non-finite colour", "non-finite colours", "color",
     "their faces are NaN or Inf"},
    {"non_finite_uvs", "non-finite uv", "non-finite uvs", "uv",
     "a kernel that reads one gets NaN or Inf"},
    {"flipped_faces", "flipped face", "flipped faces", "", "wound against the surface around them"},
    {"non_manifold_edges", "non-manifold edge", "non-manifold edges", "",
     "three or more faces meet there"},
    {"open_edges", "open edge", "open edges", "", "the surface has holes or borders"},
}};

struct FacesWithProblem {
    std::vector<size_t> first;
    size_t count = 0;
};

FacesWithProblem faces_with(ProblemKind kind, const Inspection& inspection, size_t most) {
    FacesWithProblem faces;
    if (inspection.count(kind) == 0) return faces;
    for (size_t face = 0; face < inspection.face_problems.size(); ++face) {
        const bool has_it = (inspection.face_problems[face] & mask_of(kind)) != 0;
        if (has_it && faces.count++ < most) faces.first.push_back(face);
    }
    return faces;
}

/// In the file's coordinates, with no more digits than a float position has: 0.1, not
/// 0.10000000149.
std::array<double, 3> file_coordinates(const Mesh& mesh, Vec3 position) {
    std::array<double, 3> coordinates{};
    for (int axis = 0; axis < 3; ++axis) {
        const auto shortest =
            nlohmann::json::parse(fmt::format("{}", position[axis])).get<double>();
        coordinates[static_cast<size_t>(axis)] = mesh.origin[axis] + shortest;
    }
    return coordinates;
}

void add_place(Json& object, const Mesh& mesh, Place place) {
    if (place.unit == Place::Unit::none) return;
    object[place.unit == Place::Unit::line ? "line" : "byte"] = place.number;
    if (place.file != 0) object["file"] = mesh.file_of(place);
}

void print_info_json(const Mesh& mesh, const Inspection& inspection) {
    Json info{
        {"triangles", mesh.faces.size()}, {"vertices", mesh.positions.size()}, {"bounds", nullptr}};
    if (!inspection.bounds.is_empty()) {
        info["bounds"] = {{"min", file_coordinates(mesh, inspection.bounds.min)},
                          {"max", file_coordinates(mesh, inspection.bounds.max)}};
    }
    info["origin"] = {mesh.origin.x, mesh.origin.y, mesh.origin.z};
    auto problems = Json::array();
    for (size_t k = 0; k < problem_kind_count; ++k) {
        const auto kind = static_cast<ProblemKind>(k);
        const ProblemWords& words = problem_words[k];
        info[std::string(words.count_key)] =
            inspection.count(kind) +
            (kind == ProblemKind::zero_normal ? mesh.zero_facet_normals : 0);
        for (const size_t face : faces_with(kind, inspection, most_listed_in_json).first) {
            Json problem{{"kind", name_of(kind)}, {"triangle", face}};
            add_place(problem, mesh, mesh.face_places.at(face));
            if (!words.value.empty()) {
                const Place cause = place_of_cause(mesh, face, kind);
                problem["cause"] = {{"index", cause.item}};
                add_place(problem["cause"], mesh, cause);
            }
            problems.push_back(std::move(problem));
        }
    }
    info["problems"] = std::move(problems);
    info["notes"] = mesh.warnings;
    print_json(info);
}

std::string with_place(std::string_view what, size_t number, const Mesh& mesh, Place place) {
    const std::string where = mesh.describe(place);
    return fmt::format("{} {}{}{}", what, number, where.empty() ? "" : ", ", where);
}

void print_problem(const Mesh& mesh, const Inspection& inspection, ProblemKind kind) {
    const ProblemWords& words = problem_words[static_cast<size_t>(kind)];
    const FacesWithProblem faces = faces_with(kind, inspection, most_listed_as_text);
    fmt::print("\n{}: {}\n", counted(inspection.count(kind), words.one, words.many),
               faces.count == 0 ? "in no face, so harmless" : words.consequence);
    for (const size_t face : faces.first) {
        std::string line = with_place("triangle", face, mesh, mesh.face_places.at(face));
        if (!words.value.empty()) {
            const Place cause = place_of_cause(mesh, face, kind);
            line += ": " + with_place(words.value, cause.item, mesh, cause);
        }
        fmt::print("  {}\n", line);
    }
    if (faces.count > faces.first.size()) {
        fmt::print("  and {}\n", counted(faces.count - faces.first.size(), "more triangle"));
    }
}

void print_info_text(const Mesh& mesh, const Inspection& inspection) {
    std::vector<std::string> parts{counted(mesh.faces.size(), "triangle"),
                                   counted(mesh.positions.size(), "vertex", "vertices")};
    if (!mesh.normals.values.empty()) parts.emplace_back("normals");
    if (!mesh.colors.values.empty()) parts.emplace_back("vertex colours");
    if (!mesh.face_colors.empty()) parts.emplace_back("base colours");
    if (!mesh.uvs.values.empty()) parts.emplace_back("uvs");
    fmt::print("{}: {}\n", mesh.name, join(parts, ", "));
    if (inspection.bounds.is_empty()) {
        fmt::print("bounds: none, since no vertex in use is finite\n");
    } else {
        const auto min = file_coordinates(mesh, inspection.bounds.min);
        const auto max = file_coordinates(mesh, inspection.bounds.max);
        fmt::print("bounds: {:.15g},{:.15g},{:.15g} to {:.15g},{:.15g},{:.15g}\n", min[0], min[1],
                   min[2], max[0], max[1], max[2]);
    }
    if (mesh.zero_facet_normals > 0) {
        fmt::print("{}: ordinary in STL, and not used\n",
                   counted(mesh.zero_facet_normals, "zero facet normal"));
    }
    if (inspection.counts == decltype(inspection.counts){} && !mesh.faces.empty()) {
        fmt::print("no problems\n");
    }
    for (size_t k = 0; k < problem_kind_count; ++k) {
        if (inspection.counts[k] > 0) print_problem(mesh, inspection, static_cast<ProblemKind>(k));
    }
}

int run_info(Invocation& call) {
    const Activity activity("reading the mesh, and checking its faces");
    const Request& request = call.request;
    const Mesh mesh = !request.mesh.empty()
                          ? read_mesh(request.mesh, {request.skip_bad, request.allow_outside})
                      : request.example.empty() ? demo_mesh()
                                                : example_mesh(request.example);
    print_notes(mesh.warnings);
    (call.json ? print_info_json : print_info_text)(mesh, inspect(mesh));
    return 0;
}

const CommandRegistration info_command({"info",
                                        "Count a mesh, and list each face that will cause trouble",
                                        mesh_operand,
                                        SharedOptions::reading,
                                        {},
                                        "nancast info scan.ply\n"
                                        "nancast info cut-off.stl --skip-bad --json\n"
                                        "nancast render scan.ply --show problems -o problems.png",
                                        run_info});

}  // namespace
}  // namespace nancast
