#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/text.h"
#include "scene/reading.h"
#include "support/process.h"

namespace nancast::test {
namespace {

const std::string cube_obj =
    "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nv 0 0 1\nv 1 0 1\nv 1 1 1\nv 0 1 1\n"
    "f 1 4 3 2\nf 5 6 7 8\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n";

/// "kind count: face face; ..."
std::string problems_in(const std::string& obj) {
    const Inspection inspection = inspect(parsed(obj, "a.obj"));
    std::vector<std::string> lines;
    for (size_t k = 0; k < problem_kind_count; ++k) {
        if (inspection.counts[k] == 0) continue;
        const auto kind = static_cast<ProblemKind>(k);
        lines.push_back(fmt::format("{} {}:", name_of(kind), inspection.counts[k]));
        for (size_t face = 0; face < inspection.face_problems.size(); ++face) {
            if (inspection.face_problems[face] & mask_of(kind))
                lines.back() += fmt::format(" {}", face);
        }
    }
    return join(lines, "; ");
}

nlohmann::json info_json(const std::string& path) {
    const Outcome outcome = run_nancast({"info", path, "--json"});
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return nlohmann::json::parse(outcome.out);
}

TEST(Inspect, FindsHolesFinsAndFlippedFaces) {
    EXPECT_EQ(problems_in(cube_obj), "");
    EXPECT_EQ(problems_in(replaced(cube_obj, "f 4 1 5 8", "f 4 1 5")), "open-edge 3: 3 8 10");
    EXPECT_EQ(problems_in(replaced(cube_obj, "f 1 4 3 2", "f 1 2 3 4")), "flipped-face 2: 0 1");
    EXPECT_EQ(problems_in(replaced(cube_obj, "f 2 3 7 6", "f 2 6 7 3")), "flipped-face 2: 6 7");
    EXPECT_EQ(problems_in(cube_obj + "v 0 -1 -1\nf 1 2 9\n"),
              "non-manifold-edge 1: 1 4 12; open-edge 2: 12");
    EXPECT_EQ(problems_in(replaced(cube_obj, "f 1 2 6 5", "v -0 0 0\nv 1 0 0\nf 9 10 6 5")), "");
    const std::string moebius =
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nv 1 1 1\nf 1 2 3\nf 3 2 4\nf 3 4 5\nf 5 4 1\nf 5 1 "
        "2\n";
    EXPECT_CONTAINS(problems_in(moebius), "flipped-face");
}

TEST(Inspect, ZeroAreaIsExactAtAnyScale) {
    EXPECT_CONTAINS(problems_in("v 0 0 0\nv 1 1 0\nv 2 2 0\nf 1 2 3\nf 1 1 2\n"),
                    "zero-area 2: 0 1");
    EXPECT_LACKS(
        problems_in("v 0 0 0\nv 1e-30 0 0\nv 0 1e-30 0\nv 1e30 1e30 1e30\nf 1 2 3\nf 4 2 3\n"),
        "zero-area");
}

TEST(Inspect, BadValuesAreCountedAndTheirFacesListed) {
    const std::string obj =
        cube_obj +
        "v nan 0 0\nv 5 5 inf\nv 9 9 9\nvn 0 0 0\nvn 0 nan 1\nvt inf 0\nf 1/1/1 2/1/2 9/1/1\n";
    EXPECT_EQ(
        problems_in(obj),
        "non-finite-vertex 2: 12; zero-normal 1: 12; non-finite-normal 1: 12; non-finite-uv 1: 12");
    const Mesh mesh = parsed(obj, "a.obj");
    EXPECT_EQ(non_finite_faces(mesh), std::vector<uint32_t>{12});
    EXPECT_TRUE(is_near(inspect(mesh).bounds.max, {1, 1, 1}));
}

TEST(Info, NamesEachFaceAndItsCause) {
    const ScratchFolder folder;
    const std::string path =
        folder.write("ein würfel.OBJ", cube_obj + "v 0.1 nan 0\nv -0.1 0 0\nf 1 2 9\nf 1 10 10\n");
    const nlohmann::json info = info_json(path);
    EXPECT_EQ(info["triangles"], 14);
    EXPECT_EQ(info["bounds"].dump(), R"({"max":[1.0,1.0,1.0],"min":[-0.1,0.0,0.0]})");
    EXPECT_EQ(info["zero_area"], 1);
    EXPECT_EQ(info["non_finite_vertices"], 1);
    EXPECT_EQ(info["zero_normals"], 0);
    EXPECT_EQ(info["problems"], nlohmann::json::parse(R"([
        {"kind": "non-finite-vertex", "triangle": 12, "line": 17, "cause": {"index": 9, "line": 15}},
        {"kind": "zero-area", "triangle": 13, "line": 18}])"));
    EXPECT_CONTAINS(run_nancast({"info", path}).out, "triangle 12, line 17: vertex 9, line 15\n");
    EXPECT_CONTAINS(run_nancast({"info", folder.write("cube.obj", cube_obj)}).out, "no problems\n");
}

TEST(Info, ListsTheFirstHundredOfEachKind) {
    const ScratchFolder folder;
    std::string obj = "v 0 0 0\n";
    for (int i = 0; i < 150; ++i) obj += "f 1 1 1\n";
    const nlohmann::json info = info_json(folder.write("a.obj", obj));
    EXPECT_EQ(info["zero_area"], 150);
    EXPECT_EQ(info["problems"].size(), 100U);
}

TEST(Info, ABadFileIsOneLineAndStatusTwo) {
    const ScratchFolder folder;
    const std::string path = folder.write("a.obj", cube_obj + "f 1 2 9\n");
    const Outcome refused = run_nancast({"info", path, "--json"});
    EXPECT_EQ(refused.status, 2);
    EXPECT_EQ(refused.out, "");
    EXPECT_EQ(refused.err, "nancast: " + path +
                               ": line 15: vertex index 9 is out of range: the file has 8 "
                               "(--skip-bad draws the rest)\n");
    const Outcome skipped = run_nancast({"info", path, "--skip-bad"});
    EXPECT_CONTAINS(skipped.out, "12 triangles");
    EXPECT_CONTAINS(skipped.err, "left out 1 face");
}

void expect_manifest_bound(const nlohmann::json& actual, std::string_view expected) {
    const std::vector<std::string_view> numbers = split(expected, ' ');
    for (size_t axis = 0; axis < 3; ++axis) {
        const double value = std::stod(std::string(numbers.at(axis)));
        EXPECT_NEAR(actual.at(axis).get<double>(), value, 1e-6 * std::max(1.0, std::abs(value)));
    }
}

TEST(Info, AgreesWithTheManifestsOfTheSampleMeshes) {
    const std::optional<Path> meshes = test_meshes();
    if (!meshes) GTEST_SKIP() << "NANCAST_TEST_MESHES is not set";
    size_t checked = 0;
    for (const Path& folder : {*meshes / "formats", *meshes / "bench"}) {
        const std::string manifest = read_file(folder / "MANIFEST.tsv");
        for (const std::string_view row : split(trim(manifest), '\n')) {
            const std::vector<std::string_view> cells = split(row, '\t');
            if (cells[0] == "file") continue;
            SCOPED_TRACE(cells[0]);
            const nlohmann::json info = info_json(folder / cells[0]);
            const std::pair<const char*, size_t> columns[] = {{"triangles", 5},
                                                              {"zero_area", 8},
                                                              {"non_finite_vertices", 9},
                                                              {"zero_normals", 10}};
            for (const auto& [key, column] : columns) {
                if (cells.at(column).empty()) continue;
                EXPECT_EQ(info[key].dump(), cells[column]) << key;
            }
            ASSERT_EQ(info["bounds"].is_null(), cells[6].empty());
            ++checked;
            if (cells[6].empty()) continue;
            expect_manifest_bound(info["bounds"]["min"], cells[6]);
            expect_manifest_bound(info["bounds"]["max"], cells[7]);
        }
    }
    EXPECT_GT(checked, 0U);
}

}  // namespace
}  // namespace nancast::test
