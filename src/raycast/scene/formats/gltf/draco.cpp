#include "raycast/scene/formats/gltf/draco.h"

#include <draco/compression/decode.h>

namespace nancast {

DracoPrimitive::DracoPrimitive(const GltfValue& extension, GltfBuffers& buffers)
    : extension_(extension) {
    const GltfBytes bytes = buffers.view(extension["bufferView"]);
    place_ = bytes.place;
    if (bytes.data.size() < bytes.length) return;
    draco::DecoderBuffer buffer;
    buffer.Init(bytes.data.data(), bytes.data.size());
    auto decoded = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!decoded.ok()) {
        extension.refuse(fmt::format("cannot be decoded: {}", decoded.status().error_msg_string()));
    }
    mesh_ = std::move(decoded).value();
}

DracoPrimitive::~DracoPrimitive() = default;

GltfArray DracoPrimitive::indices() const {
    GltfArray array;
    for (uint32_t face = 0; mesh_ && face < mesh_->num_faces(); ++face) {
        for (const draco::PointIndex& point : mesh_->face(draco::FaceIndex(face))) {
            array.values.push_back(point.value());
        }
    }
    array.places.append(place_, {.records = array.size()});
    return array;
}

std::optional<GltfArray> DracoPrimitive::attribute(std::string_view name, const GltfValue& accessor,
                                                   size_t width) const {
    const GltfValue id = extension_["attributes"][name];
    if (!id) return std::nullopt;
    GltfArray array{width, {}, {}};
    if (!mesh_) return array;
    const draco::PointAttribute* source =
        mesh_->GetAttributeByUniqueId(static_cast<uint32_t>(id.whole()));
    if (source == nullptr || source->num_components() != width) {
        id.refuse("names no attribute of the compressed data that fits its accessor");
    }
    array.values.resize(mesh_->num_points() * width);
    for (uint32_t point = 0; point < mesh_->num_points(); ++point) {
        const draco::AttributeValueIndex index = source->mapped_index(draco::PointIndex(point));
        if (index.value() >= source->size() ||
            !source->ConvertValue(index, &array.values[point * width])) {
            id.refuse("names a corrupt attribute");
        }
    }
    array.places.append(place_, {.records = array.size()});
    if (!source->normalized()) normalize_components(accessor, array);  // Else Draco has done it.
    return array;
}

}  // namespace nancast
