#include "base/bytes.h"
#include "scene/reading.h"
#include "scene/samples/writers.h"

namespace nancast::test {
namespace {

const std::string ply_header =
    "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float "
    "z\n"
    "element face 2\nproperty list uchar int vertex_indices\nend_header\n";
const std::string ply_points = "0 0 0\n1 0 0\n1 1 0\n0 1 0\n";
const std::string ply_square = ply_header + ply_points + "3 0 1 2\n3 0 2 3\n";

template <class Real, class Length, class Index>
std::string binary_ply(const std::string& real, const std::string& list, std::endian order,
                       const std::vector<std::vector<int>>& faces) {
    std::string bytes =
        replaced(ply_header, "ascii",
                 order == std::endian::big ? "binary_big_endian" : "binary_little_endian");
    bytes = replaced(replaced(bytes, "float", real), "uchar int", list);
    bytes = replaced(bytes, "face 2", "face " + std::to_string(faces.size()));
    for (const int value : {10, 0, 0, 11, 0, 0, 11, 1, 0, 10, 1, 0})
        append_number(bytes, static_cast<Real>(value), order);
    for (const std::vector<int>& face : faces) {
        append_number(bytes, static_cast<Length>(face.size()), order);
        for (const int index : face) append_number(bytes, static_cast<Index>(index), order);
    }
    return bytes;
}

std::string plain_binary_ply(const std::vector<std::vector<int>>& faces) {
    return binary_ply<float, uint8_t, int32_t>("float", "uchar int", std::endian::little, faces);
}

TEST(Ply, ReadsAnyScalarTypeInEitherByteOrder) {
    for (const std::endian order : {std::endian::little, std::endian::big}) {
        for (const auto& faces :
             {std::vector<std::vector<int>>{{0, 1, 2}, {0, 2, 3}}, {{0, 1, 2, 3}}}) {
            for (const std::string& bytes :
                 {binary_ply<int8_t, uint16_t, uint8_t>("char", "ushort uint8", order, faces),
                  binary_ply<int16_t, uint32_t, uint16_t>("int16", "uint ushort", order, faces),
                  binary_ply<uint32_t, int32_t, int64_t>("uint", "int int64", order, faces),
                  binary_ply<double, uint8_t, float>("float64", "uchar float", order, faces)}) {
                const Mesh mesh = parsed(bytes, "a.ply");
                EXPECT_EQ(faces_of(mesh), "0 1 2, 0 2 3");
                EXPECT_TRUE(is_near(mesh.positions.at(2), {11, 1, 0}));
                EXPECT_TRUE(mesh.warnings.empty());
            }
        }
    }
}

TEST(Ply, BinaryDataMayStartWithALineFeed) {
    const std::string bytes = binary_ply<uint8_t, uint8_t, uint8_t>(
        "uchar", "uchar uchar", std::endian::little, {{0, 1, 2}});
    const size_t body = bytes.find("end_header\n") + 11;
    ASSERT_EQ(bytes[body], '\n');
    const std::string header = bytes.substr(0, body);
    for (const std::string& saved :
         {header, replaced(header, "\n", "\r"), replaced(header, "\n", "\r\n"),
          replaced(header, "end_header", "end_header\r")}) {
        const Mesh mesh = parsed(saved + bytes.substr(body), "a.ply");
        EXPECT_TRUE(is_near(mesh.positions.at(0), {10, 0, 0}));
        EXPECT_EQ(mesh.position_places.at(3), (Place{Place::Unit::byte, saved.size() + 9, 0, 3}));
        EXPECT_EQ(mesh.face_places.at(0).number, saved.size() + 12);
    }
}

TEST(Ply, ElementsAndPropertiesComeInAnyOrder) {
    const Mesh mesh = parsed(
        "ply\nformat ascii 1.0\nCreated by a script\nelement camera 1\nproperty list uchar float "
        "k\nelement nothing 99999999999\n"
        "element face 1\nproperty uchar red\nproperty list uchar float texcoord\nproperty uchar "
        "green\nproperty uchar blue\n"
        "property list uchar int vertex_index\ncomment between\nelement vertex 3\nproperty float "
        "nz\nproperty float Z\n"
        "property list uchar int tags\nproperty float y\nproperty float nx\nproperty float "
        "x\nproperty float ny\n"
        "property ushort blue\nproperty ushort green\nproperty ushort red\nend_header\n2 1 1\n255 "
        "6 0 0 1 0 0.5 0.25 128 0 3 2 1 0\n"
        "1 3 0 2 0 1 0 0 0 65535\n\n1 6 2 9 9 5 0\n4 0 0 0 0\n-1 9 0 8 0 7 0 0 0 0\n",
        "a.ply");
    EXPECT_EQ(faces_of(mesh), "2 1 0");
    EXPECT_TRUE(is_near(mesh.positions.at(1), {4, 5, 6}));
    EXPECT_TRUE(is_near(value_at(mesh, mesh.normals, 0, 0), {0, 0, -1}));
    EXPECT_TRUE(is_near(mesh.colors.values.at(0), {1, 0, 0}));
    EXPECT_TRUE(is_near(mesh.face_colors.at(0), {1, 0.2158605, 0}));
    EXPECT_EQ(value_at(mesh, mesh.uvs, 0, 2).y, 0.25F);
    EXPECT_EQ(mesh.describe(mesh.normals.places.at(2)), "line 32");
}

TEST(Ply, StripsKeepOneWindingAndRestart) {
    const std::string header = replaced(ply_header, "face 2", "tristrips 1");
    EXPECT_EQ(faces_of(parsed(header + ply_points + "9 0 1 3 2 -1 3 2 1 -1\n", "a.ply")),
              "0 1 3, 3 1 2, 3 2 1");
}

TEST(Ply, AnIndexOutOfRangeIsAnErrorOrSkipped) {
    for (const int index : {4, -1}) {
        const std::string bytes = plain_binary_ply({{0, 1, 2}, {0, index, 3}, {0, 2, 3}});
        EXPECT_CONTAINS(refusal(bytes, "a.ply"),
                        "a.ply: byte " + std::to_string(bytes.size() - 26) + ": vertex index " +
                            std::to_string(index) + " is out of range");
        const Mesh rest = parsed(bytes, "a.ply", {.skip_bad = true});
        EXPECT_EQ(faces_of(rest), "0 1 2, 0 2 3");
        EXPECT_EQ(rest.face_places.at(1).number, bytes.size() - 13);
    }
}

TEST(Ply, VerticesBeforeACutKeepTheirColorsAndPlaces) {
    const Mesh mesh = parsed(
        "ply\nformat ascii 1.0\nelement face 1\nproperty list uchar int vertex_indices\nelement "
        "vertex 2\n"
        "property float x\nproperty float y\nproperty float z\nproperty uchar r\nproperty uchar g\n"
        "property uchar b\nend_header\n3 0 0 0\n1 2 3 255 0 0\n",
        "a.ply", {.skip_bad = true});
    EXPECT_TRUE(is_near(value_at(mesh, mesh.colors, 0, 0), {1, 0, 0}));
    EXPECT_EQ(mesh.colors.places.at(0).number, 14U);
}

TEST(Ply, DataThatDisagreesWithTheHeaderNeverPasses) {
    EXPECT_CONTAINS(refusal(replaced(ply_square, "1 0 0\n", "1 0 0 7\n"), "a.ply"),
                    "line 11: the values of this 'vertex' record don't match");
    EXPECT_CONTAINS(refusal(replaced(ply_square, "1 0 0\n", "1 0\n"), "a.ply"),
                    "line 11: the values");
    EXPECT_CONTAINS(refusal(replaced(ply_square, "vertex 4", "vertex 3"), "a.ply"), "line 13");
    EXPECT_CONTAINS(refusal(replaced(ply_square, "float z", "half z"), "a.ply"),
                    "line 6: 'half' is not a PLY type");
    EXPECT_CONTAINS(refusal(replaced(ply_square, "float z", "float w"), "a.ply"),
                    "line 3: the vertices have no x, y and z");
    EXPECT_CONTAINS(refusal(replaced(ply_square, "vertex_indices", "corners"), "a.ply"),
                    "no list named vertex_indices");
    EXPECT_CONTAINS(only_warning(parsed(replaced(ply_square, "face 2", "face 1"), "a.ply")),
                    "line 15: left out the data from here on");
}

TEST(Ply, HugeCountsAreRefusedAtOnce) {
    EXPECT_CONTAINS(refusal(replaced(ply_square, "face 2", "face 4000000000"), "a.ply"),
                    "line 7: 4,000,000,000 triangles are past the limit of 250,000,000");
    const std::string promise =
        replaced(plain_binary_ply({{0, 1, 2}}), "vertex 4", "vertex 700000000");
    EXPECT_CONTAINS(refusal(promise, "a.ply"),
                    "line 3: the file is truncated: the header promises 700,000,000 records");
    EXPECT_LE(parsed(promise, "a.ply", {.skip_bad = true}).positions.capacity(), 16U);
}

const std::string stl_facet =
    "facet normal 0 0 0\n outer loop\n  vertex 0 0 0\n  vertex 1 0 0\n  vertex 0 1 0\n "
    "endloop\nendfacet\n";
const std::string stl_solid = "solid a facet of it\n" + stl_facet + "endsolid a facet of it\n";

TEST(Stl, ReadsSeveralSolidsHoweverTheyAreWritten) {
    const std::string two = stl_solid + stl_solid;
    std::string upper = two;
    for (char& c : upper) c = c >= 'a' ? static_cast<char>(c - 32) : c;
    for (const std::string& text :
         {two, upper, replaced(two, "\n", "\r\n"), replaced(two, "\n", " "), "\xef\xbb\xbf" + two,
          replaced(two, "end", "end "), " \n" + two + '\0'}) {
        const Mesh mesh = parsed(text, "a.STL");
        EXPECT_EQ(faces_of(mesh), "0 1 2, 3 4 5") << text;
        EXPECT_TRUE(mesh.normals.values.empty());
        EXPECT_EQ(mesh.zero_facet_normals, 2U);
    }
    const Mesh mesh = parsed(two, "a.stl");
    EXPECT_EQ(mesh.face_places.at(1).number, 11U);
    EXPECT_EQ(mesh.position_places.at(4), (Place{Place::Unit::line, 14, 0, 5}));
    EXPECT_CONTAINS(refusal(replaced(two, "vertex 1 0 0", "vertex 1 0"), "a.stl"),
                    "a.stl: line 6: 'vertex' is not a number");
}

TEST(Stl, TheCountOfABinaryFileIsCheckedAgainstItsSize) {
    const std::string bytes = in_every_format(random_mesh(1, 5, 3)).at(5).bytes;
    ASSERT_TRUE(bytes.starts_with("solid"));
    const auto with_count = [&](uint32_t count) {
        std::string start = bytes.substr(0, 80);
        append_number(start, count);
        return start + bytes.substr(84);
    };
    const Mesh padded = parsed(bytes + "\n", "a.stl");
    EXPECT_EQ(padded.faces.size(), 3U);
    EXPECT_EQ(padded.position_places.at(5), (Place{Place::Unit::byte, 84 + 50 + 36, 0, 6}));
    EXPECT_CONTAINS(only_warning(parsed(with_count(0), "a.stl")),
                    "counts 0 facets, and the file has room for 3; read 3");
    EXPECT_CONTAINS(only_warning(parsed(with_count(2), "a.stl")), "room for 3; read 2");
    EXPECT_CONTAINS(refusal(with_count(0xffffffff), "a.stl"),
                    "byte 234: the file is truncated: the header promises 4,294,967,295 facets");
}

}  // namespace
}  // namespace nancast::test
