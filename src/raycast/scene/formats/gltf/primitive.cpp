#include "raycast/scene/formats/gltf/primitive.h"

#include <draco/compression/decode.h>

#include <algorithm>

namespace nancast {

GltfPrimitive::GltfPrimitive(const GltfValue& primitive, const GltfPose& pose, GltfBuffers& buffers)
    : primitive_(primitive),
      pose_(pose),
      buffers_(buffers),
      draco_(primitive.extension("KHR_draco_mesh_compression")) {
    if (!draco_) return;
    const GltfBytes bytes = buffers.view(draco_["bufferView"]);
    draco_place_ = bytes.place;
    if (bytes.data.size() < bytes.length) return;
    draco::DecoderBuffer buffer;
    buffer.Init(bytes.data.data(), bytes.data.size());
    auto result = draco::Decoder().DecodeMeshFromBuffer(&buffer);
    if (!result.ok()) draco_.refuse("cannot be decoded: {}", result.status().error_msg_string());
    decoded_ = std::move(result).value();
}

GltfPrimitive::~GltfPrimitive() = default;

bool GltfPrimitive::is_plain() const {
    return !draco_ && pose_.joints.empty() && !(pose_.weights && primitive_["targets"]);
}

std::optional<GltfArray> GltfPrimitive::indices() const {
    if (!draco_) {
        if (!primitive_["indices"]) return std::nullopt;
        return read_accessor(primitive_["indices"], 1, 1, buffers_);
    }
    GltfArray array;
    for (uint32_t face = 0; decoded_ && face < decoded_->num_faces(); ++face) {
        for (const draco::PointIndex& point : decoded_->face(draco::FaceIndex(face))) {
            array.values.push_back(point.value());
        }
    }
    array.places.append(draco_place_, {.records = array.size()});
    return array;
}

GltfArray GltfPrimitive::draco_attribute(const GltfValue& id, const GltfValue& accessor,
                                         size_t width) const {
    GltfArray array{width, {}, {}};
    if (!decoded_) return array;
    const draco::PointAttribute* source =
        decoded_->GetAttributeByUniqueId(static_cast<uint32_t>(id.whole()));
    // glTF has no booleans, and Draco would read any byte as one.
    if (source == nullptr || source->num_components() != width ||
        source->data_type() == draco::DT_BOOL) {
        id.refuse("names no attribute of the compressed data that fits its accessor");
    }
    array.values.resize(decoded_->num_points() * width);
    for (uint32_t point = 0; point < decoded_->num_points(); ++point) {
        const draco::AttributeValueIndex index = source->mapped_index(draco::PointIndex(point));
        if (index.value() >= source->size() ||
            !source->ConvertValue(index, &array.values[point * width])) {
            id.refuse("names a corrupt attribute");
        }
    }
    array.places.append(draco_place_, {.records = array.size()});
    if (!source->normalized()) normalize_components(accessor, array);  // Else Draco has done it.
    return array;
}

GltfArray GltfPrimitive::stored_attribute(std::string_view name, size_t least_width,
                                          size_t most_width) const {
    const GltfValue reference = primitive_["attributes"][name];
    if (draco_) {
        const GltfValue accessor = reference.refers_to("accessors");
        const size_t width = accessor_width(accessor, least_width, most_width);
        if (const GltfValue id = draco_["attributes"][name])
            return draco_attribute(id, accessor, width);
    }
    return read_accessor(reference, least_width, most_width, buffers_);
}

GltfArray GltfPrimitive::attribute(std::string_view name, size_t least_width,
                                   size_t most_width) const {
    GltfArray array = stored_attribute(name, least_width, most_width);
    morph(name, array);
    if (!pose_.joints.empty() && (name == "POSITION" || name == "NORMAL"))
        skin(name == "NORMAL", array);
    return array;
}

void GltfPrimitive::morph(std::string_view name, GltfArray& array) const {
    const GltfValue targets = primitive_["targets"];
    for (size_t i = 0; i < std::min(targets.size(), pose_.weights.size()); ++i) {
        const double weight = pose_.weights[i].number();
        if (weight == 0 || !targets[i][name]) continue;
        const GltfArray moves = read_accessor(targets[i][name], array.width, array.width, buffers_);
        if (moves.size() < array.size()) targets[i][name].refuse("is shorter than its attribute");
        for (size_t k = 0; k < array.values.size(); ++k)
            array.values[k] += weight * moves.values[k];
    }
}

void GltfPrimitive::skin(bool normals, GltfArray& array) const {
    const GltfValue attributes = primitive_["attributes"];
    if (!attributes["JOINTS_0"]) return;
    std::vector<Vec3d> sums(array.size(), Vec3d{0, 0, 0});
    for (int set = 0; attributes[fmt::format("JOINTS_{}", set)]; ++set) {
        const GltfArray joints = stored_attribute(fmt::format("JOINTS_{}", set), 4, 4);
        const GltfArray weights = stored_attribute(fmt::format("WEIGHTS_{}", set), 4, 4);
        if (std::min(joints.size(), weights.size()) < array.size()) {
            attributes.refuse("has fewer joints or weights than vertices");
        }
        for (size_t k = 0; k < 4 * array.size(); ++k) {
            if (weights.values[k] == 0) continue;
            const double index = joints.values[k];
            const bool in_range = index >= 0 && index < static_cast<double>(pose_.joints.size());
            if (!in_range) attributes.refuse("has joint {}, which its skin lacks", index);
            const Transform& joint = pose_.joints[static_cast<size_t>(index)];
            const Vec3d v = array.vector(k / 4);
            sums[k / 4] += (normals ? joint.normal(v) : joint.point(v)) * weights.values[k];
        }
    }
    for (size_t k = 0; k < array.values.size(); ++k)
        array.values[k] = sums[k / 3][static_cast<int>(k % 3)];
}

}  // namespace nancast
