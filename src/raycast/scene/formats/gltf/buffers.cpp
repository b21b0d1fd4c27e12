#include "raycast/scene/formats/gltf/buffers.h"

#include <meshoptimizer.h>

#include "base/excerpt.h"
#include "base/text.h"
#include "raycast/scene/formats/gltf/uri.h"

namespace nancast {
namespace {

void undo_meshopt_filter(const GltfValue& filter, std::string& data, size_t count, size_t stride) {
    if (!filter || filter.text() == "NONE") return;
    if (filter.text() == "OCTAHEDRAL" && (stride == 4 || stride == 8)) {
        meshopt_decodeFilterOct(data.data(), count, stride);
    } else if (filter.text() == "QUATERNION" && stride == 8) {
        meshopt_decodeFilterQuat(data.data(), count, stride);
    } else if (filter.text() == "EXPONENTIAL" && stride % 4 == 0) {
        meshopt_decodeFilterExp(data.data(), count, stride);
    } else {
        filter.refuse(fmt::format("is {}, which is unknown or doesn't fit a stride of {}",
                                  quoted_excerpt(filter.text()), stride));
    }
}

// The library asserts its preconditions, so all of them are checked here.
std::string expand_meshopt(const GltfValue& extension, std::string_view packed) {
    constexpr uint64_t greatest_ratio = 1024;
    const std::string_view mode = extension["mode"].text();
    const uint64_t count = extension["count"].whole();
    const uint64_t stride = extension["byteStride"].whole();
    const bool index_sized = stride == 2 || stride == 4;
    int (*decode)(void*, size_t, size_t, const unsigned char*, size_t) = nullptr;
    if (mode == "ATTRIBUTES" && stride > 0 && stride <= 256 && stride % 4 == 0) {
        decode = meshopt_decodeVertexBuffer;
    } else if (mode == "TRIANGLES" && index_sized && count % 3 == 0) {
        decode = meshopt_decodeIndexBuffer;
    } else if (mode == "INDICES" && index_sized) {
        decode = meshopt_decodeIndexSequence;
    } else {
        extension.refuse("has a mode, byteStride and count that don't go together");
    }
    if (count * stride > packed.size() * greatest_ratio) {
        extension.refuse(fmt::format("promises {}, more than its {} can hold",
                                     counted(count, "element"), counted(packed.size(), "byte")));
    }
    std::string data(count * stride, '\0');
    const auto* source = reinterpret_cast<const unsigned char*>(packed.data());
    if (decode(data.data(), count, stride, source, packed.size()) != 0) {
        extension.refuse("is corrupt, or too new for the installed meshoptimizer");
    }
    undo_meshopt_filter(extension["filter"], data, count, stride);
    return data;
}

}  // namespace

GltfBytes GltfBuffers::buffer(const GltfValue& reference) {
    const auto [entry, is_new] = buffers_.try_emplace(reference.whole());
    auto& [owned, bytes] = entry->second;
    if (!is_new) return bytes;
    const GltfValue description = reference.refers_to("buffers");
    const GltfValue uri = description["uri"];
    if (!uri) {
        if (!glb_chunk_ || reference.whole() != 0) description.refuse("has no data");
        bytes = *glb_chunk_;
    } else if (is_data_uri(uri)) {
        owned = decode_data_uri(uri);
        bytes = {owned, 0, uri.place(), false};
    } else {
        std::vector<Path>& files = draft_.mesh.files;
        files.push_back(resolve_uri(uri, files[0], draft_.options.allow_outside));
        owned = read_file(files.back());
        bytes = {owned, 0, {Place::Unit::byte, 0, static_cast<uint32_t>(files.size() - 1)}, true};
    }
    bytes.length = description["byteLength"].whole();
    if (bytes.data.size() < bytes.length) {
        const Place end = bytes.place_at(bytes.data.size());
        const std::string cause =
            fmt::format("the file is truncated: buffer {} has {} of its {}", reference.whole(),
                        with_commas(bytes.data.size()), counted(bytes.length, "byte"));
        if (!draft_.options.skip_bad) draft_.refuse(end, cause + " (--skip-bad draws the rest)");
        draft_.warn(end, cause + "; left out what lies past them");
    }
    return bytes;
}

GltfBytes GltfBuffers::slice(const GltfValue& view) {
    const GltfBytes whole = buffer(view["buffer"]);
    const uint64_t offset = view["byteOffset"].whole_or(0);
    const uint64_t length = view["byteLength"].whole();
    if (offset + length > whole.length) {
        view.refuse(
            fmt::format("ends at byte {}, and its buffer at {}", offset + length, whole.length));
    }
    return {whole.data.substr(std::min<uint64_t>(offset, whole.data.size()), length), length,
            whole.place_at(offset), whole.in_place};
}

GltfBytes GltfBuffers::view(const GltfValue& reference) {
    const GltfValue description = reference.refers_to("bufferViews");
    GltfValue meshopt = description.extension("EXT_meshopt_compression");
    if (!meshopt) meshopt = description.extension("KHR_meshopt_compression");
    if (!meshopt) return slice(description);

    const auto [entry, is_new] = expanded_views_.try_emplace(reference.whole());
    auto& [owned, bytes] = entry->second;
    if (is_new) {
        const GltfBytes packed = slice(meshopt);
        const bool is_whole = packed.data.size() == packed.length;
        if (is_whole) owned = expand_meshopt(meshopt, packed.data);
        bytes = {owned, is_whole ? owned.size() : description["byteLength"].whole(), packed.place};
    }
    return bytes;
}

}  // namespace nancast
