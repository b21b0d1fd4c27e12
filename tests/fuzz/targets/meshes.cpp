#include "fuzz/targets/targets.h"
#include "raycast/scene/formats/mtl.h"
#include "raycast/scene/inspect.h"
#include "raycast/scene/read.h"
#include "scene/samples/gltf_writer.h"
#include "scene/samples/soundness.h"
#include "scene/samples/writers.h"

namespace nancast::test {
namespace {

/// Half of all inputs are read with `skip_bad`. The folder doesn't exist, so no buffer is found.
void fuzz_mesh(std::string_view input, const char* name, bool skip_bad) {
    const Mesh mesh =
        parse_mesh(std::string(input), Path("no-such-folder") / name, {.skip_bad = skip_bad});
    const std::string unsound = unsoundness_of(mesh);
    check_property(unsound.empty(), unsound);
    const Inspection inspection = inspect(mesh);
    for (const uint32_t face : non_finite_faces(mesh)) {
        check_property(
            (inspection.face_problems[face] & mask_of(ProblemKind::non_finite_vertex)) != 0,
            "info lists each face that can't be drawn");
    }
}

bool is_odd_sized(std::string_view input) {
    return input.size() % 2 == 1;
}

std::vector<std::string> seeds_in_format(std::string_view extension,
                                         std::vector<std::string> seeds) {
    for (const MeshFile& file : in_every_format(random_mesh(1, 4, 3))) {
        if (file.name.ends_with(extension)) seeds.push_back(file.bytes);
    }
    return seeds;
}

std::vector<std::string> obj_seeds() {
    return seeds_in_format(".obj",
                           {"\xef\xbb\xbf# L\r\nmtllib a b.mtl\r\nusemtl a\r\nv 0 0 0 1 0 0\r\nv 2 "
                            "0 0\r\nv 2 1 0 1\r\nv 1 1 0\r\nv 1 2 0\r\n"
                            "v 0 2 0\r\nvn -nan(ind) 1.#QNAN +inf\r\ng x\r\nf -4//1 -3//1 "
                            "\\\r\n-2//1 -1//1 1//1 2//1\r\nl 1 2\r\n",
                            "f 1 2 3\rv 500000,25 4000000,5 1\rv 500001,125 4000000,1 1D+00\rv "
                            "500000 4000001 1\rnewmtl a b\rKd 1 0 0\rKd 1\rKd xyz 1\r"});
}

std::vector<std::string> ply_seeds() {
    return seeds_in_format(
        ".ply",
        {"ply\nformat ascii 1.0\ncomment c\nelement face 2\nproperty list uchar int vertex_index\n"
         "property list uchar float texcoord\nproperty uchar red\nproperty uchar green\nproperty "
         "uchar blue\n"
         "element vertex 4\nproperty double x\nproperty short y\nproperty char z\nproperty ushort "
         "r\n"
         "property ushort g\nproperty ushort b\nelement edge 1\nproperty int a\nelement tristrips "
         "1\n"
         "property list int int vertex_indices\nend_header\n4 0 1 2 3 0 1 2 3\n3 0 1 2 6 0 0 1 0 1 "
         "1 9 9 9\n"
         "0 0 0 1 2 3\n4 0 0 1 2 3\n1 1 0 1 2 3\n0 4 0 1 2 3\n7\n8 0 1 2 3 -1 1 2 3\n"});
}

/// A mutation inside a GLB's JSON would break its length, so JSON, a NUL and then the buffer
/// stand for the GLB file of the two.
std::string unpacked(const GltfWriter& gltf) {
    return gltf.json("") + '\0' + gltf.binary;
}

void fuzz_gltf(std::string_view input) {
    const size_t end = input.find('\0');
    if (input.starts_with("glTF") || end == std::string_view::npos) {
        return fuzz_mesh(input, "fuzz.gltf", is_odd_sized(input));
    }
    const std::string binary(input.substr(end + 1));
    fuzz_mesh(pack_glb(std::string(input.substr(0, end)), binary), "fuzz.glb", is_odd_sized(input));
}

std::vector<std::string> gltf_seeds() {
    GltfWriter rich = gltf_triangle();
    rich.add_accessor<std::array<uint8_t, 4>>({{0, 1, 0, 0}, {1, 0, 0, 0}, {0, 0, 0, 0}}, "VEC4",
                                              gltf_u8);
    rich.accessors.emplace_back(
        R"({"bufferView": 1, "componentType": 5121, "normalized": true, "type": "VEC4", "count": 3})");
    rich.accessors.emplace_back(
        R"({"componentType": 5126, "type": "VEC3", "count": 3, "min": [NaN], "sparse": {"count": 1,
        "indices": {"bufferView": 1, "componentType": 5121}, "values": {"bufferView": 0, "byteOffset": 12}}})");
    rich.set_primitives(
        R"({"attributes": {"POSITION": 0, "NORMAL": 3, "JOINTS_0": 1, "WEIGHTS_0": 2}, "mode": 5,
        "targets": [{"POSITION": 3}]}, {"attributes": {"POSITION": 0, "COLOR_0": 2}, "mode": 6, "material": 0})");
    rich.members["materials"] = R"([{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}])";
    rich.members["skins"] = R"([{"joints": [0, 1]}])";
    rich.members["scenes"] = R"([{"nodes": [0]}])";
    rich.members["nodes"] = R"([{"children": [1, 2], "scale": [-1, 1, 1], "rotation": [0, 0, 1, 0]},
        {"mesh": 0, "skin": 0, "weights": [0.5], "matrix": [1,0,0,0, 0,1,0,0, 0,0,1,0, 1,2,3,1]},
        {"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 0, "ROTATION": 2}}}}])";
    return seeds_in_format(".glb", {unpacked(rich), unpacked(gltf_meshopt_square()),
                                    unpacked(gltf_draco_square()), gltf_triangle().gltf()});
}

/// Each input is also read as a material library.
void fuzz_obj(std::string_view input) {
    try {
        MeshDraft draft("fuzz.obj", {});
        ObjMaterials materials;
        parse_mtl(input, 0, draft, materials);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): the OBJ reader has the last word.
    }
    fuzz_mesh(input, "fuzz.obj", is_odd_sized(input));
}

}  // namespace

std::vector<FuzzTarget> mesh_fuzz_targets() {
    return {
        {"obj", fuzz_obj, obj_seeds},
        {"ply", [](std::string_view input) { fuzz_mesh(input, "fuzz.ply", is_odd_sized(input)); },
         ply_seeds},
        {"stl", [](std::string_view input) { fuzz_mesh(input, "fuzz.stl", is_odd_sized(input)); },
         [] { return seeds_in_format(".stl", {}); }},
        {"gltf", fuzz_gltf, gltf_seeds}};
}

}  // namespace nancast::test
