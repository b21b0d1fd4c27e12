#include "scene/samples/writers.h"

#include <fmt/core.h>

#include <limits>
#include <optional>
#include <random>

#include "base/bytes.h"
#include "scene/samples/gltf_writer.h"

namespace nancast::test {
namespace {

std::string spaced(Vec3 v) {
    return fmt::format("{} {} {}", v.x, v.y, v.z);
}

std::string as_obj(const Mesh& mesh) {
    std::string text;
    for (const Vec3 v : mesh.positions) text += fmt::format("v {}\n", spaced(v));
    for (const Vec3 v : mesh.normals.values) text += fmt::format("vn {}\n", spaced(v));
    for (const Vec2 v : mesh.uvs.values) text += fmt::format("vt {} {}\n", v.x, v.y);
    for (const Corners& face : mesh.faces) {
        text += "f";
        for (const U32 index : face.index) text += fmt::format(" {0}/{0}/{0}", index + 1);
        text += "\n";
    }
    return text;
}

template <class Real>
std::string as_ply(const Mesh& mesh, std::optional<std::endian> order) {
    const char* format = !order                      ? "ascii"
                         : order == std::endian::big ? "binary_big_endian"
                                                     : "binary_little_endian";
    std::string bytes =
        fmt::format("ply\nformat {} 1.0\nelement vertex {}\n", format, mesh.positions.size());
    for (const char* name : {"x", "y", "z", "nx", "ny", "nz", "s", "t"}) {
        bytes += fmt::format("property {} {}\n", sizeof(Real) == 4 ? "float" : "double", name);
    }
    bytes += fmt::format("element face {}\nproperty list uchar uint vertex_indices\nend_header\n",
                         mesh.faces.size());
    const auto put = [&](auto number) {
        order ? append_number(bytes, number, *order) : void(bytes += fmt::format("{} ", number));
    };
    for (size_t i = 0; i < mesh.positions.size(); ++i) {
        const Vec3 p = mesh.positions[i], n = mesh.normals.values[i];
        const Vec2 uv = mesh.uvs.values[i];
        for (const Real value : {p.x, p.y, p.z, n.x, n.y, n.z, uv.x, uv.y}) put(value);
        if (!order) bytes += "\n";
    }
    for (const Corners& face : mesh.faces) {
        put(uint8_t{3});
        for (const U32 index : face.index) put(index);
        if (!order) bytes += "\n";
    }
    return bytes;
}

std::string as_text_stl(const Mesh& mesh) {
    std::string text = "solid sample\n";
    for (const Corners& face : mesh.faces) {
        text += "facet normal 0 0 1\nouter loop\n";
        for (const U32 index : face.index)
            text += fmt::format("vertex {}\n", spaced(mesh.positions[index]));
        text += "endloop\nendfacet\n";
    }
    return text + "endsolid sample\n";
}

std::string as_binary_stl(const Mesh& mesh) {
    std::string bytes = fmt::format("{:80}", "solid, yet binary");
    append_number(bytes, static_cast<uint32_t>(mesh.faces.size()));
    for (const Corners& face : mesh.faces) {
        append_number(bytes, Vec3{0, 0, 1});
        for (const U32 index : face.index) append_number(bytes, mesh.positions[index]);
        append_number(bytes, uint16_t{0});
    }
    return bytes;
}

GltfWriter as_gltf(const Mesh& mesh) {
    GltfWriter gltf;
    gltf.add_accessor(mesh.positions, "VEC3", gltf_float);
    gltf.add_accessor(mesh.normals.values, "VEC3", gltf_float);
    gltf.add_accessor(mesh.uvs.values, "VEC2", gltf_float);
    std::vector<U32> indices;
    for (const Corners& face : mesh.faces)
        indices.insert(indices.end(), face.index, face.index + 3);
    gltf.add_accessor(indices, "SCALAR", gltf_u32);
    gltf.set_primitives(
        R"({"attributes": {"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2}, "indices": 3})");
    return gltf;
}

}  // namespace

Mesh random_mesh(unsigned seed, size_t vertices, size_t faces) {
    using Limits = std::numeric_limits<float>;
    const float odd[] = {
        Limits::quiet_NaN(),  -Limits::quiet_NaN(), Limits::infinity(), -Limits::infinity(), -0.0F,
        Limits::denorm_min(), Limits::max()};
    std::mt19937 random(seed);
    const auto number = [&] {
        return random() % 16 == 0 ? odd[random() % std::size(odd)]
                                  : std::uniform_real_distribution<float>(-100, 100)(random);
    };
    Mesh mesh;
    for (size_t i = 0; i < vertices; ++i) {
        mesh.positions.push_back({number(), number(), number()});
        mesh.normals.values.push_back({number(), number(), number()});
        mesh.uvs.values.push_back({number(), number()});
    }
    mesh.faces.resize(faces);
    for (Corners& face : mesh.faces) {
        for (U32& index : face.index) index = static_cast<U32>(random() % vertices);
    }
    return mesh;
}

std::vector<MeshFile> in_every_format(const Mesh& mesh) {
    const GltfWriter gltf = as_gltf(mesh);
    return {{"text.obj", as_obj(mesh)},
            {"text.ply", as_ply<float>(mesh, std::nullopt)},
            {"little.ply", as_ply<float>(mesh, std::endian::little)},
            {"big.ply", as_ply<double>(mesh, std::endian::big)},
            {"text.stl", as_text_stl(mesh)},
            {"binary.stl", as_binary_stl(mesh)},
            {"text.gltf", gltf.gltf()},
            {"binary.glb", gltf.glb()}};
}

}  // namespace nancast::test
