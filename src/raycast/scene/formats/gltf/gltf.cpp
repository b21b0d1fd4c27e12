#include <algorithm>

#include "base/bytes.h"
#include "base/text.h"
#include "raycast/scene/formats/gltf/nodes.h"

namespace nancast {
namespace {

struct GltfContainer {
    std::string json;
    Place json_place{Place::Unit::line, 1};
    std::optional<GltfBytes> binary{};
};

GltfContainer open_glb(std::string_view bytes, const MeshDraft& draft) {
    const auto at_byte = [](size_t offset) { return Place{Place::Unit::byte, offset}; };
    const auto word = [&](size_t offset) -> size_t {
        return load_number<uint32_t>(&bytes[offset]);
    };
    constexpr size_t json_start = 20;
    if (bytes.size() < json_start)
        draft.refuse(at_byte(bytes.size()), "the file is truncated in its header");
    if (word(4) != 2) draft.refuse(at_byte(4), "this is GLB version {}; only 2 is read", word(4));
    if (bytes.substr(16, 4) != "JSON") draft.refuse(at_byte(16), "the first chunk is not JSON");
    if (word(12) > bytes.size() - json_start) {
        draft.refuse(at_byte(bytes.size()), "the file is truncated in its JSON");
    }
    const std::string_view json = bytes.substr(json_start, word(12));
    GltfContainer container{std::string(json.substr(0, json.find('\0'))), at_byte(json_start)};

    // A binary chunk that is short or missing is reported later, as a truncated buffer.
    size_t at = json_start + json.size();
    for (; at + 8 <= bytes.size(); at += 8 + word(at)) {
        if (bytes.substr(at + 4, 4) != std::string_view("BIN\0", 4)) continue;
        container.binary = GltfBytes{bytes.substr(at + 8, word(at)), 0, at_byte(at + 8), true};
        return container;
    }
    if (word(8) > bytes.size()) container.binary = GltfBytes{{}, 0, at_byte(bytes.size()), true};
    return container;
}

void check_gltf_requirements(const GltfValue& root) {
    const GltfValue version = root["asset"]["version"];
    if (!version.text().starts_with("2")) {
        version.refuse("is {}; only glTF 2 is read", quoted_excerpt(version.text()));
    }
    // First come the extensions that nancast reads, then those that don't affect the geometry.
    constexpr std::string_view known[] = {"KHR_draco_mesh_compression",
                                          "EXT_meshopt_compression",
                                          "KHR_meshopt_compression",
                                          "KHR_mesh_quantization",
                                          "EXT_mesh_gpu_instancing",
                                          "KHR_materials_",
                                          "KHR_texture_",
                                          "EXT_texture_",
                                          "MSFT_texture_",
                                          "KHR_lights_",
                                          "EXT_lights_",
                                          "KHR_techniques_",
                                          "KHR_animation_",
                                          "KHR_xmp"};
    const GltfValue required = root["extensionsRequired"];
    for (size_t i = 0; i < required.size(); ++i) {
        const std::string_view name = required[i].text();
        if (std::ranges::none_of(known, [&](auto start) { return name.starts_with(start); })) {
            required[i].refuse("is {}, which nancast doesn't read", quoted_excerpt(name));
        }
    }
}

}  // namespace

void read_gltf(std::string bytes, MeshDraft& draft) {
    GltfContainer container;
    if (bytes.starts_with("glTF")) {
        container = open_glb(bytes, draft);
    } else {
        container.json = decode_text(std::move(bytes), draft.mesh.name);
    }
    const GltfJson json(std::move(container.json), container.json_place, draft);
    check_gltf_requirements(json.root());
    GltfBuffers buffers(container.binary, draft);
    read_gltf_scene(json.root(), buffers, draft);
    unshare_corners(draft.mesh.normals);
    unshare_corners(draft.mesh.colors);
    unshare_corners(draft.mesh.uvs);
}

}  // namespace nancast
