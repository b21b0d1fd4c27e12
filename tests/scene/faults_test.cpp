// A fault in something that the picture can do without is a note. One that may shift the geometry
// is never silent.
#include <fmt/core.h>

#include "base/text.h"
#include "scene/reading.h"
#include "scene/samples/gltf_writer.h"
#include "scene/samples/writers.h"

namespace nancast::test {
namespace {

const std::string three_vertices = "v 0 0 0\nv 1 0 0\nv 0 1 0\n";

/// A letter for each face: y if it has the attribute, else n.
template <class T>
std::string faces_with(const Mesh& mesh, const Attribute<T>& attribute) {
    std::string letters;
    for (size_t face = 0; face < mesh.faces.size(); ++face) {
        letters += mesh.corners_of(attribute, face).index[0] == no_index ? 'n' : 'y';
    }
    return letters;
}

TEST(ObjFaults, ABadNormalOrUvIndexCostsOnlyThatOfItsFace) {
    EXPECT_EQ(
        only_warning(parsed(three_vertices + "f 1//1 2//2 3//3\nf 3//3 2//2 1//1\n", "a.obj")),
        "a.obj: line 4: normal index 1 is out of range: the file has 0; "
        "left out the normals of this face and 1 more");
    for (const char* index : {"0", "2", "-2", "None", "nan", "1.5"}) {
        SCOPED_TRACE(index);
        const Mesh mesh = parsed(
            three_vertices +
                fmt::format("vt 0 0\nvn 0 0 1\nf 1/1/{0} 2/1/1 3/1/1\nf 1/1/1 2/{0}/1 3/1/1\n",
                            index),
            "a.obj");
        EXPECT_EQ(faces_with(mesh, mesh.normals), "ny");
        EXPECT_EQ(faces_with(mesh, mesh.uvs), "yn");
        EXPECT_CONTAINS(mesh.warnings.at(0), "line 6: ");
        EXPECT_CONTAINS(mesh.warnings.at(1), "left out the uvs of this face");
    }
}

TEST(ObjFaults, ABadNormalOrUvKeepsTheIndicesOfTheOthers) {
    for (const char* values : {"", "0 0 1 1", "x 0 1", "0.5 0,5 0", "**** 0 0"}) {
        SCOPED_TRACE(values);
        const Mesh mesh = parsed(
            three_vertices +
                fmt::format(
                    "f 1/2/2 2/1/2 3/2/1\nvn {0}\nvt {0}\nvn 0 1 0\nvt 1 1\nf 1/2/2 2/2/2 3/2/2\n",
                    values),
            "a.obj");
        EXPECT_EQ(faces_with(mesh, mesh.normals), "ny");
        EXPECT_EQ(faces_with(mesh, mesh.uvs), "ny");
        EXPECT_TRUE(is_near(value_at(mesh, mesh.normals, 1, 0), {0, 1, 0}));
        EXPECT_CONTAINS(mesh.warnings.at(0), "line 5: ");
        EXPECT_CONTAINS(mesh.warnings.at(1), "left out this uv");
    }
}

TEST(ObjFaults, ABadColourKeepsItsVertex) {
    for (const char* color : {"1 0", "red", "1 x 0", "1 0 0 1 1"}) {
        const Mesh mesh =
            parsed(fmt::format("v 0 0 0 1 0 0\nv 7 0 0 {}\nv 0 1 0\nf 1 2 3\n", color), "a.obj");
        EXPECT_TRUE(is_near(corner(mesh, 0, 1), {7, 0, 0})) << color;
        EXPECT_TRUE(is_near(value_at(mesh, mesh.colors, 0, 1), {0.8, 0.8, 0.8}));
        EXPECT_CONTAINS(only_warning(mesh), "line 2: ");
    }
}

TEST(ObjFaults, PointsAndLinesWrittenAsFacesAreLeftOut) {
    const Mesh mesh = parsed(three_vertices + "f 1 2 3\nl 1 2 9\nf 1\nf 2 9\nf\n", "a.obj");
    EXPECT_EQ(faces_of(mesh), "0 1 2");
    EXPECT_EQ(only_warning(mesh),
              "a.obj: line 6: a face has only 1 corner; left out this face and 2 more");
}

TEST(ObjFaults, ACutOrALostLineEndIsStillAnError) {
    for (const char* end : {"f 1 2", "vn 0 0", "v 0 0 0 1 1"}) {
        EXPECT_CONTAINS(refusal(three_vertices + end, "a.obj"), "may be truncated") << end;
    }
    for (const char* line : {"vn 0 0 1v 1 2 3\n", "vt 0 0 vt 1 1\n", "f 1/1 2/1 3/1v 1 2 3\n"}) {
        EXPECT_CONTAINS(refusal(three_vertices + line, "a.obj"), "is a line end missing?") << line;
    }
}

TEST(ObjFaults, AVertexAtTheEndOfAnotherStatementIsNoted) {
    const auto notes_for = [](const std::string& line) {
        return join(parsed(three_vertices + line + "\nf 1 2 3\n", "a.obj").warnings, "\n");
    };
    for (const char* line :
         {"l 1 2 v 5 5 5", "s 1v 5 5 5", "g part v 5 5 5 1 0 0", "usemtl steelv 5 5 5"})
        EXPECT_CONTAINS(notes_for(line), "if a line end is missing") << line;
    for (const char* line : {"l 1 2 3 1", "g part v 2", "# v 5 5 5"})
        EXPECT_EQ(notes_for(line), "") << line;
}

TEST(ObjFaults, ABackslashSwallowsNoStatement) {
    for (const char* line :
         {"g C:\\models\\\n", "o a \\ \r\n", "s 1\\\r", "l 1 2 \\\n", "g a \\\nv\n"}) {
        const Mesh mesh = parsed(line + three_vertices + "v 5 5 5\n" + line + "f 1 2 3\n", "a.obj");
        EXPECT_TRUE(is_near(inspect(mesh).bounds.max, {1, 1, 0})) << line;
    }
}

TEST(ObjFaults, ZeroedLinesAreNoted) {
    const std::string zeros(8, '\0'), rest = three_vertices + "f 1 2 3\n";
    EXPECT_CONTAINS(only_warning(parsed("v 5 5 5\n" + zeros + rest, "a.obj")),
                    "byte 8: the text has NUL bytes");
    EXPECT_TRUE(parsed(rest + zeros, "a.obj").warnings.empty());
}

TEST(StlFaults, FacetsThatMayBeMisalignedAreNeverSilent) {
    const std::string bytes = in_every_format(random_mesh(1, 5, 4)).at(5).bytes;
    const std::string header = bytes.substr(0, 80), facets = bytes.substr(88);
    for (const std::string& normal_x : {bytes_of<float>({0}), bytes_of<float>({0.6F})}) {
        EXPECT_CONTAINS(
            refusal(std::string(header).append(normal_x + facets), "a.stl", {.skip_bad = true}),
            "byte 80: the header has no usable count of facets");
    }
    EXPECT_CONTAINS(only_warning(parsed(std::string(bytes).insert(100, "\r"), "a.stl")),
                    "left out 1 byte after the last facet");
}

TEST(StlFaults, ABadFacetNormalIsANote) {
    for (const char* normal : {"", "0 0", "0 0 1 0", "**** 0 0", "0.0-1.0 0"}) {
        const Mesh mesh =
            parsed(fmt::format("solid\nfacet normal {}\nouter loop\nvertex 0 0 0\nvertex 1 0 0\n"
                               "vertex 0 1 0\nendloop\nendfacet\nendsolid\n",
                               normal),
                   "a.stl");
        EXPECT_TRUE(is_near(area_vector(mesh, 0), {0, 0, 0.5})) << normal;
        EXPECT_CONTAINS(only_warning(mesh), "line 2: a normal is not 3 numbers");
    }
}

const std::string rich_ply =
    "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float "
    "z\n"
    "property float nx\nproperty float ny\nproperty float nz\nproperty float quality\n"
    "element face 2\nproperty list uchar int vertex_indices\nproperty list uchar float texcoord\n"
    "property uchar red\nproperty uchar green\nproperty uchar blue\n"
    "element edge 1\nproperty int vertex1\nproperty int vertex2\nend_header\n"
    "0 0 0 0 0 1 0\n1 0 0 0 0 1 0\n1 1 0 0 0 1 0\n0 1 0 0 0 77 88\n"
    "3 0 1 2 6 0 0 1 0 1 1 255 0 0\n3 0 2 3 6 0 0 1 1 0 55 0 66 0\n"
    "0 3\n";

Mesh ply_with(std::string_view from, std::string_view to, const std::string& note) {
    Mesh mesh = parsed(replaced(rich_ply, from, to), "a.ply");
    EXPECT_CONTAINS(only_warning(mesh), note);
    return mesh;
}

TEST(PlyFaults, OnlyPositionsAndIndicesMustBeNumbers) {
    const Mesh flat =
        ply_with("77", "None", "line 24: 'None' is not a number; left out this normal");
    EXPECT_EQ(faces_with(flat, flat.normals), "yn");
    const Mesh whole = ply_with("88", "None", "left out this value");
    EXPECT_EQ(faces_with(whole, whole.normals), "yy");
    EXPECT_TRUE(
        is_near(ply_with("66", "x", "left out this colour").face_colors.at(1), {0.8, 0.8, 0.8}));
    for (const char* uvs : {"6 0 0 1 1 0 x", "2 0 0"}) {
        const Mesh mesh = ply_with("6 0 0 1 1 0 55", uvs, "left out the uvs of this face");
        EXPECT_EQ(faces_with(mesh, mesh.uvs), "yn");
    }
    EXPECT_CONTAINS(refusal(replaced(rich_ply, "0 0 0 77", "x 0 0 77"), "a.ply"),
                    "'x' is not a number");
    EXPECT_CONTAINS(refusal(replaced(rich_ply, "3 0 2 3", "3 0 x 3"), "a.ply"),
                    "'x' is not a number");
}

TEST(PlyFaults, LinesAreNotNeeded) {
    EXPECT_EQ(faces_of(ply_with("3 0 2 3", "2 0 9", "only 2 corners")), "0 1 2");
    EXPECT_EQ(ply_with("edge 1", "edge 1000", "left out what follows the faces").faces.size(), 2U);
    EXPECT_EQ(ply_with("\n0 3\n", "\n0 3 1\n", "left out what follows the faces").faces.size(), 2U);
}

TEST(GltfFaults, ABadAttributeMaterialOrLineIsANote) {
    const std::pair<const char*, const char*> cases[] = {
        {R"(, "NORMAL": 9})", "the normals of this primitive"},
        {R"(, "NORMAL": 1})", "the normals of this face"},
        {R"(, "TEXCOORD_0": 0})", "the uvs of this primitive"},
        {R"(, "COLOR_0": "red"})", "the colours of this primitive"},
        {R"(}, "material": -1)", "the material of this primitive"},
        {R"(}}, {"mode": 1, "indices": 9, "attributes": {"POSITION": 9})",
         "left out this primitive"}};
    for (const auto& [rest, note] : cases) {
        GltfWriter gltf = gltf_triangle();
        gltf.add_accessor<Vec3>({{0, 0, 1}}, "VEC3", gltf_float);
        gltf.set_primitives(fmt::format(R"({{"attributes": {{"POSITION": 0{}}})", rest));
        const Mesh mesh = parsed(gltf.glb(), "a.glb");
        EXPECT_EQ(faces_with(mesh, mesh.normals), "n") << rest;
        EXPECT_CONTAINS(only_warning(mesh), note);
    }
}

TEST(GltfFaults, DataThatWasOnlyANoteIsAnErrorOnceAPositionNeedsIt) {
    GltfWriter gltf = gltf_triangle();
    const size_t start = gltf.binary.size();
    gltf.add_meshopt_view(std::string(36, '\0'), 12, false);
    gltf.add_accessor_of_last_view(3, "VEC3", gltf_float);
    gltf.binary[start] = 0;
    gltf.set_primitives(
        R"({"attributes": {"POSITION": 0, "NORMAL": 1}}, {"attributes": {"POSITION": 1}})");
    EXPECT_CONTAINS(refusal(gltf.glb(), "a.glb"), "is corrupt");
}

TEST(GltfFaults, AMatrixBesideItsPartsIsNoted) {
    GltfWriter gltf = gltf_triangle();
    gltf.members["nodes"] =
        R"([{"mesh": 0, "scale": [2, 2, 2], "matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,0,1]}])";
    EXPECT_CONTAINS(only_warning(parsed(gltf.glb(), "a.glb")),
                    "nodes[0] has both a matrix and its parts");
}

}  // namespace
}  // namespace nancast::test
