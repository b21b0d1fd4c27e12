#include "scene/samples/gltf_writer.h"

#include <draco/compression/encode.h>
#include <draco/mesh/triangle_soup_mesh_builder.h>
#include <fmt/core.h>
#include <meshoptimizer.h>

#include "base/bytes.h"
#include "base/text.h"

namespace nancast::test {
namespace {

constexpr Vec3 square_corners[] = {{0, 0, 0}, {2, 0, 0}, {2, 3, 0}, {0, 3, 0}};

std::string encode_base64(std::string_view bytes) {
    constexpr std::string_view digits =
        "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const auto byte = [&](size_t at) -> unsigned {
        return at < bytes.size() ? static_cast<uint8_t>(bytes[at]) : 0;
    };
    std::string text;
    for (size_t bit = 0; bit < 8 * bytes.size(); bit += 6) {
        text += digits[(byte(bit / 8) << 8 | byte(bit / 8 + 1)) >> (10 - bit % 8) & 63];
    }
    return text.append((4 - text.size() % 4) % 4, '=');
}

}  // namespace

void GltfWriter::add_view(std::string_view bytes, std::string_view more) {
    views.push_back(fmt::format(R"({{"buffer": 0, "byteOffset": {}, "byteLength": {}{}}})",
                                binary.size(), bytes.size(), more));
    binary.append(bytes).append((4 - bytes.size() % 4) % 4, '\0');
}

void GltfWriter::add_accessor_of_last_view(size_t count, std::string_view type, int component,
                                           std::string_view more) {
    accessors.push_back(
        fmt::format(R"({{"bufferView": {}, "componentType": {}, "type": "{}", "count": {}{}}})",
                    views.size() - 1, component, type, count, more));
}

void GltfWriter::add_meshopt_view(std::string_view bytes, size_t stride, bool indices,
                                  std::string_view more) {
    const size_t count = bytes.size() / stride;
    std::string packed(1024 + 4 * bytes.size(), '\0');
    auto* out = reinterpret_cast<unsigned char*>(packed.data());
    packed.resize(
        indices ? meshopt_encodeIndexBuffer(out, packed.size(),
                                            reinterpret_cast<const unsigned*>(bytes.data()), count)
                : meshopt_encodeVertexBuffer(out, packed.size(), bytes.data(), count, stride));
    add_view(packed);
    views.back().pop_back();
    views.back() = fmt::format(
        R"({{"buffer": 1, "byteLength": {}, "extensions": {{"EXT_meshopt_compression": )"
        R"({}, "byteStride": {}, "count": {}, "mode": "{}"{}}}}}}})",
        bytes.size(), views.back(), stride, count, indices ? "TRIANGLES" : "ATTRIBUTES", more);
}

void GltfWriter::set_primitives(std::string_view primitives) {
    members["meshes"] = fmt::format(R"([{{"primitives": [{}]}}])", primitives);
}

std::string GltfWriter::json(std::string_view uri) const {
    std::string text = fmt::format(
        "{{\"buffers\": [{{{}\"byteLength\": {}}}],\n\"bufferViews\": [{}],\n\"accessors\": [{}]",
        uri.empty() ? "" : fmt::format(R"("uri": "{}", )", uri), binary.size(), join(views, ", "),
        join(accessors, ", "));
    for (const auto& [key, value] : members) text += fmt::format(",\n\"{}\": {}", key, value);
    return text + "}";
}

std::string GltfWriter::gltf() const {
    return json("data:application/octet-stream;base64," + encode_base64(binary));
}

std::string GltfWriter::glb() const {
    return pack_glb(json(""), binary);
}

GltfWriter gltf_triangle() {
    GltfWriter gltf;
    gltf.add_accessor<Vec3>({{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, "VEC3", gltf_float);
    gltf.set_primitives(R"({"attributes": {"POSITION": 0}})");
    return gltf;
}

GltfWriter gltf_meshopt_square() {
    // The exponential filter has the exponent in the top byte: 0x01000001 is 1 x 2^1.
    const std::vector<uint32_t> filtered{0, 0, 0, 0x01000001, 0, 0, 2, 3, 0, 0, 0xff000006, 0};
    GltfWriter gltf;
    gltf.add_meshopt_view(bytes_of(filtered), sizeof(Vec3), false, R"(, "filter": "EXPONENTIAL")");
    gltf.add_accessor_of_last_view(4, "VEC3", gltf_float);
    gltf.add_meshopt_view(bytes_of<uint32_t>({0, 1, 2, 0, 2, 3}), 4, true);
    gltf.add_accessor_of_last_view(6, "SCALAR", gltf_u32);
    gltf.set_primitives(R"({"attributes": {"POSITION": 0}, "indices": 1})");
    gltf.members["extensionsRequired"] = R"(["EXT_meshopt_compression"])";
    return gltf;
}

GltfWriter gltf_draco_square() {
    draco::TriangleSoupMeshBuilder builder;
    builder.Start(2);
    const int id = builder.AddAttribute(draco::GeometryAttribute::POSITION, 3, draco::DT_FLOAT32);
    for (uint32_t i = 0; i < 2; ++i) {
        builder.SetAttributeValuesForFace(id, draco::FaceIndex(i), &square_corners[0],
                                          &square_corners[i + 1], &square_corners[i + 2]);
    }
    draco::EncoderBuffer packed;
    draco::Encoder().EncodeMeshToBuffer(*builder.Finalize(), &packed);

    GltfWriter gltf;
    gltf.add_view({packed.data(), packed.size()});
    gltf.accessors = {R"({"componentType": 5126, "type": "VEC3", "count": 4})",
                      R"({"componentType": 5123, "type": "SCALAR", "count": 6})"};
    gltf.set_primitives(R"({"attributes": {"POSITION": 0}, "indices": 1, "extensions":
        {"KHR_draco_mesh_compression": {"bufferView": 0, "attributes": {"POSITION": 0}}}})");
    gltf.members["extensionsRequired"] = R"(["KHR_draco_mesh_compression"])";
    return gltf;
}

std::string pack_glb(std::string json, std::string binary) {
    json.append((4 - json.size() % 4) % 4, ' ');
    binary.append((4 - binary.size() % 4) % 4, '\0');
    std::string bytes = "glTF";
    for (const size_t word : {size_t{2}, 28 + json.size() + binary.size(), json.size()}) {
        append_number(bytes, static_cast<uint32_t>(word));
    }
    bytes.append("JSON").append(json);
    append_number(bytes, static_cast<uint32_t>(binary.size()));
    return bytes.append("BIN\0", 4).append(binary);
}

}  // namespace nancast::test
