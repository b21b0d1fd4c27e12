#include "raycast/scene/formats/gltf/buffers.h"

#include <uriparser/Uri.h>
extern "C" {
#include <b64/cdecode.h>
}

#include <algorithm>
#include <climits>
#include <cstring>

#include "base/bytes.h"
#include "base/text.h"
#include "raycast/scene/formats/gltf/meshopt.h"

namespace nancast {
namespace {

/// Leaves alone what exporters often don't escape: spaces, non-ASCII letters and a lone '%'.
std::string decode_percents(std::string text) {
    const char* end = uriUnescapeInPlaceExA(text.data(), URI_FALSE, URI_BR_DONT_TOUCH);
    text.resize(static_cast<size_t>(end - text.data()));
    return text;
}

std::string decode_base64(std::string text, const GltfValue& uri) {
    text.resize(text.find_last_not_of("=\r\n") + 1);
    // The library skips what is not a digit, which would shift all the data after it.
    const size_t valid = std::strspn(
        text.c_str(), "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/\r\n");
    if (valid < text.size()) {
        uri.refuse("has {} in its base64 data", quoted_excerpt({&text[valid], 1}));
    }
    if (text.size() > INT_MAX) uri.refuse("has over 2 GB of base64 data; use a .bin or .glb file");
    std::string bytes(text.size() / 4 * 3 + 4, '\0');
    base64_decodestate state;
    base64_init_decodestate(&state);
    bytes.resize(size_t(base64_decode_block(text.data(), int(text.size()), bytes.data(), &state)));
    return bytes;
}

bool is_data_uri(const GltfValue& uri) {
    return to_lower(std::string_view(uri.text()).substr(0, 5)) == "data:";
}

std::string decode_data_uri(const GltfValue& uri) {
    const std::string_view text = uri.text();
    const size_t comma = text.find(',');
    if (comma == std::string_view::npos) uri.refuse("is a data URI with no data");
    std::string data = decode_percents(std::string(text.substr(comma + 1)));
    if (!text.substr(0, comma).ends_with(";base64")) return data;
    return decode_base64(std::move(data), uri);
}

/// The file that a relative URI names. Unless `allow_outside`, it lies in or below the glTF file's
/// folder, with links followed.
Path resolve_uri(const GltfValue& uri, const Path& gltf_file, bool allow_outside) {
    const std::string& text = uri.text();
    if (text.find("://") != std::string::npos) {
        uri.refuse("is {}; only files and data URIs are read", quoted_excerpt(text));
    }
    const Path folder = gltf_file.parent_path();
    std::string name = decode_percents(text);
    std::ranges::replace(name, '\\', '/');
    if (!allow_outside && !lies_within(folder / name, folder)) {
        uri.refuse("is {}, outside the file's folder (--allow-outside reads it)",
                   quoted_excerpt(text));
    }
    // The system would take a name to end at its first NUL.
    const bool has_nul = (text + name).find('\0') != std::string::npos;
    std::error_code ignored;
    if (has_nul || !std::filesystem::is_regular_file(folder / name, ignored)) {
        uri.refuse("is {}, and there is no such file", quoted_excerpt(text));
    }
    return folder / name;
}

}  // namespace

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
    constexpr std::string_view binary_type("BIN\0", 4);
    const auto is_binary = [&](size_t at) {
        return at + 8 <= bytes.size() && bytes.substr(at + 4, 4) == binary_type;
    };
    for (size_t at = json_start + json.size(); at + 8 <= bytes.size(); at += 8 + word(at)) {
        // Some writers pad a chunk to four bytes, and leave the padding out of its length.
        const size_t start = is_binary(at) ? at : (at + 3) / 4 * 4;
        if (!is_binary(start)) continue;
        container.binary =
            GltfBytes{bytes.substr(start + 8, word(start)), 0, at_byte(start + 8), true};
        return container;
    }
    if (const size_t type = bytes.find(binary_type, json_start + 4);
        type != std::string_view::npos) {
        draft.refuse(
            at_byte(12),
            "the JSON chunk's length is {}, which doesn't lead to the binary chunk at byte {}",
            json.size(), type - 4);
    }
    if (word(8) > bytes.size()) container.binary = GltfBytes{{}, 0, at_byte(bytes.size()), true};
    return container;
}

template <class Load>
GltfBytes GltfBuffers::Stored::get(const Load& load) {
    if (error) throw Error(*error);
    try {
        if (!bytes) bytes = load(owned);
        return *bytes;
    } catch (const Error& thrown) {
        error = thrown;
        throw;
    }
}

GltfBytes GltfBuffers::buffer(const GltfValue& reference) {
    return buffers_[reference.whole()].get(
        [&](std::string& owned) { return load_buffer(reference, owned); });
}

GltfBytes GltfBuffers::load_buffer(const GltfValue& reference, std::string& owned) {
    GltfBytes bytes;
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
        if (!draft_.options.skip_bad) draft_.refuse(end, "{} (--skip-bad draws the rest)", cause);
        draft_.warn(end, "{}; left out what lies past them", cause);
    }
    return bytes;
}

std::string GltfBuffers::image(const GltfValue& image) {
    const GltfValue uri = image["uri"];
    if (!uri) return std::string(view(image["bufferView"]).data);
    if (is_data_uri(uri)) return decode_data_uri(uri);
    std::vector<Path>& files = draft_.mesh.files;
    files.push_back(resolve_uri(uri, files[0], draft_.options.allow_outside));
    return read_file(files.back());
}

GltfBytes GltfBuffers::slice(const GltfValue& view) {
    const GltfBytes whole = buffer(view["buffer"]);
    const uint64_t offset = view["byteOffset"].whole_or(0);
    const uint64_t length = view["byteLength"].whole();
    if (offset + length > whole.length) {
        view.refuse("ends at byte {}, and its buffer at {}", offset + length, whole.length);
    }
    return {whole.data.substr(std::min<uint64_t>(offset, whole.data.size()), length), length,
            whole.place_at(offset), whole.in_place};
}

GltfBytes GltfBuffers::view(const GltfValue& reference) {
    const GltfValue description = reference.refers_to("bufferViews");
    GltfValue meshopt = description.extension("EXT_meshopt_compression");
    if (!meshopt) meshopt = description.extension("KHR_meshopt_compression");
    if (!meshopt) return slice(description);

    return expanded_views_[reference.whole()].get([&](std::string& owned) -> GltfBytes {
        const GltfBytes packed = slice(meshopt);
        const bool is_whole = packed.data.size() == packed.length;
        if (is_whole) owned = expand_meshopt(meshopt, packed.data);
        return {owned, is_whole ? owned.size() : description["byteLength"].whole(), packed.place};
    });
}

}  // namespace nancast
